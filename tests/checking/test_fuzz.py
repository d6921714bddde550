"""Damaged protocols give results or diagnostics, and never a traceback or a hang.

For a longer search, run this module as a script: `FIRST LAST [EVERY]` names the seeds, and how often to
run a protocol that is accepted.
"""

import faulthandler
import gc
import json
import sys
import time
import traceback
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from checking.mutations import mutant, originals

from avoidlang.checks.size import subject_size
from avoidlang.cli import main
from avoidlang.compiler.program import compile_protocol
from avoidlang.loading.protocols import check, load
from avoidlang.sharing.bundle import bundle
from avoidlang.syntax.source import Source

SMALL = 300_000


def try_case(seed, run):
    """What became of it: `refused`, `compiled`, `ran`, or `stopped` by a message during the run."""
    path, text = mutant(seed)
    checked = check(Source(path.name, text), path)
    for found in checked.diagnostics:
        assert found.cause and found.remedy
        assert all(line.isprintable() for line in str(found).split("\n"))
        json.dumps(found.as_data())
    if checked.protocol is None:
        assert checked.errors
        return "refused"
    for body in compile_protocol(checked.protocol).functions:
        compile("def step():\n    " + body.replace("\n", "\n    "), "generated", "exec")
    return try_running(checked.protocol) if run else "compiled"


def try_running(protocol):
    """As a user would: to the tables, the statistics and the report."""
    if sum(subject_size(protocol, cell).steps for cell in protocol.cells) > SMALL:
        return "compiled"
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        Path(folder, "mutant.yaml").write_text(bundle(protocol), encoding="utf-8")
        assert load(Path(folder, "mutant.yaml"))
        with pytest.raises(SystemExit) as stopped:
            main(["run", f"{folder}/mutant.yaml", "--subjects=2", "--jobs=1", f"--out={folder}/results"])
    return {0: "ran", 2: "stopped"}[stopped.value.code]


def test_damaged_protocols_are_refused_or_compiled():
    outcomes = Counter(try_case(seed, run=False) for seed in range(300))
    assert outcomes["refused"] > 150 and outcomes["compiled"] > 20


@pytest.mark.parametrize("first", [0, 1000])
def test_those_that_are_accepted_run(first):
    outcomes = (try_case(seed, run=True) for seed in range(first, first + 100))
    assert "ran" in outcomes


def parsed_once(text, Loader, parse=yaml.parse):
    """A long search would keep reading the undamaged files that others extend."""
    known = events_of_originals(parse, Loader).get(text)
    return iter(known) if known else parse(text, Loader)


@cache
def events_of_originals(parse, loader):
    return {text: list(parse(text, loader)) for _, text in originals()}


if __name__ == "__main__":
    first, last, every = (*map(int, sys.argv[1:]), 0)[:3]
    gc.set_threshold(200_000)
    yaml.parse = parsed_once
    tally, slowest = Counter(), (0.0, 0)
    for case in range(first, last):
        faulthandler.dump_traceback_later(300, exit=True)
        start, running = time.process_time(), bool(every) and case % every == 0
        try:
            tally[try_case(case, running)] += 1
        except Exception:
            tally["CRASHED"] += 1
            print(f"seed {case}:", traceback.format_exc(limit=-4))
        slowest = slowest if running else max(slowest, (time.process_time() - start, case))
    print(f"seeds {first}-{last}: {dict(tally)}; slowest check {slowest[0]:.2f} s (seed {slowest[1]})")
    sys.exit("CRASHED" in tally)

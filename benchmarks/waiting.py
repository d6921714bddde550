"""How long an author waits, in units of the time that Python takes to import numba."""

import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from avoidlang.frontend.files import find
from benchmarks.timing import AVOIDLANG, Row, command, once

_TIMES = 5
SHUTTLE = find("shuttle_box").read_text(encoding="utf-8")


def waits() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        unit = min(once([sys.executable, "-c", "import numba"], folder).seconds for _ in range(2 * _TIMES))
        file, cache = Path(folder, "mine.yaml"), str(Path(folder, "cache"))

        def run(text: str) -> float:
            file.write_text(text, encoding="utf-8")
            return once([*AVOIDLANG, "run", file.name], folder, cache=cache).seconds

        def row(work: str, seconds: float, target: float) -> Row:
            return Row(
                work, f"{target:g}", f"{seconds / unit:.1f} ({seconds:.2f} s)", seconds / unit <= target
            )

        first = run(SHUTTLE)
        yield Row("the first run after installing, `shuttle_box`", "15 s", f"{first:.1f} s", first < 15)
        first = once(
            [*AVOIDLANG, "run", "starter"], folder, cache=str(Path(folder, uuid.uuid4().hex))
        ).seconds
        yield Row("… with the `standard` learner", "15 s", f"{first:.1f} s", first < 15)
        yield row(
            f"`check` (a unit is {unit:.2f} s)", command("check", "shuttle_box", repeats=_TIMES).seconds, 2
        )
        numbers = [SHUTTLE.replace("shock_cost: 4", f"shock_cost: 4.{n}") for n in range(_TIMES + 1)]
        yield row("`run shuttle_box` after changing a number", min(map(run, numbers)), 8)
        rules = [
            SHUTTLE.replace("score avoidance,", "score avoidance," + " count jumps," * n)
            for n in range(1, _TIMES)
        ]
        yield row("… after changing a rule", min(map(run, rules)), 11)
        yield row("a `--watch` rerun", min(_reruns(file, numbers)), 3)


def _reruns(file: Path, texts: list[str]) -> Iterator[float]:
    """From the save to the end of the rerun's output."""
    arguments = [sys.executable, "-u", *AVOIDLANG[1:], "run", file.name, "--watch"]
    with subprocess.Popen(arguments, cwd=file.parent, stdout=subprocess.PIPE, text=True) as process:
        finished = (line for line in process.stdout if line.startswith("Watching"))
        next(finished)
        for text in texts:
            start = time.perf_counter()
            file.write_text(text, encoding="utf-8")
            next(finished)
            yield time.perf_counter() - start
        process.send_signal(signal.SIGTERM)

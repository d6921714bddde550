"""What `sweep` and `power` share: progress, resuming, and the folder of results."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from avoidlang import __version__
from avoidlang.analysis.journal import journal_path
from avoidlang.analysis.power.tables import Power
from avoidlang.analysis.sweeps.tables import Sweep
from avoidlang.cli.terminal import err, out, tasks
from avoidlang.protocol.model import Protocol
from avoidlang.report.api import read_formats, write_report
from avoidlang.results.folder import new_folder
from avoidlang.results.manifest import MANIFEST
from avoidlang.sharing.bundle import bundle
from avoidlang.syntax.diagnostics import printable

Study = TypeVar("Study", Sweep, Power)


def conduct(
    kind: str,
    protocol: Protocol,
    job: Mapping[str, object],
    run: Callable[..., Study],
    show: Callable[[Study], None],
    *,
    path: Path | None,
    overwrite: bool,
    report: bool,
    figures: Sequence[str],
) -> None:
    """`job` is all that decides the results besides the protocol. `run` takes `journal` and `progress`."""
    formats, journal = read_formats(figures), journal_path(path or Path("results"), protocol, job)
    with new_folder(path, f"{protocol.name}-{kind}", overwrite) as folder, tasks() as bar:
        seen: list[int] = []

        def advance(done: int, total: int) -> None:
            if done and not seen:
                err.print(f"Resuming: {done / total:.0%} was done before.", style="dim")
            seen[:] = [done]
            bar("Simulating", done / total)

        try:
            study = run(journal=journal, progress=advance)
        except KeyboardInterrupt:
            err.print("Stopped. The same command goes on from here.")
            raise
        study.write(folder.draft)
        if report or formats:
            write_report(study, folder.draft, formats)
        about = {"kind": kind, "name": protocol.name, "protocol": bundle(protocol), **job}
        (folder.draft / MANIFEST).write_text(
            json.dumps(about | {"versions": {"avoidlang": __version__}}), "utf-8"
        )
    journal.unlink(missing_ok=True)
    out.print(printable(protocol.title), style="bold")
    show(study)
    out.print("\n" + printable(f"Results are in {folder.path}"), soft_wrap=True)

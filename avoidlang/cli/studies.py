"""What `sweep` and `power` share: progress, resuming, and the folder of results."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from avoidlang import __version__
from avoidlang.analysis.journal import journal_path
from avoidlang.analysis.power.tables import Power
from avoidlang.analysis.sweeps.tables import Sweep
from avoidlang.cli.terminal import err, out, show_folder, tasks
from avoidlang.protocol.model import Protocol
from avoidlang.report.api import REPORT, page_of, read_formats, write_page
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
        started = False

        def advance(done: int, total: int) -> None:
            nonlocal started
            if done and not started:
                err.print(f"Resuming: {done / total:.0%} was done before.", style="dim")
            started = True
            bar("Simulating", done / total)

        try:
            study = run(journal=journal, progress=advance)
        except KeyboardInterrupt:
            err.print("Stopped. The same command goes on from here.")
            raise
        study.write(folder.draft)
        if report or formats:
            write_page(page_of(study), folder.draft, report, formats)
        about = {"kind": kind, "name": protocol.name, "protocol": bundle(protocol), **job}
        (folder.draft / MANIFEST).write_text(
            json.dumps(about | {"versions": {"avoidlang": __version__}}), "utf-8"
        )
    journal.unlink(missing_ok=True)
    out.print(printable(protocol.title), style="bold")
    show(study)
    show_folder(folder.path, folder.path / REPORT if report else None)

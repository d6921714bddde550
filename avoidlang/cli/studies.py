"""What `sweep` and `power` share: progress, resuming, and the folder of results."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from avoidlang.analysis.journal import journal_path
from avoidlang.analysis.power.power_result import Power
from avoidlang.analysis.sweeps.sweep_result import Sweep
from avoidlang.cli.terminal import err, out, tasks
from avoidlang.cli.written import show_written
from avoidlang.protocol.model import Protocol
from avoidlang.report.api import page_files, page_of, read_formats, write_page
from avoidlang.results.folder import new_folder
from avoidlang.syntax.diagnostics import printable

Study = TypeVar("Study", bound=Sweep | Power)


def conduct(
    kind: str,
    tables: Sequence[str],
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
    formats = read_formats(figures)
    journal = journal_path(path or Path("results"), protocol, job)
    files = [*tables, *page_files(report, formats)]
    with new_folder(path, f"{protocol.name}-{kind}", overwrite, files) as folder, tasks() as bar:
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
        study.store(folder.draft, job)
        if report or formats:
            write_page(page_of(study), folder.draft, report, formats)
    journal.unlink(missing_ok=True)
    out.print(printable(protocol.title), style="bold")
    show(study)
    show_written(folder, report)

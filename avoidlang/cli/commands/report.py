"""`avoidlang report`."""

from pathlib import Path
from typing import Annotated

import typer

from avoidlang.cli import options
from avoidlang.cli.terminal import explain_compiling, out
from avoidlang.syntax.diagnostics import printable


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `run` or `fit` wrote.")],
    figures: options.Figures = None,
) -> None:
    """Make a run's or a fit's report again from its stored results, and save its figures."""
    from avoidlang.cli.written import show_copies
    from avoidlang.report.api import FIGURES, rebuild_report

    explain_compiling()
    (report, *saved), written = rebuild_report(folder.parent if folder.is_file() else folder, figures or ())
    out.print(printable(f"The report is {report}"), soft_wrap=True)
    if saved:
        out.print(printable(f"{len(saved)} files are in {report.parent / FIGURES}"), soft_wrap=True)
    show_copies(written)

"""Saying where results were written."""

from avoidlang.cli.terminal import out, say
from avoidlang.report.api import REPORT
from avoidlang.results.folder import Folder


def show_written(folder: Folder, report: bool) -> None:
    out.print()
    say(f"Results are in {folder.path}")
    if report:
        say(f"Open {folder.path / REPORT} for the figures.")
    show_copies(folder)


def show_copies(folder: Folder) -> None:
    if folder.copies:
        words = f"Nothing showed whether you had edited some of the earlier files, so they are kept in {folder.copies}"
        say(words)

"""Saying where results were written."""

from avoidlang.cli.terminal import out, show_folder
from avoidlang.report.api import REPORT
from avoidlang.results.folder import Folder
from avoidlang.syntax.diagnostics import printable


def show_written(folder: Folder, report: bool) -> None:
    show_folder(folder.path, folder.path / REPORT if report else None)
    show_copies(folder)


def show_copies(folder: Folder) -> None:
    if folder.copies:
        words = f"Nothing showed whether you had edited some of the earlier files, so they are kept in {folder.copies}"
        out.print(printable(words), soft_wrap=True)

"""What stops a fit, as a diagnostic that can point at a row of the data."""

from pathlib import Path
from typing import Any

from avoidlang.syntax.diagnostics import Diagnostic, InputError
from avoidlang.syntax.source import Source, Span


class FitError(InputError):
    def __init__(
        self, cause: str, remedy: str, file: Path | None = None, row: int = 0, text: str = ""
    ) -> None:
        self.row, self._given = row, (cause, remedy, file, row, text)
        span = None
        if row:
            source = Source(str(file), "\n" * (row - 1) + text.replace("\n", " "))
            span, cause = Span(source, row - 1, len(source.text)), f"row {row}: {cause}"
        elif file:
            cause = f"{file}: {cause}"
        super().__init__(Diagnostic(cause, span, remedy))

    def under(self, whom: str) -> "FitError":
        cause, remedy, file, row, text = self._given
        return FitError(f"for {whom}, {cause}", remedy, file, row, text)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._given

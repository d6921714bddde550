"""Checking the arguments of the Python functions, as the command line checks its options."""

from collections.abc import Sequence

from avoidlang.syntax.diagnostics import mistake

Names = str | Sequence[str]


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def require_count(name: str, value: int | None, least: int = 1, most: int = 1024) -> None:
    if value is not None and not (isinstance(value, int) and least <= value <= most):
        raise mistake(f"`{name}` cannot be {value}", None, f"Give a whole number from {least} to {most:,}.")

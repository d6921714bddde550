"""Commas inside numbers, which would otherwise be read as the commas of a list."""

import re
from collections.abc import Sequence
from itertools import pairwise

from avoidlang.syntax.diagnostics import Diagnostic
from avoidlang.syntax.source import Span

_ENDS_WHOLE = re.compile(r"(?<![\w.])\d+\Z")
_STARTS_WHOLE = re.compile(r"\d+(?![\d.])")


def split_numbers(items: Sequence[Span], counted: bool = False) -> dict[int, Diagnostic]:
    """The items of a list that look like the second half of a number, by position.

    `[1,2,3]` is a list. `[0,5]`, `[1,5, 2]`, `[1,5 s]` and `[1,000]` are doubtful. With `counted`,
    the list is known to need just this many items, so only a leading zero casts doubt.
    """
    found = {}
    spaced = any(after.start > before.end + 1 for before, after in pairwise(items))
    for position, (before, after) in enumerate(pairwise(items), 1):
        left, right = _ENDS_WHOLE.search(before.text), _STARTS_WHOLE.match(after.text)
        if not (left and right and after.start == before.end + 1):
            continue
        padded = len(right[0]) > 1 and right[0].startswith("0")
        doubtful = spaced or right[0] != after.text or (len(items) == 2 and left[0] == "0")
        if padded or (doubtful and not counted):
            span = Span(before.source, before.start + left.start(), after.start + right.end())
            otherwise = f" If they are two values, write `{left[0]}, {right[0]}`."
            found[position] = comma_in_number(span, otherwise)
    return found


def comma_in_number(span: Span, otherwise: str = "") -> Diagnostic:
    left, _, right = span.text.partition(",")
    decimal, thousands = f"`{left}.{right}`", f"`{span.text.replace(',', '')}`"
    if left == "0" or not re.fullmatch(r"\d{1,3}(,\d{3})+", span.text):
        remedy = f"Use a decimal point, not a comma: {decimal}."
    elif right.endswith("000"):
        remedy = f"Leave the comma out: {thousands}."
    else:
        remedy = f"Write {thousands} for thousands, or {decimal} for a decimal."
    return Diagnostic(f"`{span.text}` is a number with a comma in it", span, remedy + otherwise)

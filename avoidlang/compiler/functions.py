"""Pieces of generated code, gathered into functions.

Pieces that differ only in their indices share one text, and read those indices from `a`. So the time to compile
goes by how many kinds of rule a protocol has, not by how many states.
"""

from dataclasses import dataclass
from string import Formatter

# numba's time grows faster than a function's length, so long code is split.
_LINES_PER_FUNCTION = 100


@dataclass(frozen=True)
class Call:
    """How to run one piece."""

    function: int
    form: int
    indices: tuple[int, ...]


def index(number: int) -> str:
    """An index, for a line of code. It is a field of the piece's template, where any other number is fixed text."""
    return f"{{{number}}}"


def block(test: str, body: list[str]) -> list[str]:
    return [f"if {test}:", *(f"    {line}" for line in body)]


def _template(lines: list[str]) -> tuple[str, list[int]]:
    """A piece's text with `{}` for each index, and those indices."""
    if not lines[-1].startswith("return"):
        lines = [*lines, "return 0.0"]
    parts = list(Formatter().parse("\n".join(lines)))
    template = "".join(text + ("{}" if field else "") for text, field, _, _ in parts)
    return template, [int(field) for _, field, _, _ in parts if field]


def gather(pieces: list[list[str]]) -> tuple[list[str], list[Call]]:
    """The body of each function, and a call for each piece."""
    forms: dict[str, dict[int, list[int]]] = {}
    for number, (template, indices) in enumerate(map(_template, pieces)):
        forms.setdefault(template, {})[number] = indices
    bodies: list[list[str]] = []
    calls = {}
    for form, (template, own) in enumerate(forms.items()):
        columns = list(zip(*own.values(), strict=True))
        varying = [place for place, column in enumerate(columns) if len(set(column)) > 1]
        fields = [f"a[{varying.index(n)}]" if n in varying else column[0] for n, column in enumerate(columns)]
        if not bodies or len(bodies[-1]) >= _LINES_PER_FUNCTION:
            bodies.append([])
        bodies[-1] += block(f"form == {form}", template.format(*fields).split("\n"))
        for number, indices in own.items():
            calls[number] = Call(len(bodies) - 1, form, tuple(indices[place] for place in varying))
    return ["\n".join([*body, "return 0.0"]) for body in bodies], [calls[n] for n in range(len(pieces))]

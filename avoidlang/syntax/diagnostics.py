"""What is wrong with an input, where, and what to do about it."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, Literal

from avoidlang.syntax.source import Span

_WIDTH = 160
_LONGEST_CAUSE = 400


@dataclass(frozen=True)
class Diagnostic:
    """`hides` holds the words that this mistake leaves undefined: later complaints about them are its echoes."""

    cause: str
    span: Span | None
    remedy: str
    severity: Literal["error", "note"] = "error"
    related: tuple[tuple[str, Span], ...] = ()
    hides: frozenset[str] = field(default=frozenset(), compare=False)
    code: str = ""  # for code that needs to know this diagnostic, whose words may change

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        lines = [f"{place}{self.severity}: {_shortened(self.cause)}", *_marked(self.span)]
        for label, span in self.related:
            lines += [f"  {label} ({span}):", *_marked(span)]
        lines.append(f"  {_shortened(self.remedy)}")
        return "\n".join(printable(line).rstrip() for line in lines)

    def as_data(self) -> dict[str, Any]:
        """For editors. Lines and columns count characters from 1, and the end is just past the last."""
        return {
            "severity": self.severity,
            **_place(self.span),
            "message": self.cause,
            "remedy": self.remedy,
            "related": [{**_place(span), "message": label} for label, span in self.related],
        }


class InputError(Exception):
    """Input that cannot be used. Its text is the diagnostics as the command line shows them."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class LimitError(InputError):
    """A limit has been passed, so checking stops at once."""

    def __init__(self, cause: str, span: Span | None, remedy: str) -> None:
        Exception.__init__(self, cause, span, remedy)  # so that it can be pickled back from a worker
        self.diagnostics = (Diagnostic(cause, span, remedy),)


def mistake(cause: str, span: Span | None, remedy: str, *related: tuple[str, Span]) -> InputError:
    return InputError(Diagnostic(cause, span, remedy, related=related))


def in_order(problems: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """In the order of the files, without echoes. The same mistake in several places is told once."""
    kept: dict[tuple[str, str, str], Diagnostic] = {}
    hidden: set[str] = set()
    for problem in problems:
        span = problem.span
        if not (span and _is_hidden(span, hidden)):
            subject = span.text if span and f"`{span.text}`" in problem.cause else str(span)
            key = (problem.cause, problem.remedy, subject)
            first = kept.setdefault(key, problem)
            places = {first.span, *(place for _, place in first.related)}
            if span and span not in places:
                head, *rest = sorted((p for p in (first.span, span) if p), key=_position)
                related = (*first.related, *(("and here", place) for place in rest))
                kept[key] = replace(first, span=head, related=related)
        hidden |= problem.hides
    return tuple(sorted(kept.values(), key=lambda problem: _position(problem.span)))


def _is_hidden(span: Span, hidden: set[str]) -> bool:
    # A name that is not one word stops a sentence part of the way through it.
    line, at = span.line_text, span.column - 1
    for word in hidden:
        broken = len(word) > 1 and not word.isidentifier() and any(map(str.isalpha, word))
        if broken and word in line[max(0, at - len(word)) : at + len(word)]:
            return True
    return span.text in hidden


def _position(span: Span | None) -> tuple[bool, str, int]:
    return (False, span.source.name, span.start) if span else (True, "", 0)


def listing(words: Iterable[str], joiner: str = "and") -> str:
    quoted = [f"`{word}`" for word in words]
    if len(quoted) > 24:
        quoted[20:] = [f"{len(quoted) - 20} more"]
    return f"{', '.join(quoted[:-1])} {joiner} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    spellings = {name.casefold()[:100]: name for name in known}
    plain = unicodedata.normalize("NFKC", word[:100]).casefold()
    near = get_close_matches(plain, list(spellings)[:500], n=1, cutoff=cutoff)
    return spellings[near[0]] if near else None


def did_you_mean(word: str, known: Iterable[str], otherwise: str) -> str:
    """A remedy for an unknown word: the nearest known one, or else `otherwise`."""
    near = nearest(word, known)
    return f"Did you mean `{near}`?" if near else otherwise


def suggest(word: str, known: Iterable[str], otherwise: str = "", if_none: str = "Remove it.") -> str:
    """A remedy for an unknown word: the nearest known one, or else all of them."""
    names = dict.fromkeys(known)
    choices = f"Use {listing(names, 'or')}." if names else ""
    return did_you_mean(word, names, f"{choices} {otherwise}".strip() or if_none)


def printable(text: str) -> str:
    """Keep a stranger's control characters away from the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "�" for c in text)


def _shortened(text: str) -> str:
    half = _LONGEST_CAUSE // 2
    return text if len(text) <= _LONGEST_CAUSE else f"{text[:half]} … {text[-half:]}"


def _place(span: Span | None) -> dict[str, Any]:
    keys = ("file", "line", "column", "end_line", "end_column")
    if span is None:
        return dict.fromkeys(keys)
    end = Span(span.source, span.end, span.end)
    return dict(zip(keys, (span.source.name, span.line, span.column, end.line, end.column), strict=True))


def _marked(span: Span | None) -> list[str]:
    if span is None:
        return []
    hidden = max(0, span.column - _WIDTH + 40)
    text, start = span.line_text[hidden : hidden + _WIDTH], span.column - 1 - hidden
    marks = "^" * max(1, _columns(text[start : start + span.end - span.start]))
    number = f"{span.line:>5}"
    return [f"{number} | {text}", f"{' ' * len(number)} | {' ' * _columns(text[:start])}{marks}"]


def _columns(text: str) -> int:
    """Its width in a terminal."""
    spacing = (c for c in text if unicodedata.category(c) != "Mn")
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)

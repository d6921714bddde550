"""Why YAML could not read a file, in terms of the lines that its author typed."""

import re

import yaml

from avoidlang.syntax.diagnostics import Diagnostic
from avoidlang.syntax.source import Source, Span

_KEY = re.compile(r" *(- +)?[^#:]*:( |$)")
_PAIRS = {"[": "]", "{": "}", '"': '"', "'": "'"}


def explain(error: yaml.YAMLError, source: Source) -> Diagnostic:
    problem, context = (getattr(error, name, None) or "" for name in ("problem", "context"))
    marks = (getattr(error, name, None) for name in ("problem_mark", "context_mark"))
    at, opening = (Span(source, mark.index, mark.index + 1) if mark else Span(source, 0, 1) for mark in marks)
    if "\t" in _indent(at.line_text):
        start = at.start - at.column + 1 + at.line_text.index("\t")
        remedy = "Indent with spaces, two for each level. Most editors can replace every tab at once."
        return Diagnostic("this line is indented with a tab", Span(source, start, start + 1), remedy)
    if at.line_text.startswith("```"):
        remedy = "Remove it, and the one at the other end: they only mark an example on a page."
        return Diagnostic("this line of backticks is not part of the protocol", _line(at), remedy)
    if "simple key" in context:
        return _no_colon(_line(opening))
    if "escape" in problem:
        remedy = "Use single quotes, or write `/` in a path."
        return Diagnostic("a backslash has a special meaning between double quotes", at, remedy)
    if opening.text in _PAIRS and ("flow" in context or "quoted" in context):
        return _unclosed(opening, at)
    if "cannot start" in problem or "alias" in context or "anchor" in context or "block scalar" in context:
        sign = opening if "scanning a" in context and "next token" not in context else at
        remedy = "Start with a word or a number. If it is free text, put it between double quotes."
        return Diagnostic(f"a value cannot start with `{sign.text}`", sign, remedy)
    if "mapping values" in problem:
        return _stray_colon(at)
    if "sequence entries" in problem:
        remedy = "Write a minus sign with no space after it. Start each item of a list on a line of its own."
        return Diagnostic("a dash and a space start an item of a list", at, remedy)
    if "block" in context or "document start" in problem:
        return _misaligned(at)
    remedy = "Write one `name: value` on each line, and indent with spaces to match the lines around it."
    return Diagnostic("this line cannot be read", at, remedy)


def cramped(span: Span) -> Diagnostic | None:
    """For `name:value`, which YAML takes for a single word."""
    if found := re.match(r"([^\W\d][^:\n]*):([^\s/\\][^\n]*)", span.text):
        at = span.start + found.end(1)
        remedy = f"Write `{found[1]}: {found[2]}`."
        return Diagnostic("this colon needs a space after it", Span(span.source, at, at + 1), remedy)
    return None


def _no_colon(line: Span) -> Diagnostic:
    if found := cramped(line):
        return found
    if comment := re.search(r" #.*: ", line.text):
        at = line.start + comment.start() + 1
        remedy = "Leave it out, or put the words before the colon between double quotes."
        cause = "`#` starts a comment, which hides the colon"
        return Diagnostic(cause, Span(line.source, at, at + 1), remedy)
    if found_sign := re.fullmatch(r"([\w ]+?) *[=;：] *(.*)", line.text):
        return Diagnostic("this line has no colon", line, f"Write `{found_sign[1]}: {found_sign[2]}`.")
    if line.text.startswith("-"):
        return Diagnostic("this dash needs a space after it", line, f"Write `- {line.text[1:]}`.")
    remedy = "Write it as `name: value`. If it continues the line above, indent it further than that line."
    return Diagnostic("this line has no colon", line, remedy)


def _stray_colon(at: Span) -> Diagnostic:
    line = _line(at)
    if ": " in at.line_text[: at.column - 1]:
        key, _, value = line.text.partition(": ")
        if key.casefold() in ("title", "source", "description"):
            remedy = f'Put the text between double quotes: `{key}: "{value.strip()}"`.'
        else:
            remedy = "Start a new line for each `name: value`. If it is all one text, put it between double quotes."
        return Diagnostic("this line has a second colon", at, remedy)
    above = _above(line)
    if above is None:
        return Diagnostic("a name should come before this colon", at, "Write it as `name: value`.")
    if not _KEY.match(above.line_text) and not above.text.startswith("- "):
        higher = _above(above)
        if higher is None or higher.text.endswith(":") or higher.column >= above.column:
            return _no_colon(above)
    cause = "this line is indented under one that already has a value"
    remedy = "Line it up with the line that it follows. If it is more of the same text, take out its colon."
    return Diagnostic(cause, line, remedy, related=(("it is read as part of this line", above),))


def _unclosed(opening: Span, at: Span) -> Diagnostic:
    closing = _PAIRS[opening.text]
    if opening.line == at.line and closing in at.line_text[at.column - 1 :]:
        remedy = "Put the whole item between double quotes, or write each item on a line of its own."
        return Diagnostic(f"`{at.text}` cannot be used between `{opening.text}` and `{closing}`", at, remedy)
    return Diagnostic(f"this `{opening.text}` is never closed", opening, f"Add the `{closing}` that ends it.")


def _misaligned(at: Span) -> Diagnostic:
    line = _line(at)
    if at.start > line.start:
        remedy = "Remove the quotes or brackets, or put double quotes round the whole value."
        return Diagnostic("the value has already ended, at the quote or bracket before this", at, remedy)
    # The lines above that this one could be a neighbour of: each is further out than the last.
    levels: list[Span] = []
    above = _above(line)
    while above and not (levels and levels[-1].column <= line.column):
        if not levels or above.column < levels[-1].column:
            levels.append(above)
        above = _above(above)
    if levels and levels[-1].column == line.column:
        remedy = "Start every line of a list with `- `, and no other line."
        related = (("it lines up with this", levels[-1]),)
        return Diagnostic("a list and `name: value` lines are mixed here", line, remedy, related=related)
    choices = [
        f"{other.column - 1} to line up with `{other.text.partition(':')[0]}`" for other in levels[-2:]
    ]
    cause = f"this line is indented by {line.column - 1}, which matches no line above it"
    return Diagnostic(cause, line, f"Indent it by {', or by '.join(choices) or 'as much as the first line'}.")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _line(at: Span) -> Span:
    """The line that a place is on, without its indentation."""
    start = at.start - at.column + 1 + len(_indent(at.line_text))
    return Span(at.source, start, start + len(at.line_text.strip()))


def _above(line: Span) -> Span | None:
    """The nearest line above that is neither empty nor a comment."""
    while (end := line.start - line.column) >= 0:
        line = _line(Span(line.source, end, end))
        if line.text and not line.text.startswith("#"):
            return line
    return None

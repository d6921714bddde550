"""Characters that come with text pasted from a paper or a word processor.

Each is replaced by exactly one other, so that places in the source stay true.
"""

import re

from avoidlang.syntax.diagnostics import mistake
from avoidlang.syntax.source import Span

_SPACES = re.compile("[\xa0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]")
_BULLETS = re.compile(r"^( *)[−–—•](?= )", re.MULTILINE)
_TABBED = re.compile(r"(?<![^\n])[ \t]+(?=#|\r?\n|\Z)|(?<=\S)[ \t]+")
_SIGNS = str.maketrans("−–—‐‑‒×·÷，（）％＜＞＝＋－⩽⩾", "------**/,()%<>=+-≤≥")
# Control characters, and those that make an editor show a line otherwise than it is read.
_HIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain_layout(text: str) -> str:
    """With ordinary spaces and list dashes. A tab that indents is left, since its width is unknown."""
    text = _BULLETS.sub(r"\1-", _SPACES.sub(" ", text))
    return _TABBED.sub(lambda found: " " * len(found[0]), text) if "\t" in text else text


def plain_signs(sentence: str) -> str:
    return sentence.translate(_SIGNS)


def require_visible(text: str, span: Span) -> None:
    if found := _HIDDEN.search(text):
        at = span.start + found.start()
        cause = f"there is an invisible control character here (U+{ord(found[0]):04X})"
        remedy = "Delete it, or type the line again."
        raise mistake(cause, Span(span.source, at, at + 1) if text == span.text else span, remedy)

"""YAML to a tree of text, lists and mappings. Every scalar stays text, so `on` and `1:10` survive."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import yaml

from avoidlang.syntax import indentation
from avoidlang.syntax.commas import comma_in_number, split_numbers
from avoidlang.syntax.diagnostics import Diagnostic, InputError, mistake
from avoidlang.syntax.source import Source, Span
from avoidlang.syntax.typography import plain_layout, require_visible

MAX_DEPTH = 20
MAX_NODES = 20_000
FREE_TEXT = ("title", "source", "description")
NOTHING = ("~", "null")
_NUMBERED = re.compile(r" #\d((?! #\D).)*")  # the number in `Experiment #2` is no comment
_WORD = re.compile(r"\w+|\S")


@dataclass(frozen=True)
class Text:
    text: str
    span: Span

    def within(self, start: int, end: int) -> Span:
        """The place of `text[start:end]`, which quotes and folded lines have moved."""
        places = self._places
        first = places[min(start, len(self.text))]
        last = places[end - 1] + 1 if start < end <= len(self.text) else first
        return Span(self.span.source, first, min(last, self.span.end))

    @cached_property
    def _places(self) -> Sequence[int]:
        written = self.span.text
        if written == self.text:
            return range(self.span.start, self.span.end + 1)
        places, at = [], 0
        for character in self.text:
            found = at if character.isspace() else written.find(character, at)
            places.append(self.span.start + (at if found < 0 else found))
            at = min(max(at, found) + 1, len(written))
        return [*places, self.span.start + at]


@dataclass(frozen=True)
class Items:
    items: tuple[Node, ...]
    span: Span


@dataclass(frozen=True)
class Entry:
    key: Text
    value: Node


@dataclass(frozen=True)
class Mapping:
    span: Span
    entries: dict[str, Entry] = field(default_factory=dict)

    def get(self, key: str) -> Node | None:
        """The value under `key`, unless it is absent or left blank."""
        entry = self.entries.get(key)
        return None if entry is None or is_blank(entry.value) else entry.value

    def text(self, key: str) -> Text | None:
        value = self.get(key)
        return value if isinstance(value, Text) else None

    def section(self, key: str) -> Mapping:
        value = self.get(key)
        return value if isinstance(value, Mapping) else Mapping(self.span)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries.values())


Node = Text | Items | Mapping


def is_blank(node: Node) -> bool:
    return isinstance(node, Text) and not node.text


def texts(node: Node | None) -> list[Text]:
    """The items of a list, or a single value as a list of one. Blanks are left out."""
    items = node.items if isinstance(node, Items) else (node,)
    return [item for item in items if isinstance(item, Text) and item.text]


def words(node: Node) -> Iterator[str]:
    """Every word, number and sign in it."""
    if isinstance(node, Text):
        yield from _WORD.findall(node.text)
    else:
        for inner in node.items if isinstance(node, Items) else (n for e in node for n in (e.key, e.value)):
            yield from words(inner)


def read_yaml(source: Source) -> tuple[Node, list[Diagnostic]]:
    require_visible(source.text, Span(source, 0, len(source.text)))
    source = Source(source.name, plain_layout(source.text))
    reader = _Reader(source)
    try:
        return reader.document(), reader.problems
    except yaml.YAMLError as error:
        raise InputError(*reader.problems, indentation.explain(error, source)) from None
    except (ValueError, OverflowError):  # from an escape such as "\UFFFFFFFF"
        raise mistake("a backslash code here stands for no character", reader.last, "Remove it.") from None


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.last, self.nodes = source, Span(source, 0, 0), 0
        self.events = yaml.parse(source.text, Loader=yaml.BaseLoader)
        self.problems: list[Diagnostic] = []

    def document(self) -> Node:
        roots = [
            self.node(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        roots = [root for root in roots if not is_blank(root)]
        if len(roots) > 1:
            remedy = "Remove that line: a file holds one protocol."
            raise mistake("a line of `---` above this starts a second document", roots[1].span, remedy)
        return roots[0] if roots else Text("", Span(self.source, 0, 0))

    def node(self, event: Any, depth: int) -> Node:
        self.last = span = Span(self.source, event.start_mark.index, event.end_mark.index)
        self.nodes += 1
        if depth > MAX_DEPTH:
            raise mistake(f"this is nested more than {MAX_DEPTH} deep", span, "Check the brackets.")
        if self.nodes > MAX_NODES:
            cause = f"this file has more than the limit of {MAX_NODES:,} keys and values"
            raise mistake(cause, span, "Use `like`, `sessions` and variables in place of copies.")
        if event.anchor or getattr(event, "tag", None):
            remedy = "To reuse a value, name it under `parameters`. To copy a trial or a phase, use `like`."
            cause = f"YAML gives `{span.text[:1]}` a special meaning here, which protocols do not use"
            raise mistake(cause, span, "Write `not` in a condition." if span.text.startswith("!") else remedy)
        if isinstance(event, yaml.ScalarEvent):
            require_visible(event.value, span)
            return Text(unicodedata.normalize("NFC", event.value).strip(), span)
        children: list[Node] = []
        while not isinstance(last := next(self.events), yaml.CollectionEndEvent):
            children.append(self.node(last, depth + 1))
        if event.flow_style:
            span = Span(self.source, span.start, last.end_mark.index)  # type: ignore[union-attr]
        if isinstance(event, yaml.SequenceStartEvent):
            return Items(tuple(self.rejoined(children) if event.flow_style else children), span)
        entries = [self.entry(*pair) for pair in zip(children[::2], children[1::2], strict=True)]
        mapping = Mapping(span)
        for entry in self.repaired(entries) if event.flow_style else entries:
            self.problems += add_entry(mapping, entry)
        return mapping

    def entry(self, key: Node, value: Node) -> Entry:
        if not isinstance(key, Text):
            raise mistake("a name should come before this colon", key.span, "Remove the brackets.")
        if isinstance(value, Text) and value.span.text in NOTHING:
            value = Text("", value.span)
        free = key.text.casefold() in FREE_TEXT and isinstance(value, Text) and value.span.text == value.text
        if free and (more := _NUMBERED.match(self.source.text, value.span.end)):
            span = Span(self.source, value.span.start, more.end())
            value = Text(span.text.strip(), span)
        return Entry(key, value)

    def rejoined(self, items: list[Node]) -> list[Node]:
        """The items between `[` and `]`, which YAML splits at every comma."""
        kept, numbers, opened = items[:1], split_numbers([item.span for item in items]), 0
        for position, item in enumerate(items[1:], 1):
            last, before = kept[-1], items[position - 1].span.text
            opened += before.count("(") - before.count(")")
            split = opened > 0 or position in numbers
            if not (split and isinstance(last, Text) and isinstance(item, Text)):
                kept.append(item)
                continue
            span = Span(self.source, last.span.start, item.span.end)
            kept[-1] = Text(f"{last.text}{', ' if opened > 0 else '.'}{item.text}", span)
            if opened <= 0:
                self.problems.append(numbers[position])
            elif opened + item.text.count("(") - item.text.count(")") <= 0:
                self.problems.append(_split_at_comma(span, "[", "]"))
        return kept

    def repaired(self, entries: list[Entry]) -> list[Entry]:
        """The entries between `{` and `}`, where whatever follows a comma is taken for a key."""
        kept: list[Entry] = []
        split: dict[int, Diagnostic] = {}
        for entry in entries:
            key, last = entry.key, kept[-1].value if kept else None
            bare = entry.value.span.end == key.span.end
            if bare and (problem := indentation.cramped(key.span)):
                self.problems.append(problem)
                name, _, value = key.text.partition(":")
                halves = key.within(0, len(name)), key.within(len(name) + 1, len(key.text))
                kept.append(Entry(Text(name, halves[0]), Text(value, halves[1])))
            elif bare and isinstance(last, Text) and last.text:
                span = Span(self.source, last.span.start, key.span.end)
                number = len(span.text) < 40 and re.fullmatch(r"[-−–]?(\d+,\d+)[^,]*", span.text)
                digits = number and Span(self.source, *(span.start + at for at in number.span(1)))
                split[len(kept)] = comma_in_number(digits) if digits else _split_at_comma(span, "{", "}")
                kept[-1] = Entry(kept[-1].key, Text(f"{last.text}{'.' if number else ', '}{key.text}", span))
            else:
                kept.append(entry)
        self.problems += split.values()
        return kept


def _split_at_comma(span: Span, opening: str, closing: str) -> Diagnostic:
    cause = f"between `{opening}` and `{closing}`, YAML splits this value at its comma"
    return Diagnostic(cause, span, f'Put it between double quotes: `"{span.text}"`.')


def add_entry(mapping: Mapping, entry: Entry) -> list[Diagnostic]:
    """Returns the mistake if the key is there already. What is under it is then set aside."""
    first = mapping.entries.setdefault(entry.key.text, entry)
    if first is entry:
        return []
    remedy = "Keep one of them, or put what is under both in one place."
    if isinstance(entry.value, Text) and re.match(r"(?i)(on|after|every|when) |show|enter", first.key.text):
        remedy = "Keep one of them, or join the two on one line with a comma."
    cause, related = f"`{entry.key.text}` is written twice here", (("first written here", first.key.span),)
    lost = frozenset({entry.key.text, *words(entry.value)})
    return [Diagnostic(cause, entry.key.span, remedy, related=related, hides=lost)]

"""Which cells `--recode WORD=MEANING` translates. `COLUMN:WORD=MEANING` keeps to one column."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from avoidlang.data import cells
from avoidlang.data.errors import FitError


@dataclass(frozen=True)
class Field:
    """One role's cells: a column, or in a wide table a column for each trial."""

    role: str
    header: str
    texts: list[str]  # each once
    reads: Callable[[str], bool]  # whether a text is a value as it stands
    takes: Callable[[str], bool]  # whether a cell can be given this meaning
    holds_names: bool  # of the protocol's phases, trial types, outcomes or levels
    identifies: bool  # subjects, sessions or trials, whose numbers only look like codes


def entry_for(
    text: str, recode: Mapping[str, str], column_names: Iterable[str], is_a_name: bool
) -> str | None:
    """The key of `recode` that speaks of this cell. One that names the cell's column comes first.

    An empty word speaks of every cell that says nothing, unless that cell's text `is_a_name`.
    """
    names = {cells.squashed(name) for name in column_names} - {""}
    scoped = {key.partition(":")[2]: key for key in recode if ":" in key and _scope(key) in names}
    for spelling in (text, "") if cells.is_blank(text) and not is_a_name else (text,):
        if (word := cells.match_name(spelling, scoped)) is not None:
            return scoped[word]
        if (key := cells.match_name(spelling, recode)) is not None:
            return key
    return None


def _scope(key: str) -> str:
    return cells.squashed(key.partition(":")[0])


def translations(
    recode: Mapping[str, str], fields: list[Field], notes: list[str]
) -> dict[str, dict[str, str]]:
    """For each role, its cells' texts and what they are to be read as."""
    found: dict[str, dict[str, list[str]]] = {key: defaultdict(list) for key in recode}
    for field in fields:
        for text in field.texts:
            key = entry_for(text, recode, (field.role, field.header), field.reads(text))
            if key is not None:
                found[key][field.role].append(text)
    meanings: dict[str, dict[str, str]] = {field.role: {} for field in fields}
    for key, meaning in recode.items():
        holding = [(field, found[key][field.role]) for field in fields if field.role in found[key]]
        chosen = _choose(key, meaning, holding, fields)
        for field in chosen:
            meanings[field.role] |= dict.fromkeys(found[key][field.role], meaning)
        if chosen:
            notes.append(f"`{found[key][chosen[0].role][0]}` under {_headers(chosen)} read as {meaning}.")
        else:
            notes.append(f"--recode {key}={meaning} had no effect: {_why_not(key, meaning, holding)}.")
    return meanings


def _choose(
    key: str, meaning: str, holding: list[tuple[Field, list[str]]], fields: list[Field]
) -> list[Field]:
    """A word that is also a true value, as 9 is of a latency, is translated only where it is surely meant."""
    is_a_name = any(field.holds_names and field.reads(meaning) for field in fields)
    chosen, doubtful = [], False
    for field, texts in holding:
        if not field.takes(meaning):
            continue
        is_a_value = any(map(field.reads, texts))
        if key and cells.match_name(texts[0], [key]) is None:  # the key names this column
            chosen.append(field)
        elif not field.identifies and not (is_a_value and is_a_name and not field.holds_names):
            chosen.append(field)
            doubtful |= is_a_value
    if doubtful and len(chosen) > 1:
        raise FitError(
            f"--recode {key}={meaning} could be meant for any of {_headers(chosen)}",
            f'Name each column that it is for, as in --recode "{chosen[0].role}:{key}={meaning}".',
        )
    return chosen


def _why_not(key: str, meaning: str, holding: list[tuple[Field, list[str]]]) -> str:
    if not holding:
        return "no column that is fitted holds it"
    if able := [field for field, _ in holding if field.takes(meaning)]:
        return f'to change it under `{able[0].header}`, write --recode "{able[0].role}:{key}={meaning}"'
    return f"{_headers([field for field, _ in holding])} cannot hold `{meaning}`"


def _headers(fields: list[Field]) -> str:
    return ", ".join(f"`{field.header}`" for field in fields)

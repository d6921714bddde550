"""An event record, as `--record events` writes it, as a table in the protocol's own numbers."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl

from avoidlang.analysis.fitting.data import cells
from avoidlang.analysis.fitting.data.columns import Vocabulary
from avoidlang.analysis.fitting.data.sheet import Sheet
from avoidlang.analysis.fitting.data.trials import LEVEL, one_of, unless_blank
from avoidlang.results.events import EVENTS

_NEEDED = ("subject", "phase", "session", "time_s", "event", "name")
_OWN = (*_NEEDED, "elapsed_s", "value")
_WORDS = tuple(word for word in EVENTS if word not in ("present", "available", "action"))
UNHEEDED = ("session", "state", "reward", "level", "rule", "error")  # they follow from the rest
_VALUED = ("delivery", "skip", "dose")
_MAY_BE_NAMELESS = ("trial_end", "away")


def find_record(sheets: list[Sheet]) -> Sheet | None:
    """The sheet that is an event record, from its header on."""
    for sheet in sheets:
        for at, row in enumerate(sheet.top()):
            if {"event", "time_s"} <= set(map(cells.plain, row.cells)):
                return sheet.take(slice(at, None))
    return None


def read_events(sheet: Sheet, vocabulary: Vocabulary, names: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """`names` has what each kind of event can name. A `code` is a place there, or -1."""
    levels = {
        f"{name}.level" if name in _OWN else name: name for name in (*vocabulary.levels, *vocabulary.others)
    }
    body, columns = _body(sheet, [*_OWN, *levels])
    kinds = body.read(columns["event"], partial(one_of, _WORDS, "event", {}), pl.String)

    def read_where(chosen: pl.Series, column: str, reader: Callable[[str], object], into: pl.Series) -> None:
        if column in columns and chosen.any():
            into.scatter(
                chosen.arg_true(),
                body.take(chosen.to_numpy()).read(columns[column], reader, type(into.dtype)),
            )

    code, value = pl.Series(np.zeros(len(body), np.int64)), kinds.is_in(_VALUED).cast(pl.Float64)
    time, elapsed = (pl.Series(np.full(len(body), np.nan)) for _ in range(2))
    for kind, own in names.items():
        read_where(kinds == kind, "name", partial(_code, own, kind), code)
    read_where(kinds.is_in(_VALUED), "value", lambda text: cells.number(text or "1"), value)
    read_where(~kinds.is_in(UNHEEDED), "time_s", cells.number, time)
    if (kinds == "away").any():
        read_where(~kinds.is_in(UNHEEDED), "elapsed_s", partial(unless_blank, cells.number), elapsed)
    table = {
        "row": pl.Series(body.numbers),
        "subject": body.read(columns["subject"], cells.tidy, pl.String),
        "phase": body.read(columns["phase"], partial(_code, vocabulary.phases, "phase"), pl.Int64),
        "session": body.read(columns["session"], cells.whole, pl.Int64),
        "kind": kinds,
        "code": code,
        "value": value,
        "time": time,
        "elapsed": elapsed.fill_nan(None),
    }
    for header, name in levels.items():
        if header in columns:
            known = vocabulary.levels.get(name)
            reader = partial(one_of, known, name, {}) if known else cells.tidy
            table[LEVEL + name] = body.read(columns[header], partial(unless_blank, reader), pl.String)
    return pl.DataFrame(table)


def _body(sheet: Sheet, known: list[str]) -> tuple[Sheet, dict[str, int]]:
    header, body = sheet.row(0), sheet.take(slice(1, None))
    columns = {name: n for n, text in enumerate(header.cells) if (name := cells.match_name(text, known))}
    if (lacking := [name for name in _NEEDED if name not in columns]) or not len(body):
        cause = (
            f"this event record has no `{lacking[0]}` column"
            if lacking
            else "there are no events under this header"
        )
        remedy = "It needs the columns and words that `avoidlang run --record events` writes."
        raise sheet.error(header.number, cause, remedy)
    if (odd := (body.filled()[1] >= len(header.cells)) | (body.column(columns["subject"]) == 0)).any():
        raise sheet.error(
            int(body.numbers[odd][0]), "this row's cells do not match the header", "Correct the row."
        )
    return body, columns


def _code(names: Sequence[str], kind: str, text: str) -> int:
    if kind in _MAY_BE_NAMELESS and cells.is_blank(text):
        return -1
    return names.index(one_of(names, "phase" if kind == "phase" else "name", {}, text))

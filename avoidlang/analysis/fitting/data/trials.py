"""The table of trials that a file is read into, in the protocol's own names. Null is what a row does not say."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import polars as pl

from avoidlang.analysis.fitting.data import cells
from avoidlang.analysis.fitting.data.columns import TIMES, Column, Vocabulary
from avoidlang.analysis.fitting.data.table import Part

# `outcomes` is a mask of those that the row allows, with bit 0 for unscored. Times are in seconds.
COLUMNS: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(["subject", "phase", "trial_type"], pl.Categorical),
    **dict.fromkeys(["session", "trial", "phase_trial"], pl.Int32),
    "outcomes": pl.Int64,
    **dict.fromkeys(["latency", "duration"], pl.Float64),
}
# Further columns have users' names after these. A label is a column that the protocol does not know.
COUNT, LEVEL, LABEL = "count ", "level ", "label "


def outcome_bit(outcomes: Sequence[str], name: str) -> int:
    return 2 << outcomes.index(name) if name in outcomes else 1


def one_of(names: Sequence[str], kind: str, recode: Mapping[str, str], text: str) -> str:
    if (word := cells.match_name(text, recode)) and (name := cells.match_name(recode[word], names)):
        return name
    if name := cells.match_name(text, names, inflected=kind == "outcome"):
        return name
    # A dose column holds 3 where the protocol says 3 mg/kg.
    bare = {name.split()[0]: name for name in names if len({n.partition(" ")[2] for n in names}) == 1}
    if name := cells.match_name(text, bare):
        return bare[name]
    close = difflib.get_close_matches(text.casefold(), names, 1) or ["NAME"]
    raise ValueError(
        f"`{text}` is no {kind} of this protocol",
        f"It has: {', '.join(names)}. Correct the cell, or say what it means with "
        f'--recode "{text}={close[0]}".',
    )


class Parser:
    def __init__(
        self,
        vocabulary: Vocabulary,
        roles: frozenset[str],
        labels: list[Column],
        recode: Mapping[str, str],
        blank: str | None,
    ) -> None:
        self.vocabulary, self.labels, self.recode, self.blank = vocabulary, labels, recode, blank
        self.any_outcome = (2 << len(vocabulary.outcomes)) - 1
        self.only_latency = roles.isdisjoint(["outcome", *vocabulary.outcomes])
        if {"outcome", "phase_trial", "duration"} <= roles:  # one of our own tables
            self.blank = blank or ("unscored" if vocabulary.may_go_unscored else "missing")

    def trials(self, part: Part) -> pl.DataFrame:
        rows, found = part.rows, {"row": pl.Series(part.rows.numbers, dtype=pl.Int32)}
        allowed = np.full(len(rows), self.any_outcome)
        for role, column in part.columns.items():
            name, kind, reader = self._reader(role, column.unit)
            known = reader if role == "subject" else partial(unless_blank, reader)
            values = rows.read(column.index, known, kind, f"under `{column.header}`, ")
            if role in ("trial", "phase_trial") and values.has_nulls():
                raise rows.error(
                    int(rows.numbers[values.is_null()][0]), "this row has no trial number", "Add it."
                )
            if name == "outcomes":
                allowed &= values.fill_null(self.any_outcome).to_numpy()
            else:
                found[name] = values
        if not allowed.all():
            row = int(rows.numbers[allowed.argmin()])
            raise rows.error(
                row, "this trial is marked with two outcomes", "A trial has one: correct the row."
            )
        unsaid = allowed == self.any_outcome
        empty = unsaid & found["latency"].is_null().to_numpy() if "latency" in found else unsaid
        if empty.any():
            allowed[empty] = self._meaning_of_empty(part, int(rows.numbers[empty.argmax()]))
        found["outcomes"] = pl.Series(allowed).replace(self.any_outcome, None)
        for column in self.labels:
            found[LABEL + column.header] = rows.read(column.index, lambda text: text or None, pl.Categorical)
        if part.trial is not None:
            found["trial"] = pl.Series(np.full(len(rows), part.trial, np.int32))
        absent = (pl.lit(None, kind).alias(name) for name, kind in COLUMNS.items() if name not in found)
        return pl.DataFrame(found).with_columns(absent)

    def _reader(self, role: str, unit: float) -> tuple[str, type[pl.DataType], Callable[[str], object]]:
        """The table's column for a role, its type, and how a cell is read."""
        words = self.vocabulary
        if role == "outcome":
            return "outcomes", pl.Int64, self._named_outcome
        if role in ("phase", "trial_type"):
            names = words.phases if role == "phase" else words.trial_types
            return role, pl.Categorical, partial(one_of, names, role.replace("_", " "), self.recode)
        if role in words.levels:
            return LEVEL + role, pl.Categorical, partial(one_of, words.levels[role], role, self.recode)
        if role in words.outcomes:
            bit = outcome_bit(words.outcomes, role)
            return "outcomes", pl.Int64, lambda text: bit if cells.flag(text) else self.any_outcome ^ bit
        if role in words.counts:
            return COUNT + role, pl.Int32, _count
        if role in words.others:
            return LEVEL + role, pl.Categorical, cells.tidy
        if role == "subject":
            return role, pl.Categorical, lambda text: cells.tidy(text) or None
        return role, COLUMNS[role], partial(cells.seconds, unit=unit) if role in TIMES else cells.ordinal

    def _named_outcome(self, text: str) -> int:
        outcomes = self.vocabulary.outcomes
        return outcome_bit(outcomes, one_of(outcomes, "outcome", self.recode, text))

    def _meaning_of_empty(self, part: Part, row: int) -> int:
        """The outcomes that a row with neither outcome nor latency allows."""
        words = self.vocabulary
        column = part.columns.get("outcome") or part.columns.get("latency")
        if column and not self.blank and (self.only_latency or words.may_go_unscored):
            meant = "unscored" if words.may_go_unscored or not words.outcomes else words.outcomes[-1]
            raise part.rows.error(
                row,
                f"the empty `{column.header}` could be a trial with no response, or a lost measurement",
                f"Say which with --blank {meant} or --blank missing.",
            )
        if not column or not self.blank or self.blank == "missing":
            return self.any_outcome
        return outcome_bit(words.outcomes, self.blank)


def unless_blank(reader: Callable[[str], object], text: str) -> object:
    return None if cells.is_blank(text) else reader(text)


def _count(text: str) -> int:
    return int(cells.flag(text)) if cells.passes(cells.flag, text) else cells.whole(text)

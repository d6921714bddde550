"""From a file to each subject's trials, in the protocol's own names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from avoidlang.analysis.fitting.data import cells
from avoidlang.analysis.fitting.data.columns import TIMES, Column, Layout, Vocabulary, find_layout
from avoidlang.analysis.fitting.data.sheet import Sheet
from avoidlang.analysis.fitting.data.subjects import Subject, gather
from avoidlang.analysis.fitting.data.table import Part, parts_of
from avoidlang.analysis.fitting.data.trials import Parser
from avoidlang.analysis.fitting.errors import FitError

_MOST_NAMED = 8  # of the columns that are not fitted


@dataclass(frozen=True)
class Reading:
    """What the user has said about a file."""

    columns: Mapping[str, str] = field(default_factory=dict)  # from a role to a header
    cells: str | None = None  # what a wide table's cells hold
    recode: Mapping[str, str] = field(default_factory=dict)  # from the file's word to the protocol's
    sheet: str | None = None
    phase: str | None = None  # the phase of a file that has no such column
    blank: str | None = None  # the outcome that an empty latency stands for, or "missing"
    absent: str | None = None  # what became of the protocol's trials and sessions that the file lacks
    ignore: Sequence[str] = ()  # headers of columns that are not to be fitted


@dataclass(frozen=True)
class Data:
    sheet: Sheet
    trials: pl.DataFrame  # as `trials.py` describes it
    subjects: list[Subject]
    roles: frozenset[str]  # what the file records
    notes: list[str]  # how it was read, for the report


def read_trials(sheets: Sequence[Sheet], vocabulary: Vocabulary, reading: Reading) -> Data:
    sheet, layout = _choose_sheet(sheets, vocabulary, reading)
    if {"trials", "duration_s"} <= set(layout.header.cells):
        remedy = "Give the run's trials.csv, or the events.csv of `--record events`."
        raise sheet.error(layout.header.number, "a table of sessions does not say enough to fit", remedy)
    notes: list[str] = []
    measures = (
        *(("outcome", "latency") if vocabulary.outcomes else ()),
        *vocabulary.outcomes,
        *vocabulary.counts,
    )
    cells_are = reading.cells and _option("--cells", reading.cells, measures)
    if any(cells.match_name(word, vocabulary.outcomes) for word in reading.recode.values()):
        cells_are = cells_are or "outcome"
    parts = parts_of(sheet, layout, vocabulary, cells_are, notes)
    roles = frozenset(role for part in parts for role in part.columns)
    labels = [column for column in layout.unused if column.header]
    if not roles.intersection(measures):
        example = labels[0].header if labels else "HEADER"
        raise sheet.error(
            layout.header.number,
            "no column holds an outcome, a latency or a count that the protocol knows",
            f'Say what a column holds, as in --column {(*vocabulary.outcomes, *measures, "WHAT")[0]}="{example}". '
            f"It can be: {', '.join(measures)}.",
        )
    blank = reading.blank and _option("--blank", reading.blank, (*vocabulary.outcomes, "unscored", "missing"))
    parser = Parser(vocabulary, roles, labels, reading.recode, blank)
    trials = pl.concat(map(parser.trials, parts), how="diagonal")
    if layout.per_trial:
        trials = trials.sort("row", maintain_order=True)
    if reading.phase and "phase" not in roles:
        trials = trials.with_columns(phase=pl.lit(_option("--phase", reading.phase, vocabulary.phases)))
    notes = [*_describe(parts[0], labels, vocabulary), *notes]
    return Data(sheet, *gather(sheet, trials, roles), roles, notes)


def _choose_sheet(sheets: Sequence[Sheet], vocabulary: Vocabulary, reading: Reading) -> tuple[Sheet, Layout]:
    if reading.sheet and sheets[0].name:
        wanted = _option("--sheet", reading.sheet, [sheet.name for sheet in sheets])
        sheets = [sheet for sheet in sheets if sheet.name == wanted]
    found = [(s, layout) for s in sheets if (layout := find_layout(s, vocabulary, reading.columns))]
    if len(found) > 1:
        names = ", ".join(f"`{sheet.name}`" for sheet, _ in found)
        raise FitError(f"the sheets {names} all hold data", "Choose one with --sheet.", sheets[0].file)
    if found:
        return found[0]
    sheet = max(sheets, key=len)
    if not len(sheet):
        raise FitError("the data file is empty", "Give a table with a header and its rows.", sheet.file)
    raise sheet.error(
        sheet.row(0).number,
        "no row reads as a header",
        f"Head the columns with names such as subject, trial and {(*vocabulary.outcomes, 'latency')[0]}, "
        "or say what yours mean, as in --column subject=HEADER.",
    )


def _option(option: str, text: str, names: Sequence[str]) -> str:
    if name := cells.match_name(text, names, inflected=True):
        return name
    raise FitError(f"{option} {text} is not known here", f"Choose from: {', '.join(names)}.")


def _describe(part: Part, labels: list[Column], vocabulary: Vocabulary) -> list[str]:
    def meaning(role: str, column: Column) -> str:
        if role in vocabulary.outcomes:
            return f"1 for {role} and 0 otherwise"
        if role in TIMES:
            return f"{role} in {({0.001: 'milliseconds', 1.0: 'seconds', 60.0: 'minutes'})[column.unit]}"
        return f"the count of {role}" if role in vocabulary.counts else f"the {role.replace('_', ' ')}"

    notes = [
        f"`{column.header}`{' and the like' * (column.trial is not None)} read as {meaning(role, column)}."
        for role, column in part.columns.items()
        if role in vocabulary.outcomes or column.header not in (role, f"{role}_s")
    ]
    if unused := [f"`{column.header}`" for column in labels]:
        notes.append(
            f"Not fitted: {', '.join(unused[:_MOST_NAMED])}{' and others' if len(unused) > _MOST_NAMED else ''}."
        )
    return notes

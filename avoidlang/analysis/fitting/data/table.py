"""A sheet's body as trials, whether it was long or wide."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from avoidlang.analysis.fitting.data import cells
from avoidlang.analysis.fitting.data.columns import Column, Layout, Vocabulary
from avoidlang.analysis.fitting.data.sheet import Row, Sheet
from avoidlang.analysis.fitting.errors import FitError

_SUMMARY = re.compile(r"(grand|group)?(mean|average|avg|median|total|sum|sd|stdev|sem|count|percent)s?")
_MOSTLY = 0.9  # of the cells, so that a few slips do not hide what a column is
_MOST_CODES = 3  # whole numbers this few may be codes for outcomes


class UnlabelledFlags(FitError):
    """A table of 0s and 1s that does not say which outcome 1 stands for."""


@dataclass(frozen=True)
class Part:
    """Rows that hold a trial each: all of a long table, or one trial's columns of a wide one."""

    rows: Sheet
    columns: dict[str, Column]
    trial: int | None = None  # a wide table's trial number, from its header


def parts_of(
    sheet: Sheet, layout: Layout, vocabulary: Vocabulary, cells_are: str | None, notes: list[str]
) -> list[Part]:
    """`cells_are` says what a wide table's cells, or a column of 0s and 1s headed `outcome`, hold."""
    body = _data_rows(layout, notes)
    if not len(body):
        raise sheet.error(layout.header.number, "there are no data under this header", "Add a row per trial.")
    columns = dict(layout.columns)
    if "outcome" in columns:
        role = _role_of_cells(body, [columns["outcome"]], vocabulary, cells_are, "outcome")
        columns[role] = columns.pop("outcome")
    if not layout.per_trial:
        return [Part(body, columns)]
    _refuse_stray_columns(sheet, layout, body)
    # Beside a column per trial, a column such as `latency` is the subject's mean or total.
    describing = ("subject", "phase", "session", "trial_type", *vocabulary.levels, *vocabulary.others)
    shared = {role: column for role, column in columns.items() if role in describing}
    # Empty cells at a row's end are trials that were never run.
    last = np.full(len(body), -1)
    for column in layout.per_trial:
        blank = body.holding(body.column(column.index), cells.is_blank)
        last = np.maximum(last, np.where(blank, -1, column.trial or 0))
    if last.max() < 0:
        raise sheet.error(body.row(0).number, "every trial's cell is empty", "Fill in the trials.")
    return [
        Part(body.take(trial <= last), shared | own, trial)
        for trial, own in _by_trial(sheet, layout, body, vocabulary, cells_are).items()
        if trial <= last.max()
    ]


def _by_trial(
    sheet: Sheet, layout: Layout, body: Sheet, vocabulary: Vocabulary, cells_are: str | None
) -> dict[int, dict[str, Column]]:
    unnamed = [column for column in layout.per_trial if column.role in (None, "outcome")]
    role = _role_of_cells(body, unnamed, vocabulary, cells_are, None) if unnamed else ""
    by_trial: dict[int, dict[str, Column]] = {}
    for column in layout.per_trial:
        named = replace(column, role=role) if column in unnamed else column
        own = by_trial.setdefault(named.trial or 0, {})
        if named.role in own:
            raise sheet.error(
                layout.header.number,
                f"`{own[named.role].header}` and `{named.header}` are both trial {named.trial}",
                "Number the trials straight through, or give each session a row and add a session column.",
            )
        own[named.role or ""] = named
    return by_trial


def _refuse_stray_columns(sheet: Sheet, layout: Layout, body: Sheet) -> None:
    """A column among the trials whose header is lost or mistyped would drop a trial unnoticed."""
    trial_at = {column.index: column.trial or 0 for column in layout.per_trial}
    for column in layout.unused:
        before, after = trial_at.get(column.index - 1), trial_at.get(column.index + 1)
        in_gap = after is not None and after - (before or 0) == 2
        if (in_gap or (before and not column.header)) and body.column(column.index).any():
            raise sheet.error(
                layout.header.number,
                f"column {column.index + 1} stands among the trials, but its header is `{column.header}`",
                "Head it like the other trials, or remove it.",
            )


def _data_rows(layout: Layout, notes: list[str]) -> Sheet:
    """The body without repeated headers, summaries and remarks. Only a row that may be one is looked at."""
    body, width = layout.body, len(layout.header.cells)
    if not len(body):
        return body
    _refuse_units(body)
    measured = {column.index for role, column in layout.columns.items() if role != "subject"}
    measured |= {column.index for column in layout.per_trial}
    header, (first, last) = _words(layout.header), body.filled()
    names = body.codes[body.starts + first]
    if subject := layout.columns.get("subject"):
        names = np.where((own := body.column(subject.index)) > 0, own, names)
    like_header = body.holding(body.codes[body.starts + last], lambda text: cells.plain(text) == header[-1])
    kept, summary_at = np.ones(len(body), bool), None
    for at in np.flatnonzero(like_header | body.holding(names, _is_summary) | (first == last)).tolist():
        row, name, alone = body.row(at), body.texts[names[at]], first[at] == last[at]
        # SD is also a strain of rat and a person's initials, so it is a summary only under another.
        if _is_summary(name) and (summary_at == at - 1 or cells.squashed(name) != "sd"):
            summary_at = at
        if _words(row) == header:
            pass  # files joined end to end
        elif summary_at == at or (alone and name.startswith("#")):
            notes.append(f"Row {row.number} (`{name}`) is not a subject, and was left out.")
        elif alone and first[at] not in measured:
            notes.append(f"Row {row.number} (`{name}`) holds no data, and was left out.")
        else:
            continue
        kept[at] = False
    if (too_wide := kept & (last >= width)).any():
        raise body.error(
            int(body.numbers[too_wide][0]),
            f"this row has more cells than the header's {width}",
            "If commas both separate the cells and mark decimals, save the file with semicolons. "
            "Otherwise give the extra column a header.",
        )
    return body.take(kept)


def _words(row: Row) -> list[str]:
    return [cells.plain(cell) for cell in row.cells if cell]


def _is_summary(name: str) -> bool:
    return name[0].isalpha() and bool(_SUMMARY.fullmatch(cells.squashed(name)))


def _refuse_units(body: Sheet) -> None:
    row = body.row(0)
    units = [cell.strip("()") for cell in row.cells if cell not in ("", "-")]
    if all(unit.isalpha() for unit in units) and set(units) & set(cells.SECONDS):
        remedy = "Delete it, and put each unit in its header, as in `latency (ms)`."
        raise body.error(row.number, "this row holds units, not data", remedy)


def _role_of_cells(
    body: Sheet, columns: list[Column], vocabulary: Vocabulary, cells_are: str | None, default: str | None
) -> str:
    codes = np.column_stack([body.column(column.index) for column in columns])
    filled = ~body.holding(codes, cells.is_blank)
    texts = Counter(body.texts[code] for code in codes[filled].tolist())
    row = int(body.numbers[filled.any(axis=1).argmax()])
    if any(cells.match_name(text, vocabulary.outcomes, inflected=True) for text in texts):
        return "outcome"
    if cells_are:
        return cells_are
    if (
        texts
        and sum(n for text, n in texts.items() if cells.passes(cells.flag, text)) >= _MOSTLY * texts.total()
    ):
        choices = " or ".join(f"--cells {outcome}" for outcome in vocabulary.outcomes)
        raise body.error(
            row,
            f"the 0s and 1s under `{columns[0].header}` do not say which outcome 1 stands for",
            f"Say which with {choices}, or put the outcome's name in the header.",
            UnlabelledFlags,
        )
    if default or not any(text[0].isdigit() for text in texts):
        return default or "outcome"
    if all(text.isdecimal() for text in texts) and len(texts) <= _MOST_CODES:
        raise body.error(
            row,
            f"the cells ({', '.join(sorted(texts))}) could be latencies, counts or codes for outcomes",
            "Say which, as in --cells latency, or write the outcomes by name.",
        )
    return "latency"

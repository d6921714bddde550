"""The rows of means and the like that a sheet has among its subjects."""

import re
from functools import partial

import numpy as np
from numpy.typing import NDArray

from avoidlang.arrays import Floats
from avoidlang.data import cells
from avoidlang.data.headers import Headers
from avoidlang.data.sheet import Codes

_SUMMARY = re.compile(r"(grand|group)?(mean|average|avg|median|total|sum|sd|stdev|sem|count|percent)s?")
_SURE_WORDS = {"mean", "means", "average", "averages", "avg", "median", "total", "totals"}
_INITIALS = ("sd", "sem")  # also a strain of rat, and people's initials
_PET_NAMES = ("min", "max", "minimum", "maximum", "mode", "all", "n")  # summaries only if the numbers agree
_FEWEST_TRIALS = 4
_FEW, _MANY = 3, 8  # values that agree with a statistic
_MOST_SUSPECTS = 50  # from the bottom of the sheet, since each costs a pass over it


def summary_rows(headed: Headers, names: Codes) -> NDArray[np.bool_]:
    summaries = _named_as_summaries(headed, names)
    if len(headed.per_trial) >= _FEWEST_TRIALS:
        _add_computed_rows(headed, names, summaries)
    return summaries


def _named_as_summaries(headed: Headers, names: Codes) -> NDArray[np.bool_]:
    """SD and SEM are summaries only in the company of another."""
    body = headed.body
    named = body.holding(names, lambda name: name[0].isalpha() and _SUMMARY.fullmatch(cells.squashed(name)))
    if subject := headed.columns.get("subject"):  # in another column, `total_loss` may well be a phase
        own = body.column(subject.index)
        named |= body.holding(own, lambda name: _SURE_WORDS & set(cells.plain(name).split("_")))
    initials = named & body.holding(names, lambda name: cells.squashed(name) in _INITIALS)
    numbered = np.zeros(len(body), bool)
    if trial := headed.columns.get("trial") or headed.columns.get("phase_trial"):
        numbered = body.holding(body.column(trial.index), partial(cells.passes, cells.ordinal))
    summaries = named & ~initials
    any_means, means_by_trial = summaries.any(), (summaries & numbered).any()
    for at in np.flatnonzero(initials).tolist():
        if numbered[at]:
            summaries[at] = means_by_trial
        elif cells.squashed(body.texts[names[at]]) == "sd":
            summaries[at] = at > 0 and summaries[at - 1]
        else:
            summaries[at] = any_means
    return summaries


def _add_computed_rows(headed: Headers, names: Codes, summaries: NDArray[np.bool_]) -> None:
    """Under any name, a wide table's row is a summary if it holds a statistic of the rows above it."""
    body = headed.body
    unnumbered = body.holding(names, lambda name: not re.search(r"\d", name.partition("(")[0]))
    suspects = np.flatnonzero(unnumbered & ~summaries)[-_MOST_SUSPECTS:].tolist()
    if not suspects:
        return
    codes = np.column_stack([body.column(column.index) for column in headed.per_trial])
    numbers = np.array([cells.number(t) if cells.passes(cells.number, t) else np.nan for t in body.texts])
    table = numbers[codes]
    for at in (at for at in suspects if at):
        above = np.flatnonzero(~summaries[:at])
        filled = ~np.isnan(table[at]) & ~np.isnan(table[above]).all(axis=0)
        row = table[at, filled]
        decimals = max(len(re.split("[.,]", body.texts[code] + ".")[1]) for code in codes[at])
        rounding = 1e-9 + (0.5 * 10.0**-decimals if decimals else 0)
        last_group = np.split(above, np.flatnonzero(np.diff(above) > 1) + 1)[-1]
        groups = (table[rows][:, filled] for rows in (above, last_group) if len(rows) > 1)
        if len(row) < _FEWEST_TRIALS or not any(_is_statistic(row, own, rounding) for own in groups):
            continue
        # A subject may agree with the others' mode or maximum by chance, so there must be a further sign.
        name, values = body.texts[names[at]], len(set(row))
        is_pet_name = cells.squashed(name) in _PET_NAMES
        new_values = (table[above][:, filled] != row).all(axis=0).sum()
        if summaries[at - 1]:
            summaries[at] = is_pet_name or values >= _FEW
        summaries[at] |= new_values >= _FEW or values >= _MANY
        if is_pet_name and not summaries[at]:
            raise body.error(
                int(body.numbers[at]),
                f"`{name}` could be a subject, or a summary of the rows above",
                f"Delete a summary. Give a subject a name with a number in it, such as `{name}1`.",
            )


def _is_statistic(row: Floats, others: Floats, rounding: float) -> bool:
    known = np.ma.masked_invalid(others)
    spread, count = known.std(axis=0, ddof=1), known.count(axis=0)
    statistics = (
        known.mean(axis=0),
        np.nanmedian(np.where(count > 0, others, np.inf), axis=0),
        known.sum(axis=0),
        known.min(axis=0),
        known.max(axis=0),
        count,
        spread,
        spread**2,
        spread / np.ma.sqrt(count),
    )
    is_mode = all(_is_commonest(value, column) for value, column in zip(row, others.T, strict=True))
    return is_mode or any(np.ma.allclose(own, row, rtol=0, atol=rounding) for own in statistics)


def _is_commonest(value: float, column: Floats) -> bool:
    """Where nothing repeats, every value would be."""
    most = np.unique(column[~np.isnan(column)], return_counts=True)[1].max(initial=2)
    return bool((column == value).sum() == most)

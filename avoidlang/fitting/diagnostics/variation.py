"""The variation between subjects that a fit finds, in the form that `power` draws subjects from."""

from typing import Any

import polars as pl

from avoidlang.fitting.estimation.estimate import ENOUGH_SUBJECTS
from avoidlang.fitting.estimation.population import between_subjects
from avoidlang.fitting.estimation.space import Space
from avoidlang.fitting.fitted import Fitted, split
from avoidlang.fitting.units import Effort, count_passes, fit_units, one_blas_thread, open_likelihood
from avoidlang.protocol.types import show

_COLUMNS: dict[str, Any] = {"parameter": pl.String, "mean": pl.Float64, "sd": pl.Float64, "draw": pl.String}
_TASK = "Measuring variation"


def variation(fitted: Fitted, effort: Effort) -> pl.DataFrame:
    """A row for each setting in each group that has enough subjects. `draw` is a value for `--set`.

    A row is empty where the data do not fix the spread.
    """
    candidate = fitted.candidate
    by, groups = split(candidate, fitted.evidence, [name for name in fitted.by if name != "subject"])
    fits = dict(zip(fitted.units, fitted.fits, strict=True)) if by == fitted.by else {}
    rows: list[tuple[object, ...]] = []
    for labels, animals in groups.items():
        if len(animals) < ENOUGH_SUBJECTS:
            continue
        pooled = fits.get(labels) or fit_units(candidate, [animals], effort, _TASK)[0]
        with open_likelihood(candidate, animals, effort) as likelihood, one_blas_thread():
            count_passes(likelihood, _TASK, effort)
            if not likelihood.exact:  # the cloud averages over many points, so each can be rougher
                likelihood.particles = max(likelihood.particles // 3, 8)
            found = between_subjects(likelihood, Space(candidate.free), pooled.estimate, len(animals))
        for each in found:
            if not each.is_fixed:
                rows.append((*labels, each.name, None, None, None))
                continue
            values = [show(float(f"{value:.4g}"), candidate.type_of(each.name)) for value in each.quantiles]
            draw = f"one_of({', '.join(values)})" if len(set(values)) > 1 else values[0]
            rows.append((*labels, each.name, each.mean, round(each.sd, 12), draw))
    return pl.DataFrame(rows, dict.fromkeys(by, pl.String) | _COLUMNS, orient="row")


def open_spreads(table: pl.DataFrame) -> list[str]:
    """A sentence for each empty row."""
    return [
        f"The data do not fix how much {name} varies between subjects{' in ' * bool(labels)}{', '.join(labels)}: "
        "too many of them fit about as well at a limit, or over a wide range."
        for *labels, name in table.filter(pl.col("sd").is_null()).drop("mean", "sd", "draw").iter_rows()
    ]

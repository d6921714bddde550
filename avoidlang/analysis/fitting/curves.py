"""The data's learning curves beside those of subjects simulated at the estimates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from avoidlang.analysis.fitting.courses import step_of
from avoidlang.analysis.fitting.data.trials import outcome_bit
from avoidlang.analysis.fitting.estimation.estimate import DEPTH
from avoidlang.analysis.fitting.fitted import Fitted
from avoidlang.compiler.program import compile_protocol
from avoidlang.engine import events
from avoidlang.engine.fitting.course import Course
from avoidlang.engine.fitting.guide import SLACK
from avoidlang.engine.workspace import Array
from avoidlang.protocol.model import Protocol
from avoidlang.results.tables import Tables, measure_column

SIMULATED, STEPS = 2000, 20_000_000  # the subjects wanted, and the steps that they may take
_AT_ONCE = 100  # real subjects whose rows are summed together
_PLACE = ["phase", "session", "trial"]  # the session is -1 where trials count through the phase
_KEYS = ["group", "measure", *_PLACE]
_MEASURE = "measure "  # before a user's name, in a frame that has a column for each
# Where each trial or session was, and each measure there; NaN where the data do not say.
Measured = tuple[tuple[NDArray[Any], ...], dict[str, NDArray[Any]]]


def curves(fitted: Fitted, seed: int) -> pl.DataFrame:
    """The band is where the mean of as many simulated subjects as there were real ones falls 95 times in 100."""
    protocol, subjects = fitted.candidate.protocol, len(fitted.evidence.courses)
    copies = max(1, min(SIMULATED // subjects, STEPS // sum(fit.steps for fit in fitted.fits)))
    real = _moments(_real(fitted))
    model = _moments(
        (_group(fitted, course), _simulated(protocol, tables, real))
        for unit in range(len(fitted.units))
        for course, tables in fitted.simulate(unit, copies, seed + unit)
    )
    count, mean = pl.col("count"), pl.col("mean_simulated")
    reach = DEPTH * (pl.col("variance_simulated") / count).sqrt()
    highest = pl.when(pl.col("measure").is_in(protocol.outcomes)).then(1.0).otherwise(np.inf)
    numbers = {
        "observed": pl.col("mean"),
        "observed_se": pl.when(count > 1).then(pl.col("variance") / (count - 1)).sqrt(),
        "fitted": mean,
        "fitted_lower": (mean - reach).clip(0),
        "fitted_upper": (mean + reach).clip(upper_bound=highest),
    }
    return (
        real.join(model, _KEYS, "left", suffix="_simulated", maintain_order="left")
        .sort(_PLACE, maintain_order=True)
        .select(
            "group",
            "measure",
            pl.col("phase").replace_strict(dict(enumerate(phase.name for phase in protocol.phases))),
            pl.col("session", "trial").replace(-1, None),
            order=pl.struct(_PLACE).rle_id() + 1,
            subjects=count,
            **{name: column.round(6) for name, column in numbers.items()},
        )
    )


def _moments(frames: Iterable[tuple[str, pl.DataFrame]]) -> pl.DataFrame:
    """Each measure's count, mean and variance at each place in each group. Only sums are kept on the way."""
    value, sums = pl.col("value"), []
    for group, frame in frames:
        long = frame.unpivot(index=_PLACE, variable_name="measure").filter(value.is_not_nan())
        summed = long.group_by("measure", *_PLACE, maintain_order=True).agg(
            count=pl.len(), sum=value.sum(), squares=(value * value).sum()
        )
        sums.append(summed.with_columns(pl.col("measure").str.strip_prefix(_MEASURE), group=pl.lit(group)))
    mean = pl.sum("sum") / pl.sum("count")
    return (
        pl.concat(sums)
        .group_by(_KEYS, maintain_order=True)
        .agg(pl.sum("count"), mean=mean, variance=(pl.sum("squares") / pl.sum("count") - mean**2).clip(0))
    )


def _group(fitted: Fitted, course: Course) -> str:
    factors = [factor.name for factor in fitted.candidate.protocol.factors]
    names = dict.fromkeys([*factors, *(name for name in fitted.by if name != "subject")])
    return ", ".join(course.labels[name] for name in names if name in course.labels) or "all"


def _real(fitted: Fitted) -> Iterator[tuple[str, pl.DataFrame]]:
    protocol, groups = fitted.candidate.protocol, defaultdict(list)
    for course in fitted.evidence.courses:
        groups[_group(fitted, course)].append(course)
    for group, courses in groups.items():
        for first in range(0, len(courses), _AT_ONCE):
            yield (
                group,
                pl.concat(_observed(protocol, course) for course in courses[first : first + _AT_ONCE]),
            )


def _observed(protocol: Protocol, course: Course) -> pl.DataFrame:
    """A row for each trial, or for each session in a record that has no trials."""
    place, measures = _of_trials(protocol, course) if course.tape is None else _of_tape(protocol, course.tape)
    if len(protocol.outcomes) == 2:
        measures.pop(protocol.outcomes[1], None)  # it is the first one upside down
    columns = {name: np.asarray(column, np.int64) for name, column in zip(_PLACE, place, strict=True)}
    return pl.DataFrame(columns | {_MEASURE + name: np.asarray(own, float) for name, own in measures.items()})


def _of_trials(protocol: Protocol, course: Course) -> Measured:
    seen, measures = course.observed, {}
    for outcome in protocol.outcomes:
        bit = outcome_bit(protocol.outcomes, outcome)
        # Bit 0 is for unscored, which a row that rules out the other outcomes leaves open.
        measures[outcome] = np.select(
            [seen["outcomes"] & bit == 0, seen["outcomes"] & ~1 == bit], [0, 1], np.nan
        )
    seconds = np.ceil(seen["latency"] - SLACK) * step_of(protocol, course.cell)
    measures["latency"] = np.where(seen["latency"] < 0, np.nan, seconds)
    counts = zip(compile_protocol(protocol).tallies, course.counts.T, strict=True)
    measures |= {name: np.where(column < 0, np.nan, column) for name, column in counts}
    return (seen["phase"], seen["session"], np.maximum(seen["trial"], seen["phase_trial"])), measures


def _of_tape(protocol: Protocol, tape: Array) -> Measured:
    phases = np.array([protocol.phases.index(stage.phase) for stage in protocol.stages])[tape["stage"]]
    kind, code = tape["kind"], tape["code"]
    if protocol.outcomes and (ends := kind == events.TRIAL_END).any():
        ended = np.cumsum(ends)
        trials = ended - np.maximum.accumulate(np.where(kind == events.SESSION, ended, 0))
        measures = {name: code[ends] == number for number, name in enumerate(protocol.outcomes)}
    else:
        ends, trials, measures = kind == events.SESSION_END, np.full(len(tape), -1), {}
        for number, name in enumerate(protocol.responses):
            made = np.cumsum((kind == events.RESPONSE) & (code == number))
            measures[name] = np.diff(made[ends], prepend=0)
    return (phases[ends], tape["session"][ends], trials[ends]), measures


def _simulated(protocol: Protocol, tables: Tables, real: pl.DataFrame) -> pl.DataFrame:
    """The measures that the real data have, numbered as they are."""
    per_trial = bool((real["trial"] >= 0).any())
    phase = pl.col("phase").to_physical().cast(pl.Int64)
    through = phase.is_in(real.filter(pl.col("session") < 0)["phase"].unique().to_list())
    trial = pl.when(through).then("phase_trial").otherwise("trial") if per_trial else pl.lit(-1)
    return (tables.trials if per_trial else tables.sessions).select(
        phase,
        pl.when(through).then(-1).otherwise("session").cast(pl.Int64).alias("session"),
        trial.cast(pl.Int64).alias("trial"),
        *(
            measure_column(protocol, name, per_trial).alias(_MEASURE + name)
            for name in real["measure"].unique()
        ),
    )

"""A fit, from Python."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from avoidlang.analysis.arguments import Names, listed, require_count
from avoidlang.analysis.fitting import curves, recovery, variation
from avoidlang.analysis.fitting.candidates import Candidate, candidate, rival
from avoidlang.analysis.fitting.courses import Evidence, step_of
from avoidlang.analysis.fitting.data.files import open_data
from avoidlang.analysis.fitting.data.read import Reading
from avoidlang.analysis.fitting.errors import FitError
from avoidlang.analysis.fitting.evidence import explain, read_evidence
from avoidlang.analysis.fitting.fitted import Fitted, split
from avoidlang.analysis.fitting.likelihood import Impossible
from avoidlang.analysis.fitting.stored import write_fit
from avoidlang.analysis.fitting.units import Effort, fit_units
from avoidlang.engine.fitting.records import NO_PROBABILITY
from avoidlang.protocol.loading import Overrides, load
from avoidlang.protocol.model import Protocol

_PARTICLES, _MOST_REPEATS = (8, 20_000), 10_000


@dataclass(frozen=True)
class Fit:
    """The tables are polars data frames. `curves`, `variation` and `recovery` are worked out when first read."""

    fitted: Fitted
    rivals: list[Fitted]
    ruled_out: list[str]  # a sentence for each rival that cannot produce the data
    effort: Effort
    repeats: int

    @property
    def protocol(self) -> Protocol:
        return self.fitted.candidate.protocol

    @property
    def by(self) -> tuple[str, ...]:
        return self.fitted.by

    @property
    def observations(self) -> int:
        return self.fitted.observations

    @property
    def widened(self) -> float:
        """The most that an interval was widened because the subjects differ."""
        return max(interval.widened for own in self.fitted.fits for interval in own.estimate.intervals)

    @property
    def rival_cautions(self) -> list[str]:
        return [f"{own.candidate.label}: {caution}" for own in self.rivals for caution in own.cautions]

    @property
    def description(self) -> str:
        fitted = self.fitted
        count, unit = len(fitted.evidence.courses), "steps" if "event" in fitted.evidence.roles else "trials"
        how = f"by {' and '.join(fitted.by)}" if fitted.by else "pooled"
        return (
            f"{fitted.candidate.label} fitted to {fitted.evidence.sheet.file.name}: "
            f"{count:,} subject{'s' * (count != 1)}, {fitted.observations:,} {unit}, {how}."
        )

    @property
    def estimates(self) -> pl.DataFrame:
        return _estimates(self.fitted)

    @property
    def log_likelihood(self) -> float:
        return self.fitted.log_likelihood

    @property
    def method(self) -> str:
        return self.fitted.method

    @property
    def cautions(self) -> list[str]:
        return self.fitted.cautions

    @property
    def notes(self) -> list[str]:
        """How the data and the options were read."""
        return [*self.fitted.evidence.notes, *self.fitted.candidate.notes]

    @property
    def comparison(self) -> pl.DataFrame:
        """A row for each learner, the best by AIC first."""
        rows = [
            {
                "learner": own.candidate.label,
                "free": own.size,
                "observations": own.observations,
                "log_likelihood": own.log_likelihood,
                "log_likelihood_se": own.log_likelihood_se,
                **dict(zip(("aic", "bic"), own.criteria, strict=True)),
                "method": own.method,
            }
            for own in (self.fitted, *self.rivals)
        ]
        return pl.DataFrame(rows).sort("aic", maintain_order=True)

    @property
    def rival_estimates(self) -> pl.DataFrame:
        frames = [
            _estimates(own).select(pl.lit(own.candidate.label).alias("learner"), pl.all())
            for own in self.rivals
        ]
        return pl.concat(frames) if frames else pl.DataFrame()

    @cached_property
    def curves(self) -> pl.DataFrame:
        return pl.concat(
            curves.curves(own, self.effort.seed).select(
                pl.lit(own.candidate.label).alias("learner"), pl.all()
            )
            for own in (self.fitted, *self.rivals)
        )

    @cached_property
    def variation(self) -> pl.DataFrame:
        return variation.variation(self.fitted, self.effort)

    @cached_property
    def recovery(self) -> pl.DataFrame:
        return recovery.recovery(self.fitted, self.repeats, self.effort)

    def write(self, folder: Path) -> None:
        write_fit(self, folder)

    def __repr__(self) -> str:
        return f"<Fit of {self.fitted.candidate.label}: log-likelihood {self.log_likelihood:.2f}>"


def fit(
    protocol: str | os.PathLike[str],
    data: Any,
    *,
    free: Names = (),
    by: Names = (),
    against: Names = (),
    set: Overrides | None = None,
    columns: Mapping[str, str] | None = None,
    recode: Mapping[str, str] | None = None,
    cells: str | None = None,
    blank: str | None = None,
    sheet: str | None = None,
    phase: str | None = None,
    recover: int | None = None,
    particles: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[str, float], None] = lambda task, share: None,
) -> Fit:
    """Estimate settings from a data file or frame. Nothing is written. Bad input raises `InputError`.

    The arguments are the options of `avoidlang fit`. `progress` is told each task and the share of it done.
    """
    require_count("particles", particles, *_PARTICLES)
    require_count("recover", recover, 0, _MOST_REPEATS)
    require_count("jobs", jobs)
    loaded = load(protocol, seed=seed, set=set)
    first = candidate(loaded, [name for text in listed(free) for name in text.split(",") if name.strip()])
    others = [rival(first, text) for text in listed(against)]
    effort, sheets = Effort(loaded.seed, particles, jobs, cluster, progress), open_data(data)
    evidence, reading = read_evidence(
        first, sheets, Reading(columns or {}, cells, recode or {}, sheet, phase, blank)
    )
    contenders = [(first, evidence), *((other, read_evidence(other, sheets, reading)[0]) for other in others)]
    for other, own in contenders[1:]:
        _require_same_data(first, evidence, other, own)
    found, ruled_out = [], []
    for contender, own in contenders:
        names, units = split(contender, own, listed(by))
        try:
            fits = fit_units(contender, list(units.values()), effort, f"Fitting {contender.label}")
        except Impossible as error:
            problem = explain(contender, own, error)
            if contender is first or error.failure.why != NO_PROBABILITY:
                raise problem from None
            ruled_out.append(f"{contender.label} is ruled out: it gives row {problem.row} no chance at all.")
        else:
            found.append(Fitted(contender, own, names, units, fits))
    return Fit(
        found[0],
        found[1:],
        ruled_out,
        effort,
        recovery.usual_repeats(found[0]) if recover is None else recover,
    )


def _require_same_data(first: Candidate, ours: Evidence, other: Candidate, theirs: Evidence) -> None:
    """Likelihoods can be compared only if they are of the same facts, timed to the same step."""
    timed = not ours.roles.isdisjoint(["latency", "duration", "event"])
    steps = [step_of(own.protocol, own.protocol.cells[0]) for own in (first, other)]
    if len(ours.roles) != len(theirs.roles) or (timed and not math.isclose(*steps)):
        raise FitError(
            f"{other.label} reads other columns of the data than {first.label}, or times them to another step, "
            "so their likelihoods cannot be compared",
            "Give the protocols the same step, outcomes and counts, or fit a file of outcomes alone.",
        )


def _estimates(fitted: Fitted) -> pl.DataFrame:
    rows = [
        (*labels, interval.name, interval.estimate, interval.lower, interval.upper)
        for labels, own in zip(fitted.units, fitted.fits, strict=True)
        for interval in own.estimate.intervals
    ]
    numbers = dict.fromkeys(["estimate", "lower", "upper"], pl.Float64)
    schema: dict[str, Any] = {**dict.fromkeys([*fitted.by, "parameter"], pl.String), **numbers}
    return pl.DataFrame(rows, schema, orient="row").with_columns(pl.col(*numbers).round_sig_figs(6))

"""Judging a protocol's claims from its subjects' scores."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl

from avoidlang.analysis import estimates
from avoidlang.analysis.estimates import Estimate, Sample
from avoidlang.analysis.scores import Score
from avoidlang.analysis.statistics import apa
from avoidlang.analysis.stopping_rules import Standard
from avoidlang.arrays import Floats
from avoidlang.protocol.expressions import Apply, Expr, Mean
from avoidlang.protocol.model import Bindings, Claim, Protocol
from avoidlang.protocol.queries import comparisons
from avoidlang.protocol.scope import Scope

_ARITHMETIC: dict[str, Callable[..., Estimate]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "min": lambda *values: reduce(Estimate.min, values),
    "max": lambda *values: reduce(Estimate.max, values),
}
VERDICTS = {1: "holds", 0: "undecided", -1: "fails"}


@dataclass(frozen=True)
class Comparison:
    """Both sides of one comparison. A standard error is 0 for a plain number, and NaN for one subject."""

    text: str
    relation: str  # < <= > >= or `within`
    left: float
    left_se: float
    right: float
    right_se: float
    tolerance: float | None
    unit: str

    def __str__(self) -> str:
        unit = f" {self.unit}" if self.unit else ""
        left = apa.mean_and_error(self.left, self.left_se)
        right = apa.mean_and_error(self.right, self.right_se)
        if self.tolerance is None:
            return f"{left}{unit} {self.relation} {right}{unit}"
        return f"{left}{unit} == {right}{unit} within {self.tolerance:g}{unit}"


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    verdict: str  # holds, fails or undecided
    means_agree: bool | None  # whether the means alone make it true; None if one of them has no value
    subjects: int  # a group
    comparisons: tuple[Comparison, ...]

    @property
    def passed(self) -> bool:
        return self.verdict == ("holds" if self.claim.expected else "fails")

    @property
    def result(self) -> str:
        """As a test: `passed`, `failed` or `undecided`."""
        if self.verdict == "undecided":
            return self.verdict
        return "passed" if self.passed else "failed"

    @property
    def words(self) -> str:
        """The verdict, with the way that an undecided one leans."""
        if self.verdict != "undecided":
            return self.verdict
        return {True: "leans true", False: "leans false", None: "no value"}[self.means_agree]


class Evidence:
    """The scores of some experiments, as [score, experiment, group, position].

    `extras` has the values that each experiment lays over the protocol's, if they differ.
    """

    def __init__(
        self, protocol: Protocol, scores: Sequence[Score], values: Floats, extras: Sequence[Bindings] = ({},)
    ) -> None:
        self.experiments, self.subjects = values.shape[1], values.shape[3]
        self.sample = _sample(protocol, self.subjects)
        self.means: Mapping[Score, estimates.Mean] = {
            score: estimates.Mean(
                own.reshape(self.experiments, -1), (0, 1) if score[0] in protocol.outcomes else None
            )
            for score, own in zip(scores, values, strict=True)
        }
        self._scopes = [Scope(protocol, protocol.cells[0], extra=extra) for extra in extras]

    def verdicts(self, claim: Claim, standard: Standard) -> Floats:
        """For each experiment: 1 if the claim holds by this standard, −1 if it fails, and otherwise 0."""
        margins = [margin for part in comparisons(claim.test) for margin in self._margins(part)]

        def signs(standard: Standard) -> Floats:
            found = [(standard.sign(margin, self.sample), tie) for margin, tie in margins]
            return np.array([np.broadcast_to(np.where(s == 0, tie, s), self.experiments) for s, tie in found])

        # Needing every part adds no risk. Any one part can refute, so there the parts share it.
        each = signs(standard)
        any_one = signs(standard.shared(len(margins))) if len(margins) > 1 else each
        return np.where((any_one == -1).any(axis=0), -1.0, (each == 1).all(axis=0))

    def means_agree(self, claim: Claim) -> Floats:
        """For each experiment: 1 if the means alone make it true, 0 if they make it false, and otherwise NaN."""
        leaning = self.verdicts(claim, Standard())
        return np.where(leaning == 0, np.nan, leaning > 0)

    def judge(self, claim: Claim, standard: Standard) -> Judgement:
        """Of the first experiment."""
        verdict = VERDICTS[int(self.verdicts(claim, standard)[0])]
        agree = self.means_agree(claim)[0]
        sides = tuple(map(self._comparison, comparisons(claim.test)))
        return Judgement(claim, verdict, None if np.isnan(agree) else bool(agree), self.subjects, sides)

    def _margins(self, comparison: Expr) -> list[tuple[Estimate, int]]:
        """What must be positive for it to hold, each with the sign that a tie counts as."""
        assert isinstance(comparison, Apply)
        left, right, *tolerance = map(self.estimate, comparison.args)
        if tolerance:
            return [(tolerance[0] - (left - right), 1), (tolerance[0] + (left - right), 1)]
        return [(left - right if ">" in comparison.op else right - left, 1 if "=" in comparison.op else -1)]

    def sides(self, comparison: Expr) -> list[Floats]:
        """For each experiment: the left side and its standard error, the same of the right, and any tolerance."""
        assert isinstance(comparison, Apply)
        left, right, *tolerance = map(self.estimate, comparison.args)
        found = [own for side in (left, right) for own in (side.value, side.error(self.sample)[0])]
        found.append(tolerance[0].value if tolerance else np.full(1, np.nan))
        return [np.broadcast_to(own, self.experiments) for own in found]

    def _comparison(self, comparison: Expr) -> Comparison:
        assert isinstance(comparison, Apply)
        left, left_se, right, right_se, tolerance = (float(own[0]) for own in self.sides(comparison))
        return Comparison(
            text=comparison_text(comparison),
            relation=comparison.op,
            left=left,
            left_se=left_se,
            right=right,
            right_se=right_se,
            tolerance=tolerance if comparison.op == "within" else None,
            unit=comparison.args[0].type.unit,
        )

    def estimate(self, expr: Expr) -> Estimate:
        if isinstance(expr, Mean):
            return Estimate.of(self.means[expr.name, expr.selection])
        if isinstance(expr, Apply) and expr.op in _ARITHMETIC:
            return _ARITHMETIC[expr.op](*map(self.estimate, expr.args))
        return Estimate(np.array([scope.value(expr) for scope in self._scopes], np.float64))


def _sample(protocol: Protocol, subjects: int) -> Sample:
    """Groups that a yoke joins are sampled as one, since their subjects come in sets."""
    groups = [protocol.labels(cell) for cell in protocol.cells if cell.turn == 0]
    joined = np.arange(len(groups))
    for yoke in (yoke for phase in protocol.phases for yoke in phase.yokes):
        for group, labels in enumerate(groups):
            master = labels | {yoke.factor: yoke.master}
            if labels[yoke.factor] == yoke.follower and master in groups:
                joined[joined == joined[group]] = joined[groups.index(master)]
    kinds, joined = np.unique(joined, return_inverse=True)
    units = joined[:, None] * subjects + np.arange(subjects)
    return Sample(units.ravel(), np.repeat(np.arange(len(kinds)), subjects))


_COLUMNS = pl.Schema(
    dict.fromkeys(("claim", "section", "comparison"), pl.String())
    | dict.fromkeys(("left", "left_se", "right", "right_se", "tolerance"), pl.Float64())
    | {"subjects": pl.Int64(), "means_agree": pl.Boolean(), "verdict": pl.String()}
)


def comparison_text(comparison: Expr) -> str:
    return " ".join(comparison.span.text.split())


def section_of(claim: Claim) -> str:
    return "expect" if claim.expected else "unreproduced"


def claims_table(judgements: Sequence[Judgement]) -> pl.DataFrame:
    """A row for each comparison, with the verdict of its whole claim."""
    rows = [
        (
            *(j.claim.sentence, section_of(j.claim), c.text),
            *(c.left, c.left_se, c.right, c.right_se, c.tolerance),
            *(j.subjects, j.means_agree, j.verdict),
        )
        for j in judgements
        for c in j.comparisons
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row").fill_nan(None)

"""When data show a difference clearly: in one experiment, or while subjects are being added."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from avoidlang.analysis.estimates import Estimate, Sample
from avoidlang.arrays import Floats

ALPHA = 0.05  # of one experiment's tests
RISK = 0.005  # that adding subjects ends in a wrong verdict on one claim
FIRST_LOOK = 25
MOST_SUBJECTS = 3200
# No sample proves that subjects never differ. With this many a group all alike, we take it that they do not.
ALL_ALIKE = 800


@dataclass(frozen=True)
class Standard:
    """How sure we must be of a sign. The default asks only what the means themselves say."""

    alpha: float = 0.5  # one-sided
    # Allow for rare subjects (one that never learns, say) that a sample may hold too few of, or none.
    # The t-test alone would take 25 subjects who all avoid as proof that more than 99% do.
    cautious: bool = False
    subjects: int = 0  # a group

    def shared(self, ways: int) -> Standard:
        """The standard for each of several tests, when any one of them can settle the matter."""
        return replace(self, alpha=self.alpha / ways) if self.alpha < 0.5 else self

    def sign(self, margin: Estimate, sample: Sample) -> Floats:
        """1 or −1 where the margin is clearly above or below 0, 0 where it is exactly 0, else NaN."""
        sign = np.where(np.abs(margin.value) <= margin.rounding, 0.0, np.sign(margin.value))
        if self.alpha >= 0.5:
            return sign
        error, df = margin.error(sample)
        doubt = -stdtrit(df, self.alpha) * error
        if (guarded := (error == 0) | self.cautious).any():
            # A kind of subject that should number −ln(alpha) in a sample is absent from it with chance alpha.
            doubt = np.hypot(doubt, guarded * math.log(self.alpha) * margin.sway(-sign, sample))
        clear = (np.abs(margin.value) > doubt) & (sign != 0)
        if self.cautious and margin.slopes:
            exact = (error == 0) & (self.subjects >= ALL_ALIKE)
        else:
            exact = (error == 0) & (sign == 0)
        return np.where(clear | exact, sign, np.nan)


def looks(most: int = MOST_SUBJECTS, multiple: int = 1) -> list[Standard]:
    """Group sizes that double up to `most`, sharing the risk equally. Counterbalancing sets `multiple`."""
    if most >= multiple:
        most -= most % multiple
    size = math.ceil(FIRST_LOOK / multiple) * multiple
    sizes = []
    while size < most:
        sizes.append(size)
        size *= 2
    sizes.append(most)
    return [Standard(RISK / len(sizes), cautious=True, subjects=size) for size in sizes]

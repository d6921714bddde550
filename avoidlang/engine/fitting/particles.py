"""The particle filter. With one particle and a history that the data fix, it is the exact likelihood.

Each segment's particles descend from the last's, in proportion to their weights. Where most die, because
chance must give what the data show, more are tried until enough live, as in the alive filter of Del Moral,
Jasra, Lee, Yau and Zhang.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from avoidlang.engine.chance import GAMMA, mix, roll
from avoidlang.engine.fitting.guide import note_chance
from avoidlang.engine.fitting.memory import notice_changes, restore, save
from avoidlang.engine.fitting.records import FOUND, READ, SURVEY, TAPE, WRITE, Filter, observed_at
from avoidlang.engine.fitting.walk import make_walk
from avoidlang.engine.jit import Native, inline, kernel
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.native.intrinsics import WORD, floats, ints, words
from avoidlang.engine.world import Senses, World

_GRACE = 1000  # wasted tries before a survey judges the rate of waste


@inline
def _fresh(f: Filter) -> Any:
    f.stream += GAMMA
    return mix(f.stream)


@inline
def _reseed(w: World, f: Filter) -> None:
    """Give the apparatus new chance, or that which a survey found to give the row."""
    seed = np.uint64(observed_at(f, f.segment).seed) if f.mode == READ or f.mode == WRITE else _fresh(f)
    words(w.keys)[f.subject] = seed
    for stream in range(w.n_streams):
        words(w.streams)[stream] = mix(seed ^ words(w.stream_keys)[stream])
    f.seed, f.drew, f.digest = int(np.int64(seed)), 0, 0


@kernel
def _ancestor(sums: Native, living: int, share: float) -> int:
    low, high = 0, living - 1
    while low < high:
        middle = (low + high) // 2
        if sums[middle] > share * sums[living - 1]:
            high = middle
        else:
            low = middle + 1
    return low


@kernel
def _sum_weights(weights: Native, living: int, tries: int, particles: int) -> float:
    """Turn the logarithms into running sums, and return the logarithm of the segment's likelihood."""
    top, total = -math.inf, 0.0
    for particle in range(living):
        top = max(top, weights[particle])
    for particle in range(living):
        total += math.exp(weights[particle] - top)
        weights[particle] = total
    # A run that stopped at a success overstates the rate of success, unless that one is left out.
    if tries > particles and living == particles:
        total, tries = total * (living - 1) / living, tries - 1
    return top + math.log(total / tries)


@kernel
def _keep_lineage(f: Filter, first: int, end: int) -> None:
    particle = 0
    for segment in range(end - 1, first - 1, -1):
        place = (segment - first) * f.particles + particle
        observed_at(f, segment).seed, particle = ints(f.seeds)[place], ints(f.parents)[place]


def make_filter(learner: Learner) -> Callable[..., None]:
    walk = make_walk(learner)

    @inline
    def breed(
        w: World, senses: Senses, s: Native, mind: Native, f: Filter, old: int, living: int
    ) -> tuple[int, int]:
        """A segment's particles, from the `living` that start at `old` in the bank: how many lived, and were tried.

        None live, and `f.stopped` is set, on a fault or when a survey has seen enough.
        """
        particles, new = f.particles, f.particles - old
        sums, weights = floats(f.weights + WORD * old), floats(f.weights + WORD * new)
        born, tries, offset, digest = 0, 0, roll(f), 0
        while born < particles and tries < f.patience and (tries != particles or 2 * born < particles):
            parent = 0
            if particles > 1:
                parent = _ancestor(
                    sums, living, (tries + offset) / particles if tries < particles else roll(f)
                )
                restore(f, f.bank + (old + parent) * f.size, f.n_regions)
            _reseed(w, f)
            weights[born] = walk(w, senses, s, mind, f, _fresh(f))
            tries, f.tries = tries + 1, f.tries + 1
            wasteful = f.most_waste and f.tries > f.most_waste * f.births + _GRACE
            if w.fault or wasteful or (f.hasty and f.branched):
                f.stopped = 1
                return 0, tries
            note_chance(w, f)
            if weights[born] > -math.inf:
                if particles > 1:
                    save(f, f.bank + (new + born) * f.size, f.n_regions)
                if f.mode == SURVEY:
                    place = (f.segment - ints(f.bounds)[f.subject]) * particles + born
                    ints(f.seeds)[place], ints(f.parents)[place] = f.seed, parent
                    f.branched |= born > 0 and f.digest != digest
                    digest = f.digest
                born, f.births = born + 1, f.births + 1
            if f.mode == SURVEY and living == 1 and tries == 1 and not (f.branched or f.drew):
                break  # another try would be this one over again
        return born, tries

    @inline
    def follow(w: World, senses: Senses, s: Native, mind: Native, f: Filter) -> float:
        """The log-likelihood of `f.subject`'s data."""
        first, end = ints(f.bounds)[f.subject], ints(f.bounds)[f.subject + 1]
        if f.particles > 1:
            save(f, f.bank, f.n_regions)
        term, living, old = 0.0, 1, 0
        floats(f.weights)[0] = 1.0
        for segment in range(first, end):
            f.segment, f.last, f.why = segment, segment == end - 1, FOUND
            living, tries = breed(w, senses, s, mind, f, old, living)
            if f.wary:
                notice_changes(f)
            if living == 0:
                ints(f.failed_why)[f.subject] = FOUND if f.stopped else f.why
                ints(f.failed_at)[f.subject] = w.cursor if f.mode == TAPE else segment
                return -math.inf
            old = f.particles - old
            weights = floats(f.weights + WORD * old)
            term += _sum_weights(weights, living, tries, f.particles) if f.particles > 1 else weights[0]
        if f.mode == SURVEY:
            _keep_lineage(f, first, end)
        return term

    def sift(w: World, senses: Senses, s: Native, mind: Native, f: Filter) -> None:
        """Work out each subject's term."""
        save(f, f.blank, f.n_apparatus)
        for subject in range(w.subjects):
            restore(f, f.blank, f.n_apparatus)
            w.subject, f.subject, f.stream = subject - 1, subject, words(f.keys)[subject]
            floats(f.terms)[subject] = follow(w, senses, s, mind, f)
            ints(f.lived)[subject] = w.lived
            if f.stopped:
                break
        notice_changes(f)

    return sift

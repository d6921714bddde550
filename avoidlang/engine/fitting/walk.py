"""One particle's way through one segment of the data, by the same `advance` and learner as a run."""

import math
from collections.abc import Callable

import numpy as np

from avoidlang.compiler.layout import IN_TURN, PROBABILITY
from avoidlang.engine import world
from avoidlang.engine.apparatus.attendance import compare_session, compare_trial
from avoidlang.engine.apparatus.step import call_advance
from avoidlang.engine.chance import mix
from avoidlang.engine.fitting import guide, records
from avoidlang.engine.fitting.records import (
    READ,
    SURVEY,
    TAPE,
    WRITE,
    Filter,
    Observed,
    finding_at,
    observed_at,
)
from avoidlang.engine.jit import Native, inline, kernel
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.loop import make_follow_up
from avoidlang.engine.native.intrinsics import floats, ints, lowest_bit, octets
from avoidlang.engine.world import Senses, World

TAPE_STEPS = 32  # in a segment of tape
_BLIND_ODDS = 0.15  # of each named response against `other`, in a survey
_TINY = 1e-30  # a product of chances this small goes into the logarithm, before it underflows
_FAILED = -math.inf


@inline
def _history(f: Filter) -> Native:
    return octets(f.responses + ints(f.response_bounds)[f.subject])


@inline
def _fail(f: Filter, why: int) -> float:
    """Of all the particles' reasons, the most particular is kept."""
    f.why, f.died_of = max(f.why, why), why
    return _FAILED


@kernel
def _objection(w: World, f: Filter, row: Observed, coming: Observed, done: bool) -> int:
    """Why the trial that is about to open cannot be run, or `FOUND`. It is the row's unless that is `done`."""
    if not done:
        if compare_trial(w, row) != 0:
            return records.NO_SUCH_TRIAL
        return records.WRONG_LEVEL if row.stage >= 0 and row.stage != w.stage else records.FOUND
    unseen = compare_session(w, w.session, row) != 0 and compare_session(w, w.session, coming) != 0
    if f.sums_absent and not (unseen and world.phase_at(w, w.phase).order != IN_TURN):
        return records.FOUND
    absent = finding_at(f, f.subject)
    absent.phase, absent.session = w.phase, w.session
    absent.trial, absent.phase_trial = w.trial + 1, w.phase_trial + 1
    return records.UNKNOWN_LEVEL if f.sums_absent else records.ABSENT_TRIAL


@inline
def _strayed(w: World, f: Filter, row: Observed, was_scored: bool, timed_out: bool) -> bool:
    """Whether the trial, after the step just taken, cannot be the row's."""
    if f.mode == READ:
        return False
    return not guide.agrees(w, f, row, was_scored, timed_out) or (w.in_trial != 0 and guide.doomed(w, f, row))


@kernel
def _fingerprint(w: World, f: Filter, senses: Senses) -> None:
    """Sum what the learner is told, to see whether all of a survey's particles lived alike."""
    named = w.response < w.n_responses
    if senses.changed or senses.delivered or senses.opening or named or w.retuned:
        mark = np.uint64(w.lived)
        told = (w.present, w.available, senses.delivered, senses.opening, w.response, senses.cut, w.stage)
        for part in told:
            mark = mix(mark ^ np.uint64(part))
        f.digest += int(np.int64(mark)) + int(1e6 * (senses.felt + senses.skipped))
        for drug in range(w.n_drugs):
            f.digest += int(1e9 * (world.drug_at(w, drug).level + world.drug_at(w, drug).unabsorbed))


def make_walk(learner: Learner) -> Callable[..., float]:
    choose, learn, probe, follow_up = learner.choose, learner.learn, learner.probe, make_follow_up(learner)

    @inline
    def narrow(w: World, senses: Senses, s: Native, mind: Native, f: Filter, mask: int) -> tuple[int, float]:
        """One response of the mask, and its weight."""
        rest, found, total = mask, 0.0, 0.0
        while rest:
            response = lowest_bit(rest)
            rest &= rest - 1
            if f.mode == SURVEY or f.mode == WRITE:
                found = _BLIND_ODDS if response < w.n_responses else 1.0
            elif not rest and mask == w.available and total < 0.5:
                # Asking would weigh every action again, and a large remainder loses no digits.
                found = 1.0 - total
            else:
                found = probe(mind, s, senses, PROBABILITY, response, 0, 0)
            floats(f.odds)[response] = found
            total += found
        if mask & (mask - 1):
            return guide.propose(w, f, mask)
        return lowest_bit(mask), found

    @inline
    def walk(w: World, senses: Senses, s: Native, mind: Native, f: Filter, stream: np.uint64) -> float:
        """The logarithm of the particle's weight.

        A row's segment runs from its trial's opening to that of the next row's, so that a particle that fails
        has cost only the one trial. A subject's first segment has an empty row, and runs from birth.
        """
        mode = f.mode
        row = observed_at(f, f.segment * (mode != TAPE))
        coming = observed_at(f, (f.segment + 1) * (mode != TAPE))
        logarithm, weight, passed, steps = 0.0, 1.0, 0, 0
        # The row's trial is open; the row has more to say of it; the row, or the stretch of tape, is complete.
        watching, guiding, done = False, False, mode != TAPE and row.phase < 0
        w.given_stage, senses.stream = coming.stage + 1, stream
        while not w.fault:
            eventful, scored, timed_out = True, w.outcome >= 0, True
            if w.subject < f.subject:
                pass  # `advance` gives birth to it
            elif w.doing == world.DEAD or (done and (f.last or mode == TAPE)):
                if not done and mode != TAPE:
                    return _fail(f, records.NO_SUCH_TRIAL)
                return logarithm + math.log(weight)
            elif w.held:  # a trial is about to open
                if done and compare_trial(w, coming) >= 0:
                    return logarithm + math.log(weight)
                why = _objection(w, f, row, coming, done)
                if why:
                    return _fail(f, why)
                watching, scored, w.trial_count = not done, False, 0
                w.given_type = row.trial_type + 1 if watching else 0
            else:  # a step, in which the data may bind the response
                allowed, bound = w.available, guiding
                if mode == READ:
                    allowed, bound = 1 << _history(f)[w.lived + passed], True
                elif mode == TAPE and not w.away:
                    allowed, bound, steps = w.allowed, True, steps + 1
                    done = steps == TAPE_STEPS
                elif guiding:
                    allowed = guide.agreeing(w, f, row, passed)
                    if not allowed:
                        return _fail(f, records.DISAGREES)
                if guiding and not f.chose and w.available != 1 << w.n_responses:
                    f.offered = 31 * f.offered + allowed
                f.chose |= allowed & (allowed - 1)
                if bound and w.available != 1 << w.n_responses:
                    response, factor = narrow(w, senses, s, mind, f, allowed)
                    allowed, weight = 1 << response, weight * factor
                    if not weight > _TINY:
                        if not (weight > 0 and (w.available >> response) & 1):
                            return _fail(f, records.NO_PROBABILITY)
                        logarithm, weight = logarithm + math.log(weight), 1.0
                w.response = response = choose(mind, s, senses, allowed)
                if mode == WRITE:
                    _history(f)[w.lived + passed] = response
                senses.cost, timed_out = s.cost[response], (f.timed_out >> response) & 1 != 0
                ints(w.tally)[response] += 1
                w.passed = passed = passed + 1
                eventful = passed == w.span or (w.listening >> response) & 1 != 0
            if eventful:
                call_advance(w.advance, (w,))
                passed = w.session_count = 0
                if mode == TAPE:
                    w.trial_count = 0
                elif watching:
                    f.sensed |= w.present if w.in_trial else 0
                    if _strayed(w, f, row, scored, timed_out):
                        return _fail(f, records.DISAGREES)
                    watching, done = w.in_trial != 0, w.in_trial == 0
                    guiding = watching and mode != READ and guide.has_more_to_say(w, f, row)
                if w.held:
                    continue
                if mode == SURVEY:
                    _fingerprint(w, f, senses)
            if w.lived or not eventful:
                if not abs(learn(mind, s, senses, w.response)) < math.inf or senses.crowded:
                    w.fault = world.CROWDED if senses.crowded else world.DIVERGED
            else:
                senses.stream = stream
            if eventful:
                follow_up(w, senses, s, mind, w.lived == 0)
                w.pending = 0
        return _FAILED

    return walk

"""`at most k in a row`, against enumeration and against a recursion over the trials that remain."""

import math
import random
from collections import Counter
from functools import cache
from itertools import groupby

import numpy as np
import pytest
from numba import njit
from scipy.special import chdtrc

from avoidlang.engine.apparatus.orders import count_orders, deal
from avoidlang.protocol.limits import ORDERED_TRIALS

UNTOUCHED = -7


@njit
def deal_from_python(table, stream, order):
    deal(table, stream, order)


def dealt(counts, longest, times):
    table, trials = count_orders(counts, longest), sum(counts)
    stream = np.array([2015, 2008, 1953, 1962], dtype=np.uint64)
    order = np.full(2 * trials + 8, UNTOUCHED)
    for _ in range(times):
        deal_from_python(table, stream, order)
        yield tuple(order[:trials].tolist())
    assert (order[2 * trials :] == UNTOUCHED).all()


def continuations(left, last, run, longest):
    for kind, count in enumerate(left):
        length = run + 1 if kind == last else 1
        if count and length <= longest:
            yield (*left[:kind], count - 1, *left[kind + 1 :]), kind, length, longest


def every_order(left, last, run, longest):
    if not any(left):
        return [()]
    return [
        (then[1], *rest) for then in continuations(left, last, run, longest) for rest in every_order(*then)
    ]


@cache
def number_of_orders(left, last, run, longest):
    return (
        sum(number_of_orders(*then) for then in continuations(left, last, run, longest)) if any(left) else 1
    )


def test_random_mixes_have_as_many_orders_as_the_recursion_finds():
    chance = random.Random(1)
    for _ in range(150):
        counts = (chance.randint(1, 9), *(chance.randint(0, 5) for _ in range(chance.randint(0, 3))))
        longest = chance.randint(1, 4)
        if expected := number_of_orders(counts, None, 0, longest):
            assert math.exp(count_orders(counts, longest)[-1]) == pytest.approx(expected, rel=1e-11)
        else:
            with pytest.raises(ValueError, match="no order"):
                count_orders(counts, longest)


@pytest.mark.parametrize(
    ("counts", "longest"),
    [((5, 5), 2), ((2, 7), 3), ((3, 3, 3), 1), ((4, 1, 2), 2), ((2, 2, 0, 1, 2), 1), ((3, 2, 1), 9)],
)
def test_every_valid_order_is_equally_likely(counts, longest):
    valid = every_order(counts, None, 0, longest)
    each = 60
    seen = Counter(dealt(counts, longest, each * len(valid)))
    assert set(seen) == set(valid)
    chi_squared = sum((times - each) ** 2 / each for times in seen.values())
    assert chdtrc(len(valid) - 1, chi_squared) > 0.001


def test_a_long_mix_opens_as_often_with_each_run_as_it_should():
    times = 4000
    seen = Counter(
        next((kind, len(list(run))) for kind, run in groupby(o)) for o in dealt((40, 70), 3, times)
    )
    chi_squared = 0
    for kind in (0, 1):
        for run in (1, 2, 3):
            left = (40 - run, 69) if kind == 0 else (39, 70 - run)
            share = number_of_orders(left, 1 - kind, 1, 3) / number_of_orders((40, 70), None, 0, 3)
            chi_squared += (seen[kind, run] - share * times) ** 2 / (share * times)
    assert chdtrc(5, chi_squared) > 0.001


@pytest.mark.parametrize(
    ("counts", "longest"),
    [
        ((100, 100), 3),
        ((10, 30), 3),
        ((10, 33), 3),
        ((60,) * 4, 1),
        ((60,) * 4, 3),
        ((30,) * 8, 1),
        ((500, 500), 2),
        ((1,) * 50, 1),
        ((4,), 4),
    ],
)
def test_large_and_tight_mixes_are_valid(counts, longest):
    for order in dealt(counts, longest, 20):
        assert Counter(order) == dict(enumerate(counts))
        assert max(len(list(run)) for _, run in groupby(order)) <= longest


def test_a_mix_past_the_limit_is_refused():
    with pytest.raises(ValueError, match=str(ORDERED_TRIALS)):
        count_orders((ORDERED_TRIALS, 1), ORDERED_TRIALS)

"""Calls in a loop keep nothing of the calls long before."""

import gc

import pytest

import avoidlang
from avoidlang.protocol.model import Protocol


def protocols_alive():
    gc.collect()
    return sum(type(thing) is Protocol for thing in gc.get_objects())


@pytest.mark.parametrize(
    "call",
    [
        lambda seed: avoidlang.load("starter", seed=seed),
        lambda seed: avoidlang.run("starter", subjects=1, seed=seed),
        lambda seed: avoidlang.sweep("starter", {"actor_rate": [0.1]}, subjects=2, seed=seed),
    ],
    ids=["load", "run", "sweep"],
)
def test_old_protocols_are_let_go(call):
    alive = []
    for seeds in (range(20), range(20, 30)):
        for seed in seeds:
            call(seed)
        alive.append(protocols_alive())
    assert alive[1] <= alive[0]

"""Running a library protocol with a scripted subject, and reading what happened to it."""

import math
from itertools import pairwise

import polars as pl
import pytest

import avoidlang
from avoidlang.frontend.files import find


def scripted(name, subjects=2, **respond):
    """`respond` maps each response to the condition under which it is made."""
    overrides = {"learner": "remove"} if "\nlearner:" in find(name).read_text(encoding="utf-8") else {}
    overrides["learner.model"] = "scripted"
    overrides |= {f"learner.respond.{response}": when for response, when in respond.items()}
    return avoidlang.run(name, subjects=subjects, set=overrides, jobs=1, record="events")


def values(table, *columns, **where):
    """The different values, or tuples of values, in the selected rows."""
    rows = table.filter(**where) if where else table
    assert rows.height, f"no rows have {where}"
    found = set(rows.select(columns).iter_rows())
    return found if len(columns) > 1 else {value for (value,) in found}


def times(result, event, name, **where):
    """When in their sessions the selected events happened."""
    return result.events.filter(event=event, name=name, **where)["time_s"].to_list()


def moments(result, event, name, **where):
    """The different times, from their trial's start, at which the selected events happened."""
    trial = ["subject", "phase", "session", "trial"]
    start = pl.col("time_s").filter(pl.col("event") == "trial").first().over(trial)
    events = result.events.drop_nulls("trial").with_columns(moment=pl.col("time_s") - start)
    return set(events.filter(event=event, name=name, **where)["moment"])


def gaps(sequence):
    return [later - earlier for earlier, later in pairwise(sequence)]


def first_subject(result, **where):
    return result.sessions.filter(**where)["subject"].min()


def rest_before(result, phase, **where):
    """The hours between the start of a phase and the end of the session before it."""
    edges = result.events.filter(
        pl.col("event").is_in(["session", "session_end"]), subject=first_subject(result, **where)
    )
    rests = edges.with_columns(rest=pl.col("elapsed_s").diff()).filter(phase=phase)
    return rests["rest"][0] / 3600


def about(expected, sample):
    """Within four standard errors of the sample's mean, which must be precise enough to mean something."""
    margin = 4 * sample.std() / math.sqrt(len(sample))
    assert margin < 0.2 * abs(expected)
    return pytest.approx(expected, abs=margin)


def fleshler_hoffman(mean):
    """Twelve intervals in whole seconds: the mean of each twelfth of an exponential distribution."""

    def tail(share):  # the integral of t over the longest `share` of the distribution
        return mean * share * (1 - math.log(share)) if share else 0

    return [max(1, math.floor(12 * (tail(n / 12) - tail((n - 1) / 12)) + 0.5)) for n in range(12, 0, -1)]


def sidman_interval(p, shock_shock, response_shock):
    """The mean steps between shocks, for a subject that presses in each step with probability p."""
    q = 1 - p
    pressed_in_time = 1 - q**shock_shock
    until_a_long_pause = (1 - q**response_shock) / (p * q**response_shock)
    return pressed_in_time / p + pressed_in_time * until_a_long_pause

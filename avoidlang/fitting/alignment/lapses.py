"""Sessions for which a rig seems to have logged none of a stimulus that chance delivers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from avoidlang.engine import events
from avoidlang.fitting.alignment.aligner import Aligned
from avoidlang.fitting.alignment.listing import Coverage, Session

_TOO_MANY = 10  # deliveries in a typical run, for none at all to be bad luck


def lacking(stimuli: frozenset[int], sessions: list[Session]) -> Iterator[tuple[int, list[int]]]:
    """Each named stimulus that some sessions have no delivery of, with those sessions."""
    delivered = [{event.code for event in own.events if event.kind == "delivery"} for own in sessions]
    for code in sorted(stimuli - {-1}):
        places = [place for place, codes in enumerate(delivered) if code not in codes]
        if places:
            yield code, places


def unlisting(code: int, sessions: list[Session], coverage: Coverage) -> tuple[list[Session], Coverage]:
    """The record as if it left these deliveries to the protocol."""
    recorded = coverage.recorded.copy()
    recorded[events.DELIVERY, code + 1] = False
    kept = []
    for session in sessions:
        others = [event for event in session.events if (event.kind, event.code) != ("delivery", code)]
        kept.append(session._replace(events=others or session.events))
    return kept, replace(coverage, recorded=recorded)


def first_lapse(free: Aligned, code: int, places: list[int], sessions: int) -> tuple[int, int] | None:
    """A session in which the same responses earn many deliveries when chance is free, and how many.

    If every session lacks them, they count together.
    """
    place_of = np.cumsum(free.tape["kind"] == events.SESSION) - 1
    given = place_of[(free.tape["kind"] == events.DELIVERY) & (free.tape["code"] == code)]
    if len(places) == sessions and len(given) >= _TOO_MANY:
        return 0, len(given)
    counts = ((place, int((given == place).sum())) for place in places)
    return next(((place, count) for place, count in counts if count >= _TOO_MANY), None)

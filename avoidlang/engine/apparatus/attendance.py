"""Leaving out the sessions and trials that a real subject never had."""

from avoidlang.engine.jit import inline, kernel
from avoidlang.engine.world import NEVER, Place, World, attended_at


@inline
def compare_session(w: World, session: int, place: Place) -> int:
    """Negative if that session of this phase comes before the place's, 0 if it is the place's, else positive."""
    if w.phase != place.phase:
        return w.phase - place.phase
    return session - place.session if place.session >= 0 else 0


@inline
def compare_trial(w: World, place: Place) -> int:
    """The same for the trial that is about to open."""
    order = compare_session(w, w.session, place)
    if order:
        return order
    if place.phase_trial >= 0:
        return w.phase_trial + 1 - place.phase_trial
    return w.trial + 1 - place.trial if place.trial >= 0 else 0


@kernel
def misses_session(w: World) -> bool:
    """Whether the session that is about to open is left out."""
    while compare_session(w, w.session + 1, attended_at(w, w.next_attended)) > 0:
        w.next_attended += 1
    place = attended_at(w, w.next_attended)
    # Trials that are numbered through the phase may have ended with the last session.
    while place.phase == w.phase and place.session < 0 and 0 <= place.phase_trial <= w.phase_trial:
        w.next_attended += 1
        place = attended_at(w, w.next_attended)
    return compare_session(w, w.session + 1, place) < 0


@kernel
def misses_trial(w: World) -> bool:
    while compare_trial(w, attended_at(w, w.next_attended)) > 0:
        w.next_attended += 1
    return compare_trial(w, attended_at(w, w.next_attended)) < 0


@inline
def misses_rest_of_session(w: World) -> bool:
    return compare_session(w, w.session, attended_at(w, w.next_attended)) < 0


@inline
def time_left(w: World) -> int:
    """The steps until the session is stopped."""
    if not w.attended or attended_at(w, w.next_attended).end < 0:
        return NEVER
    return attended_at(w, w.next_attended).end - w.now

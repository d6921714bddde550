"""The sliding windows behind `count(press, last 1 min)`."""

from avoidlang.engine.jit import Native, inline, kernel
from avoidlang.engine.native.intrinsics import WORD, floats, ints
from avoidlang.engine.world import SESSION_COLUMNS, World, lately_at

_SESSION_WIDTH = len(SESSION_COLUMNS)


@inline
def session_totals(w: World) -> Native:
    """The session's counts, apart from those still in the registers."""
    return ints(w.session_row + WORD * (_SESSION_WIDTH + w.n_outcomes))


@kernel
def slide_recents(w: World) -> None:
    """Drop what has grown too old, and take in what has been counted since the last call."""
    for number in range(w.n_recents):
        recent = lately_at(w, number)
        ring = ints(recent.ring)
        while recent.oldest < recent.newest:
            place = 2 * (recent.oldest % w.ring_size)
            if ring[place] > w.now - floats(w.numbers)[recent.size]:
                break
            recent.total, recent.oldest = recent.total - ring[place + 1], recent.oldest + 1
        fresh = session_totals(w)[recent.tally] + ints(w.registers)[recent.tally] - recent.seen
        if fresh:
            place = 2 * ((recent.newest - 1) % w.ring_size)
            if recent.oldest == recent.newest or ring[place] != w.now:
                place = 2 * (recent.newest % w.ring_size)
                ring[place], ring[place + 1], recent.newest = w.now, 0, recent.newest + 1
            ring[place + 1] += fresh
            recent.seen, recent.total = recent.seen + fresh, recent.total + fresh

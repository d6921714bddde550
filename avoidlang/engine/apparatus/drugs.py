"""Drug levels, and the gains that they put on the numbers."""

import math

from avoidlang.engine import events
from avoidlang.engine.events import note
from avoidlang.engine.jit import inline, kernel
from avoidlang.engine.native.intrinsics import floats
from avoidlang.engine.world import OVERDOSED, World, drug_at, gain_at

_LN2 = math.log(2.0)


@kernel
def take_doses(w: World) -> None:
    w.dosing = 0
    for number in range(w.n_drugs):
        drug = drug_at(w, number)
        if drug.dose > 0:
            note(w, events.BEHAVIOUR, events.DOSE, number, drug.dose)
            if floats(w.numbers)[drug.absorption] > 0:
                drug.unabsorbed += drug.dose
            else:
                drug.level += drug.dose
            drug.dose = 0.0
    metabolise(w, 0.0, False)


@kernel
def metabolise(w: World, seconds: float, session_ends: bool) -> None:
    """First-order absorption and elimination, solved exactly. `w.drugged` is set while levels are moving."""
    k = floats(w.numbers)
    w.drugged, w.regained = 0, 1
    for number in range(w.n_drugs):
        drug = drug_at(w, number)
        if session_ends and k[drug.half_life] < 0:
            drug.level = drug.unabsorbed = 0.0
        out = _LN2 / k[drug.half_life] if k[drug.half_life] > 0 else 0.0
        drug.level *= math.exp(-out * seconds)
        if drug.unabsorbed > 0:
            into = _LN2 / k[drug.absorption]
            apart = abs(into - out)
            # Written so that equal rates, and long times, lose no precision.
            spread = -math.expm1(-apart * seconds) / apart if apart > 0 else seconds
            drug.level += drug.unabsorbed * into * math.exp(-min(into, out) * seconds) * spread
            drug.unabsorbed *= math.exp(-into * seconds)
        if drug.unabsorbed > 0 or (drug.level > 0 and out > 0):
            w.drugged = 1
        ratio = k[drug.ed50] / drug.level
        drug.effect = k[drug.max_effect] / (1.0 + (ratio if k[drug.hill] == 1 else ratio ** k[drug.hill]))
        if (
            abs(drug.level - drug.noted) > 0.02 * drug.noted
            and max(drug.level, drug.noted) > 1e-6 * k[drug.ed50]
        ):
            drug.noted = drug.level
            note(w, events.BEHAVIOUR, events.LEVEL, number, drug.level)


@inline
def refresh_gains(w: World) -> None:
    """Before a step, and before whatever may deliver something between steps."""
    if w.regained:
        apply_gains(w)


@kernel
def apply_gains(w: World) -> None:
    k, plain = floats(w.numbers), floats(w.plain)
    w.regained, w.retuned = 0, 1
    for number in range(w.n_gains):
        k[gain_at(w, number).slot] = plain[gain_at(w, number).slot]
    for number in range(w.n_gains):
        gain = gain_at(w, number)
        k[gain.slot] *= 1.0 + gain.sign * drug_at(w, gain.drug).effect
    for number in range(w.n_gains):
        gain = gain_at(w, number)
        if k[gain.slot] < gain.low or k[gain.slot] > gain.high:
            w.fault, w.fault_at, w.fault_value = OVERDOSED, number, k[gain.slot]

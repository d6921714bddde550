"""The state of a running experiment, and how compiled code reaches its parts.

The world is one record. Its tables lie at addresses that it holds, so a call passes a single pointer.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from avoidlang.compiler import layout
from avoidlang.compiler.layout import record
from avoidlang.engine.jit import Native

NEVER = 1 << 60

# What the sequence of phases, sessions and trials is about to do.
DEAD, NEXT_PHASE, NEXT_SESSION, NEXT_ITEM, NEXT_TRIAL, IN_TRIAL, WAITING, REPLAYING, END_SESSION = range(9)
# Why a run stopped early.
FINE, FULL, STOPPED, LONG_TRIAL, LONG_LIFE, SPINNING, OUT_OF_RANGE, OVERDOSED, DIVERGED, CROWDED = range(10)

# The columns of a trial's row, which the tallies follow, and of a session's, which the outcomes and tallies follow.
TRIAL_COLUMNS = ("trial", "phase_trial", "trial_type", "outcome", "latency", "duration")
SESSION_COLUMNS = ("subject", "stage", "session", "trials", "duration", "scored", "latency")

WORLD = record(
    # The program: its tables, then its sizes and hooks.
    "states entries rules phases items parts drugs gains probes windows recents starts tally_of code advance "
    "n_phases n_stages n_drugs n_gains n_probes n_windows n_recents n_trial_types n_responses n_stimuli "
    "n_tallies n_outcomes n_records n_slots n_settings n_registers n_variables n_streams ring_size "
    "subject_code session_code trial_code script_code late_code horizon_slot pausing early_probes heeded "
    # The batch of subjects.
    "subjects keys ranks stream_keys all_numbers numbers_stride orders order_stride deal "
    "largest_values last_phase detail tape tape_bounds obey halt stop "
    # Working memory.
    "numbers plain variables registers streams machines order senses settings setting_places nowhere "
    # Output.
    "trial_rows trial_sheets trial_room trial_count session_rows session_sheets session_room session_count "
    "events event_room event_count fault fault_at "
    # The subject's place in the protocol. `now` is the session's clock; `lived` counts steps away too.
    "subject doing phase stage session sessions trial phase_trial item turn left dealt criterion "
    "lived now deadline wait_start session_start trial_start latency_start in_trial trial_type epoch session_epoch "
    "outcome latency session_row sheet loose instant n_machines context away omitted forbidden "
    "taping borrowed cursor tape_end taped taped_available "
    # A fit is `gated`: it is `held` before each trial, and may give the type and stage (plus 1) that came.
    "gated held given_type given_stage "
    # The step.
    "present counted available allowed listening span tally response passed lag state_clock passes "
    "delivering dosing drugged regained retuned pending cut delivered reward_at error_at noted_present noted_available",
    "step skipped felt standing carried_felt carried_shown fault_value",
)
MACHINE = record("running state clock due fresh listening schedule paused shown pauses")

# What a learner is told. After a step, `present` and `available` are those of the next one.
SENSES = np.dtype(
    [
        *record(
            "present place available delivered opening changed cut action crowded",
            "felt shown cost skipped",
        ).descr,
        ("stream", np.uint64),
    ],
    align=True,
)

EVENT = np.dtype(
    [(name, np.int32) for name in ("subject", "stage", "session", "trial", "step", "now", "kind", "away")]
    + [("code", np.int64), ("value", np.float64), ("elapsed", np.float64)],
    align=True,
)

WORLD_TYPE = numba.from_dtype(WORLD)
_BYTES = ir.IntType(8).as_pointer()


def _pointer(element: Any) -> Callable[[int], Native]:
    """Makes `f(address)`, a pointer to such elements."""
    pointer = types.CPointer(element)

    def typed(_: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(pointer))

        return pointer(types.int64), build

    return cast(Callable[[int], Native], intrinsic(typed))


def _field(builder: Any, holder: Any, offset: int) -> Any:
    at = builder.gep(builder.bitcast(holder, _BYTES), [ir.Constant(ir.IntType(64), offset)])
    return builder.load(builder.bitcast(at, ir.IntType(64).as_pointer()))


def row_of(table: str, dtype: np.dtype[Any]) -> Callable[[Native, int], Native]:
    """Makes `f(w, n)`, a reference to row n of the table whose address is in that field of the record."""
    row = numba.from_dtype(dtype)

    def typed(_: Any, w: Any, n: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            offset = builder.mul(args[1], ir.Constant(args[1].type, dtype.itemsize))
            return builder.inttoptr(
                builder.add(_field(builder, args[0], w.offset(table)), offset), context.get_value_type(row)
            )

        return row(w, types.int64), build

    return cast(Callable[[Native, int], Native], intrinsic(typed))


def caller(signature: Any) -> Callable[..., Any]:
    """Makes `f(address, (arguments))`, which calls what `jit.address` compiled."""
    bundle = types.Tuple(signature.args)

    def typed(_: Any, address: Any, arguments: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            values = [builder.extract_value(args[1], n) for n in range(len(signature.args))]
            kind = ir.FunctionType(context.get_value_type(signature.return_type), [v.type for v in values])
            return builder.call(builder.inttoptr(args[0], kind.as_pointer()), values)

        return signature.return_type(types.int64, bundle), build

    return cast(Callable[..., Any], intrinsic(typed))


floats = _pointer(types.float64)
ints = _pointer(types.int64)
shorts = _pointer(types.int32)
words = _pointer(types.uint64)
octets = _pointer(types.uint8)

state_at = row_of("states", layout.STATE)
entry_at = row_of("entries", layout.ENTRY)
rule_at = row_of("rules", layout.RULE)
phase_at = row_of("phases", layout.PHASE)
item_at = row_of("items", layout.ITEM)
part_at = row_of("parts", layout.PART)
drug_at = row_of("drugs", layout.DRUG)
gain_at = row_of("gains", layout.GAIN)
probe_at = row_of("probes", layout.PROBE)
window_at = row_of("windows", layout.WINDOW)
lately_at = row_of("recents", layout.LATELY)
machine_at = row_of("machines", MACHINE)
senses_at = row_of("senses", SENSES)
event_at = row_of("events", EVENT)
taped_at = row_of("tape", EVENT)


def _lowest_bit(_: Any, mask: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), build


lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))


def _rarely(_: Any, condition: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        bit = args[0].type
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
        return builder.call(expect, [args[0], bit(0)])

    return types.boolean(types.boolean), build


rarely = cast(Callable[[Any], bool], intrinsic(_rarely))

"""Running a protocol from Python."""

import os
from typing import Literal

from avoidlang.analysis.arguments import require_count
from avoidlang.engine import events
from avoidlang.engine.simulation import Simulation
from avoidlang.loading.protocols import Overrides, load
from avoidlang.results.result import Result
from avoidlang.results.tables import simulate
from avoidlang.syntax.diagnostics import mistake


def run(
    protocol: str | os.PathLike[str],
    *,
    subjects: int | None = None,
    seed: int | None = None,
    set: Overrides | None = None,
    jobs: int | None = None,
    record: Literal["events"] | None = None,
) -> Result:
    """Run a protocol file, or a library protocol by name. Nothing is written. Bad input raises `InputError`."""
    if record not in (None, "events"):
        raise mistake(f"`{record}` cannot be recorded", None, "Use record='events'.")
    require_count("jobs", jobs)
    loaded = load(protocol, subjects=subjects, seed=seed, set=set)
    result = simulate(Simulation(loaded, detail=events.BEHAVIOUR if record else events.NOTHING), jobs)
    result.tables  # noqa: B018  (run now, so that a fault is raised here)
    return result

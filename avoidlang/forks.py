"""A forked process has none of its parent's threads. If polars had started its own, it waits for them for ever."""

import os
import sys
import threading
from functools import cache

from avoidlang.syntax.diagnostics import mistake

_IMPORTED_IN = os.getpid()
# For a query that takes a millisecond if it ends at all.
_PATIENCE_SECONDS = 2


def require_working_polars() -> None:
    if _is_forked() and "polars" in sys.modules and _hangs(os.getpid()):
        raise mistake(
            "this process was forked after polars had been used, so polars would hang in it",
            None,
            'Start processes with `multiprocessing.get_context("spawn")`, or use threads. '
            "One run already uses every core.",
        )


def _is_forked() -> bool:
    processes = sys.modules.get("multiprocessing")
    in_pool = (
        processes and processes.parent_process() and processes.get_start_method(allow_none=True) == "fork"
    )
    return bool(in_pool) or os.getpid() != _IMPORTED_IN


@cache
def _hangs(process: int) -> bool:
    """Tried once in each process. Only trying tells, as the parent may have used polars without avoidlang."""
    import polars as pl

    query = threading.Thread(target=lambda: pl.DataFrame({"a": [1, 2], "b": [3, 4]})[[1, 0]], daemon=True)
    query.start()
    query.join(_PATIENCE_SECONDS)
    return query.is_alive()

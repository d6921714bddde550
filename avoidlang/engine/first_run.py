"""The first run after installing compiles on two cores: a second process puts the apparatus in the cache.

Nothing depends on that process. Whatever it has not stored is compiled here as usual.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from avoidlang.engine.native import cache

# Not `multiprocessing`, which would run the user's script again. -P keeps the current folder off the import path.
_ARGUMENTS = ("-P", "-c", "from avoidlang.engine.apparatus.step import advance_address; advance_address()")
_PATIENCE_SECONDS = 60
_LOCK = threading.Lock()
_tried = threading.Event()


def compile_apparatus_during(work: Callable[[], None]) -> None:
    """Does nothing, not even the work, unless the cache is new. Other threads wait here until both are done."""
    with _LOCK:
        if _tried.is_set():
            return
        _tried.set()
        process = _start()
        if process is None:
            return
        try:
            work()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_PATIENCE_SECONDS)
        finally:
            process.kill()
            process.wait()


def _start() -> subprocess.Popen[bytes] | None:
    # Where Python is embedded, `sys.executable` may be the program that holds it.
    if cores() == 1 or not Path(sys.executable or "").name.lower().startswith("python"):
        return None
    folders = [folder for folder in map(str, sys.path) if Path(folder).is_absolute()]
    try:
        # This fails if the cache is not new or cannot be written, and succeeds in only one of many processes.
        cache.cache_folder().mkdir(mode=0o700, parents=True)
        return subprocess.Popen(
            [sys.executable, *_ARGUMENTS],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            # Out of the reach of Ctrl-C, or a thread that is waiting for it would start on the apparatus afresh.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        return None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

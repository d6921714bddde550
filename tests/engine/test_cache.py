"""The cache of machine code may be missing, damaged or unwritable, and nothing changes but the wait."""

import shutil
import subprocess
import sys
import threading

import pytest

from avoidlang.engine import first_run, jit
from avoidlang.engine.apparatus.step import advance_address
from avoidlang.engine.native import cache


def triple(number):
    return 3 * number


def call(key):
    """Compile or load `triple` as a new process would; also say whether it had to be compiled."""
    compiled = []
    cache.on_slow_compile[:] = [lambda: compiled.append(True)]
    try:
        return jit.entry(triple, key)(14), bool(compiled)
    finally:
        cache.on_slow_compile.clear()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


def test_code_is_compiled_once(folder):
    assert [call("once"), call("once"), call("another")] == [(42, True), (42, False), (42, True)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-900] + b"\xff" * 8 + data[-892:],
    ],
)
def test_a_damaged_file_is_replaced(folder, damage):
    call("damaged")
    (stored,) = folder.iterdir()
    stored.write_bytes(damage(stored.read_bytes()))
    assert [call("damaged"), call("damaged")] == [(42, True), (42, False)]


def test_one_function_is_never_taken_for_another(folder):
    jit.entry(lambda number: number + 1, "other")(14)
    (other,) = folder.iterdir()
    call("mine")
    (mine,) = set(folder.iterdir()) - {other}
    mine.write_bytes(other.read_bytes())
    assert call("mine") == (42, True)


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    folder.write_text("a file is in the way")
    assert [call("unwritable"), call("unwritable")] == [(42, True), (42, True)]


def test_a_kernel_can_be_called_from_python_once_it_is_compiled(folder):
    tripled = jit.kernel(lambda number: 3 * number)
    assert jit.entry(lambda number: tripled(number), "calls")(14) == tripled(14) == 42


SCALE = """
import sys
from avoidlang.engine import jit

def scale(factor):
    scaled = jit.kernel(lambda number: factor * number)
    return jit.entry(lambda number: scaled(number), f"scale by {factor}")(7)

print(*(scale(int(factor)) for factor in sys.argv[1:]))
"""


def test_kernels_of_one_name_from_different_runs_are_kept_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("AVOIDLANG_CACHE", str(tmp_path))

    def run(*factors):
        return subprocess.check_output([sys.executable, "-c", SCALE, *factors], text=True).split()

    assert [run("2"), run("3"), run("2", "3")] == [["14"], ["21"], ["14", "21"]]


@pytest.fixture
def second_process(folder, monkeypatch):
    """Makes this a first run on two cores, and lists the processes that it starts."""
    started, start = [], subprocess.Popen

    def record(*arguments, **named):
        started.append(start(*arguments, **named))
        return started[-1]

    monkeypatch.setattr(first_run, "_tried", threading.Event())
    monkeypatch.setattr(first_run, "cores", lambda: 2)
    monkeypatch.setattr(subprocess, "Popen", record)
    return started


def test_a_second_process_stores_the_apparatus(second_process, tmp_path, monkeypatch):
    monkeypatch.setenv("AVOIDLANG_CACHE", str(tmp_path / "stored"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numba.py").write_text("raise SystemExit('imported from the folder of a protocol')")
    monkeypatch.setattr(first_run, "_PATIENCE_SECONDS", 600)
    worked = []
    first_run.compile_apparatus_during(lambda: worked.append(True))
    assert worked and second_process[0].returncode == 0

    (stored,) = (tmp_path / "stored").iterdir()
    monkeypatch.setattr(cache, "cache_folder", lambda: stored)
    monkeypatch.setattr(cache, "on_slow_compile", [lambda: pytest.fail("it was compiled again")])
    monkeypatch.setattr(jit, "_CFUNCS", {})
    assert advance_address()


def test_ctrl_c_ends_the_second_process(second_process, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(first_run, "_ARGUMENTS", ("-c", "import time; time.sleep(30)"))
    with pytest.raises(KeyboardInterrupt):
        first_run.compile_apparatus_during(interrupt)
    assert second_process[0].returncode not in (None, 0)


@pytest.mark.parametrize("reason", ["old cache", "unwritable cache", "one core", "embedded", "no python"])
def test_no_second_process_is_started_where_it_cannot_help(reason, second_process, folder, monkeypatch):
    match reason:
        case "old cache":
            folder.mkdir()
        case "unwritable cache":
            folder.write_text("a file is in the way")
            monkeypatch.setattr(cache, "cache_folder", lambda: folder / "inside")
        case "one core":
            monkeypatch.setattr(first_run, "cores", lambda: 1)
        case "embedded":
            monkeypatch.setattr(sys, "executable", str(shutil.copy(sys.executable, folder.with_name("host"))))
        case "no python":
            monkeypatch.setattr(sys, "executable", str(folder / "python"))
    first_run.compile_apparatus_during(lambda: pytest.fail("there is nothing to wait for"))
    assert not second_process

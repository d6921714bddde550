"""The cache of machine code may be missing, damaged or unwritable, and nothing changes but the wait."""

import pytest

from avoidlang.engine import jit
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

"""Whatever happens to a command's process, it ends with a plain message."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from avoidlang.shipped import LIBRARY

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these make Linux's devices and names")
NOT_UTF8 = os.fsdecode(b"caf\xe9")
# Each way of printing: typer's help, `print`, rich, and bytes.
PRINTERS = [["--help"], ["check", "starter", "--json"], ["list"], ["bundle", "starter"]]


@pytest.fixture(autouse=True)
def buffered(monkeypatch):
    """As users have it: an error then comes only with a flush."""
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def command(*arguments, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-m", "avoidlang", *arguments], text=True, check=False, **streams)


@pytest.mark.parametrize("arguments", PRINTERS, ids=" ".join)
def test_a_full_disk_is_named(arguments):
    with Path("/dev/full").open("w") as full:
        done = command(*arguments, stdout=full)
    assert done.returncode == 2
    assert (
        done.stderr == "error: cannot write the output: No space left on device\n  Send it somewhere else.\n"
    )


@pytest.mark.parametrize("arguments", PRINTERS, ids=" ".join)
def test_a_closed_pipe_is_not_taken_for_a_failed_claim(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        done = command(*arguments, stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "Stopped, since nothing is reading the output.\n")


def test_messages_that_cannot_be_written_change_nothing_else():
    with Path("/dev/full").open("w") as full:
        done = command("check", "missing", stderr=full)
    assert (done.returncode, done.stdout) == (2, "missing: 1 mistake.\n")


def test_piped_output_is_utf8_whatever_the_systems_code_page(tmp_path):
    (tmp_path / "p.yaml").write_text("extends: starter\nstep: 5 µg █\n", "utf-8")
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "5 µg █" in command("check", tmp_path / "p.yaml", env=plain, encoding="utf-8").stderr
    assert "█" in command("explain", "starter", env=plain, encoding="utf-8").stdout


INTERRUPTED = """
import runpy, signal, sys, time

def press():
    signal.raise_signal(signal.SIGINT)

def disguised():
    try:
        press()
    except KeyboardInterrupt:
        raise ImportError("the extension could not be loaded")

class dropped:
    def __del__(self):
        press()

def on_import(event, arguments):
    if event == "import" and arguments[0] == "{module}":
        {how}()
        time.sleep(5)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(on_import)
sys.argv[1:] = ["check", "starter"]
runpy.run_module("avoidlang", run_name="__main__")
"""


@pytest.mark.parametrize(("module", "how"), [("typer", "press"), ("lark", "disguised"), ("yaml", "dropped")])
def test_ctrl_c_during_an_import_stops_quietly(module, how):
    script = INTERRUPTED.format(module=module, how=how)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "Stopped.\n")


def test_every_command_takes_a_name_that_is_not_utf8(cli):
    file, folder = f"{NOT_UTF8}/{NOT_UTF8}.yaml", f"{NOT_UTF8}/out"
    assert "Made caf�/caf�.yaml" in cli("new", file)
    assert cli("check", file) == "caf�/caf�.yaml: no mistakes.\n"
    assert cli("diff", file, "starter") == "They mean the same.\n"
    assert "1 passed" in cli("test", NOT_UTF8)
    assert "trial 1" in cli("trace", file, "--trial", "1")
    for name in ("bundle", "explain"):
        assert "Wrote" in cli(name, file, "--out", f"{file}.{name}")
    assert "Results are in caf�/out" in cli("run", file, "--subjects", "2", "--out", folder)
    assert "report.html" in cli("report", folder)
    assert "Results are in" in cli("sweep", file, "--vary", "actor_rate=0.1,0.2", "--subjects", "2")
    assert "Results are in" in cli("power", file, "--sizes", "4", "--experiments", "5")


def test_patterns_are_expanded_where_the_shell_does_not(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("avoidlang.cli.app._SHELL_EXPANDS", False)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("old [1]").mkdir()
    for name in ("b.yaml", "a.yaml", "old [1]/c.yaml"):
        Path(name).write_bytes(next(LIBRARY.rglob("starter.yaml")).read_bytes())
    assert cli("check", "*.yaml") == "a.yaml: no mistakes.\nb.yaml: no mistakes.\n"
    assert cli("diff", "old [1]/?.yaml", "~/a.yaml") == "They mean the same.\n"
    assert "`*.yml` is neither" in cli("check", "*.yml", status=2)


@pytest.mark.parametrize("name", ["con", "NUL.yaml", "com1", "aux.old", "a:b", "why?"])
def test_a_new_protocol_has_a_name_that_windows_allows(name, cli):
    assert "on Windows" in cli("new", name, status=2)
    assert not list(Path().iterdir())
    assert "Made control.yaml" in cli("new", "control")

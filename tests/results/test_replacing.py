"""Results are replaced whole or not at all, whatever fails and whenever."""

import errno
import itertools
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import polars as pl
import pytest
from results.folders import RUN, contents

import avoidlang
from avoidlang.cli import one_run
from avoidlang.results.folder import new_folder
from avoidlang.syntax.diagnostics import InputError

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or permissions")
AGAIN = [*RUN, "--seed", 1, "--overwrite"]
OLD, NEW = ["a.csv", "b.csv", "figures/c.svg"], ["a.csv", "d.csv", "figures/e.svg"]
# Writes results that are just the word given, and is killed before its Nth rename, or waits if N is 0.
WRITER = """
import os, sys
from functools import partial
from pathlib import Path
from avoidlang.results.folder import new_folder
rename, left = os.rename, int(sys.argv[1])
def counted(source, target):
    global left
    if (left := left - (source != target)) == 0:
        os._exit(9)
    rename(source, target)
with new_folder(Path("out"), "", True) as folder:
    (folder.draft / "figures").mkdir()
    (folder.draft / "run.json").write_text('{"protocol": "new"}')
    for name in sys.argv[2:]:
        (folder.draft / name).write_text("new")
    if not left:
        print(flush=True)
        input()
    else:
        os.rename = counted
"""


def write(word, names, out="out"):
    with new_folder(Path(out), "", True) as folder:
        (folder.draft / "figures").mkdir()
        (folder.draft / "run.json").write_text(f'{{"protocol": "{word}"}}')
        for name in names:
            (folder.draft / name).write_text(word)
    return contents(out)


def hold_open(monkeypatch, name, since=lambda: True):
    """As Excel does on Windows: the file can be read, but not renamed, replaced or deleted."""

    def guarded(real, *paths, **options):
        if since() and any(Path(path) == Path(name) for path in paths):
            error = PermissionError(errno.EACCES, "The process cannot access the file", str(paths[0]))
            error.winerror = 32
            raise error
        return real(*paths, **options)

    for call in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, call, partial(guarded, getattr(os, call)))


@pytest.mark.parametrize("command", [AGAIN, ["report", "out"]])
def test_a_file_that_is_open_is_named_and_nothing_changes(cli, monkeypatch, command):
    cli(*RUN, "--report")
    before = contents("out")
    hold_open(monkeypatch, "out/report.html")
    assert "Close `report.html`" in cli(*command, status=2)
    assert contents("out") == before


def test_a_file_opened_in_the_last_moment_leaves_both_results_whole(cli, monkeypatch):
    cli(*RUN)
    before = contents("out")
    hold_open(monkeypatch, "out/trials.csv", since=lambda: not Path("out/run.json").exists())
    printed = cli(*AGAIN, status=2)
    assert "Close `trials.csv`" in printed
    assert "new-001" in printed
    assert {name: data for name, data in contents("out").items() if "new-001" not in name} == before
    assert len(avoidlang.open_result("out/new-001").trials)


def test_a_failure_at_any_move_leaves_the_old_results(tmp_path, monkeypatch):
    rename = os.rename
    for failing in itertools.count():
        out, calls = tmp_path / str(failing), itertools.count()
        before = write("old", OLD, out)

        def flaky(source, target, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.EIO, "Input/output error")
            rename(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "rename", flaky)
            try:
                write("new", NEW, out)
                break
            except InputError:
                shutil.rmtree(out / "new-001", ignore_errors=True)
        assert contents(out) == before
    assert failing > 2 * len(OLD)


@pytest.mark.usefixtures("cli")
def test_a_kill_at_any_move_leaves_the_old_results_or_the_new():
    whole, outcomes = [write("old", OLD, "old"), write("new", NEW, "new")], []
    for move in itertools.count(1):
        shutil.rmtree("out", ignore_errors=True)
        write("old", OLD)
        if not subprocess.run([sys.executable, "-c", WRITER, str(move), *NEW], check=False).returncode:
            break
        with pytest.raises(InputError, match="holds earlier results"), new_folder(Path("out"), ""):
            pass
        outcomes.append(whole.index(contents("out")))
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


@posix
@pytest.mark.usefixtures("cli")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_runs_folder_is_cleared_and_a_living_ones_is_not(name):
    command, pipes = (
        [sys.executable, "-c", WRITER, "0"],
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    with (
        subprocess.Popen(command, **pipes) as killed,
        subprocess.Popen([*command, "a.csv"], **pipes) as living,
    ):
        killed.stdout.readline(), living.stdout.readline()
        killed.send_signal(getattr(signal, name))
        killed.wait()
        assert len(list(Path("out").glob(".incomplete-*"))) == 2
        write("old", OLD)
        assert len(list(Path("out").glob(".incomplete-*"))) == 1
        living.communicate(b"\n")
    assert Path("out/a.csv").read_text() == "new"
    assert not list(Path("out").glob(".incomplete-*"))


@pytest.mark.usefixtures("cli")
def test_a_run_in_the_same_process_is_not_cleared():
    with new_folder(None, "first") as first, new_folder(None, "second"):
        assert first.draft.exists()


def test_a_folder_with_no_lock_is_cleared_after_a_week(cli):
    for name, days in (("00000001", 1), ("00000008", 8)):
        (folder := Path(f"results/.incomplete-{name}")).mkdir(parents=True)
        (folder / "trials.csv").touch()
        for path in (folder / "trials.csv", folder):
            os.utime(path, (then := time.time() - days * 86400, then))
    cli(*RUN[:-2])
    assert [path.name for path in Path("results").glob(".*")] == [".incomplete-00000001"]


def test_a_name_that_differs_in_case_is_the_same_file_where_the_disk_says_so(tmp_path, monkeypatch):
    def as_on_a_mac(real):
        def call(path, *rest, **options):
            if isinstance(path, str | Path) and Path(path).parent == tmp_path:
                known = {name.casefold(): name for name in os.listdir(tmp_path)}  # noqa: PTH208
                path = tmp_path / known.get(Path(path).name.casefold(), Path(path).name)
            return real(path, *rest, **options)

        return call

    for module, call in ((os, "stat"), (os, "lstat"), (os, "rename"), (Path, "open")):
        monkeypatch.setattr(module, call, as_on_a_mac(getattr(module, call)))
    write("old", ["Fear.svg"], tmp_path)
    assert write("new", ["fear.svg"], tmp_path).keys() == {"run.json", "fear.svg"}
    (tmp_path / "Claims.csv").write_text("mine")
    with pytest.raises(InputError, match="no record of writing"):
        write("newer", ["claims.csv"], tmp_path)


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        (errno.ENOSPC, "Free some space"),
        (errno.EACCES, "no permission"),
        (errno.EROFS, "disk is read-only"),
        (errno.ENAMETOOLONG, "shorter name"),
    ],
)
def test_each_failure_has_its_own_remedy(cli, monkeypatch, code, remedy):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(one_run, "write_run", fail)
    printed = cli(*RUN, status=2)
    assert remedy in printed
    assert ("Free some space" in printed) == (code == errno.ENOSPC)
    assert not list(Path().iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_known_when_polars_meets_it(cli, monkeypatch):
    sink = pl.LazyFrame.sink_parquet
    monkeypatch.setattr(pl.LazyFrame, "sink_parquet", lambda frame, _: sink(frame, "/dev/full"))
    assert "Free some space" in cli(*RUN, "--format", "parquet", status=2)


def test_one_file_is_replaced_whole_or_not_at_all(cli, monkeypatch):
    Path("mine.yaml").write_text("mine")
    hold_open(monkeypatch, Path("mine.yaml").resolve())
    cli("bundle", "starter", "--out", "mine.yaml", "--overwrite", status=2)
    assert contents(".") == {"mine.yaml": b"mine"}


@posix
def test_a_report_is_made_in_no_folder_that_is_its_owners_alone(cli, monkeypatch):
    """On Windows a file keeps the permissions of the folder that it was made in."""
    cli(*RUN)
    mkdir, modes = os.mkdir, []
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: modes.append(mode) or mkdir(path, mode))
    cli("report", "out")
    assert set(modes) == {0o777}
    assert stat.S_IMODE(Path("out/report.html").stat().st_mode) == stat.S_IMODE(
        Path("out/trials.csv").stat().st_mode
    )

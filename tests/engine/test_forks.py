"""In a pool of forked processes a run works, or says what to do. It never hangs."""

import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, avoidlang, polars as pl

def trials(seed):
    try:
        return avoidlang.run("starter", subjects=2, seed=seed).trials.height
    except avoidlang.InputError as error:
        return error

{before}
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map_async(trials, range(3)).get(60))
"""


def in_a_pool(before):
    command = [sys.executable, "-c", SCRIPT.format(before=before)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere processes are not forked")


@pytest.mark.parametrize("before", ["trials(0)", "pl.DataFrame({'a': [1, 2]}).group_by('a').len()"])
def test_a_fork_in_which_polars_would_hang_gets_the_remedy(before):
    assert in_a_pool(before).count('multiprocessing.get_context("spawn")') == 3


def test_a_fork_before_polars_is_used_works():
    assert in_a_pool("avoidlang.run").split() == ["120"] * 3


@pytest.mark.parametrize(
    "call", ["fit('starter', 'out/trials.csv', free='actor_rate')", "open_result('out')"]
)
def test_reading_tables_in_such_a_fork_gets_it_too(call, cli):
    cli("run", "starter", "--subjects", "2", "--out", "out", "--no-report")
    assert "spawn" in in_a_pool(f"trials(0); avoidlang.run = lambda *_, **__: avoidlang.{call}")

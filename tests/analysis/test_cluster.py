"""Dask clusters on this computer."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from analysis.scoring import normal
from learners.plugin_example import PROTOCOL, SOURCE
from polars.testing import assert_frame_equal

import avoidlang
from avoidlang.analysis import workers
from avoidlang.protocol import learners
from avoidlang.syntax.diagnostics import InputError

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
ROOT = Path(avoidlang.__file__).parents[1]


def test_a_cluster_gives_the_threads_tables_though_a_worker_is_killed(tmp_path):
    sweep = {"vary": {"actor_rate": "0.02 to 0.2 in 6", "shock_cost": "1 to 8 in 5"}, "subjects": 20}
    power = {"sizes": [4, 8], "experiments": 50}
    threads = avoidlang.sweep("shuttle_box", **sweep), avoidlang.power(normal(tmp_path), **power)
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        address, (victim, pid) = cluster.scheduler_address, client.run(os.getpid).popitem()
        in_hand = []

        def kill(done, _):
            if done == 1:
                in_hand.extend(client.processing()[victim])
                psutil.Process(pid).kill()

        swept = avoidlang.sweep("shuttle_box", **sweep, cluster=address, progress=kill)
        assert in_hand
        assert pid not in client.run(os.getpid).values()
        assert_frame_equal(swept.means, threads[0].means, check_exact=True)
        assert_frame_equal(swept.claims, threads[0].claims, check_exact=True)
        powered = avoidlang.power(normal(tmp_path), **power, cluster=address)
        assert_frame_equal(powered.power, threads[1].power, check_exact=True)

        with pytest.raises(InputError, match="can be drawn as"):
            avoidlang.power("shuttle_box", set={"learner.actor_rate": "normal(0.5, 9)"}, cluster=address)


@pytest.fixture
def late_worker(tmp_path, monkeypatch):
    """Takes a folder for a worker to import from, and gives the address of a scheduler with no workers.

    That worker is started when the first piece of work is waiting for it.
    """
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with distributed.LocalCluster(n_workers=0, **local) as cluster, ExitStack() as started:
        submit, folders = distributed.Client.submit, []

        def submit_and_join(*arguments, **named):
            if folders:
                command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
                command += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--nthreads", "1"]
                paths = os.pathsep.join([str(folders.pop()), str(ROOT)])
                worker = subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": paths})
                started.callback(worker.wait)
                started.callback(worker.terminate)
            return submit(*arguments, **named)

        monkeypatch.setattr(distributed.Client, "submit", submit_and_join)
        yield lambda folder: folders.append(folder) or cluster.scheduler_address


@pytest.mark.parametrize(
    ("file", "addition"), [("engine/chance.py", "EDITED = True"), ("__init__.py", "raise ImportError")]
)
def test_a_late_worker_with_another_avoidlang_is_refused(file, addition, late_worker, tmp_path):
    for folder in ("avoidlang", "grammar"):
        shutil.copytree(ROOT / folder, tmp_path / "other" / folder)
    with (tmp_path / "other" / "avoidlang" / file).open("a") as edited:
        print(addition, file=edited)
    with pytest.raises(InputError, match=r"the worker at `tcp://127.0.0.1:\d+` has another avoidlang"):
        workers.map_on_workers(abs, [-1], cluster=late_worker(tmp_path / "other"))


def install_learner(folder, source):
    (record := folder / "averager-1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: averager\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[avoidlang.learners]\naverager = shared_averager:AVERAGER\n")
    (folder / "shared_averager.py").write_text(source, "utf-8")
    return folder


@pytest.mark.parametrize("same", [True, False])
def test_a_late_worker_must_have_the_same_learner(same, late_worker, tmp_path, monkeypatch):
    monkeypatch.setattr(learners, "_MODELS", dict(learners.known_models()))
    monkeypatch.syspath_prepend(install_learner(tmp_path / "here", SOURCE))
    there = install_learner(tmp_path / "there", SOURCE if same else SOURCE.replace("* error", "* error / 2"))
    (protocol := tmp_path / "fed.yaml").write_text(PROTOCOL, "utf-8")
    sweep = {"vary": {"learning_rate": [0.2, 0.5]}, "measures": ["learned"]}
    if same:
        means = avoidlang.sweep(protocol, **sweep).means
        assert_frame_equal(avoidlang.sweep(protocol, **sweep, cluster=late_worker(there)).means, means)
    else:
        with pytest.raises(InputError, match="has other code for the learner `averager`"):
            avoidlang.sweep(protocol, **sweep, cluster=late_worker(there))

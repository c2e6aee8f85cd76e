import multiprocessing
import os
import runpy
import shutil
import signal
import subprocess
import sys
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import distributed
import numpy as np
import pandas as pd
import passgraph
import pytest


def test_the_table_is_that_of_the_command(pipeline, tmp_path):
    with pytest.warns(passgraph.PassgraphWarning, match="2 of 6 runs failed"):
        vary = {"gain": np.array([0.5, 2, 13]), "mode": ["Calm"]}
        table = passgraph.sweep(pipeline, vary=vary, seeds=2, ticks=4, measure=["top", "top / gain"])
    assert table["top"].tolist()[:4] == [2, 6, 8, 12]
    flags = ["--vary=gain=0.5,2,13", "--vary=mode=Calm", "--seeds=2", "--ticks=4", "--measure", "top", "top / gain"]
    command = subprocess.run(
        [sys.executable, "-m", "passgraph", "sweep", pipeline, *flags, "--out", tmp_path / "t.csv"]
    )
    assert command.returncode == 1
    pd.testing.assert_frame_equal(table, pd.read_csv(tmp_path / "t.csv"))


def test_mistakes_are_raised_before_anything_runs(pipeline):
    mistakes = {
        "did you mean `gain`": {"vary": {"gian": [1]}},
        "a sequence of values": {"vary": {"mode": "Calm"}},
        "no values": {"vary": {"gain": []}},
        "no effect without": {"batch": 3},
    }
    for message, arguments in mistakes.items():
        with pytest.raises(passgraph.InputError, match=message):
            passgraph.sweep(pipeline, ticks=1, measure="top", **arguments)


def test_threads_and_processes_give_the_local_table():
    arguments = {"vary": {"T": [2, 3], "size": [8, 12]}, "seeds": 3, "ticks": 9, "measure": "m", "average_from": 5}
    local = passgraph.sweep("ising", **arguments)
    assert local["m"].nunique() > 6
    for executor in [ThreadPoolExecutor(2), ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))]:
        with executor:
            pd.testing.assert_frame_equal(passgraph.sweep("ising", **arguments, executor=executor), local)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_of_a_process_that_has_used_the_gpu_still_sweeps(pipeline):
    arguments = {"vary": {"gain": [1, 2, 3]}, "ticks": 2, "measure": "top"}
    local = passgraph.sweep(pipeline, **arguments)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as forks:
        pd.testing.assert_frame_equal(passgraph.sweep(pipeline, **arguments, executor=forks), local)
        with pytest.raises(passgraph.GpuError, match="no adapter matches"):
            passgraph.sweep(pipeline, **arguments, executor=forks, adapter="abacus")
        with pytest.raises(passgraph.GpuError, match="spawn"):
            forks.submit(passgraph.Simulation, pipeline).result()


class Saboteur(Executor):
    """Deletes the pipeline's folder before any work is sent, and kills a worker once some batches have come back."""

    def __init__(self, executor, folder, victim):
        self.executor = executor
        self.folder = folder
        self.victim = victim
        self.futures = []
        self.unfinished_at_the_kill = None

    def submit(self, *arguments):
        shutil.rmtree(self.folder, ignore_errors=True)
        future = self.executor.submit(*arguments)
        self.futures.append(future)
        future.add_done_callback(self.kill_midway)
        return future

    def kill_midway(self, _):
        done = sum(future.done() for future in self.futures)
        if done >= 4 and self.unfinished_at_the_kill is None:
            self.unfinished_at_the_kill = len(self.futures) - done
            os.kill(self.victim, signal.SIGKILL)


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_table(pipeline, tmp_path):
    arguments = {"vary": {"gain": [0.25, 1, 3], "n": [2, 5]}, "seeds": 8, "ticks": 500, "measure": ["top"]}
    local = passgraph.sweep(pipeline, **arguments)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        with distributed.Client(cluster) as client:
            workers = list(client.run(os.getpid).values())
            saboteur = Saboteur(client.get_executor(), pipeline.parent, workers[0])
            table = passgraph.sweep(pipeline, **arguments, executor=saboteur, batch=2)
            survivors = list(client.run(os.getpid).values())
    assert saboteur.unfinished_at_the_kill > 0 and workers[0] not in survivors and not pipeline.exists()
    pd.testing.assert_frame_equal(table, local, check_exact=True)


def test_the_ising_example_agrees_with_onsager_away_from_the_critical_point(tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/ising.py"))
    table = example["measure"](size=24, ticks=60)
    cold = table[table["T"] < 2.05]
    away = table[(table["T"] - 2.3).abs() > 0.25]
    np.testing.assert_allclose(cold["abs(m)"], example["exact_magnetisation"](cold["T"].to_numpy()), atol=0.03)
    np.testing.assert_allclose(away["energy"], example["exact_energy"](away["T"].to_numpy()), atol=0.06)
    example["plot"](table, 24, tmp_path / "ising.png")
    assert (tmp_path / "ising.png").read_bytes().startswith(b"\x89PNG")

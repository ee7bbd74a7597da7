"""Real processes: workers that die, commands that are killed, and a Dask cluster on loopback."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import outside_agents
import psutil
import pytest
from outside_agents import Coin, Unlucky, wait_for

import regretgym
from regretgym.core.binding import call
from regretgym.core.compiled import allocating_kernel, compiled
from regretgym.envs.finite.river_swim import RiverSwim

RIVER = "RiverSwim-v0"
compare = partial(regretgym.compare, episodes=5, progress=False)


@pytest.fixture(scope="module")
def unbroken():
    return compare(Coin, RIVER, seeds=6, workers=0).regret["Coin"]


def loopback_cluster(workers, **scheduler):
    from distributed import LocalCluster

    pages = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_kwargs=scheduler,
        **pages,
    )


def waiting(folder):
    return [int(path.stem) for path in folder.glob("*.pid")]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_take_a_notebooks_code_and_outlive_a_seed_that_kills_one(unbroken, monkeypatch):
    class OwnRiver(RiverSwim):
        pass

    class InANotebook(Coin):
        def act(self, observation):
            assert os.environ["OPENBLAS_NUM_THREADS"] == os.environ["OMP_NUM_THREADS"] == "1"
            return super().act(observation)

    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    regretgym.register("OwnRiver-v0", OwnRiver)
    try:
        with pytest.warns(match="seed 3. Its worker died: SIGKILL"):
            study = compare([InANotebook, Unlucky], "OwnRiver-v0", seeds=6, workers=2)
    finally:
        del gym.registry["OwnRiver-v0"]
    assert np.array_equal(study.regret["InANotebook"], unbroken)
    assert list(study.failures["Unlucky"]) == [1, 2, 3]
    assert np.array_equal(study.regret["Unlucky"][[0, 4, 5]], unbroken[[0, 4, 5]])


def test_workers_compile_a_notebooks_kernels():
    @allocating_kernel
    def ones():
        return np.ones(3).sum()

    @compiled
    class Counter(NamedTuple):
        start: float

        def total(self):
            return self.start + ones()

    def agent(env, seed):
        return Coin(env, seed, chance=call(Counter.total, Counter(-2.0)))

    expected = regretgym.run(Coin, RIVER, 5, agent_kwargs={"chance": 1.0}).regret
    assert np.array_equal(compare(agent, RIVER, seeds=1, workers=1).regret["agent"][0], expected)


def test_a_class_run_in_this_process_still_follows_its_notebook():
    notebook = {"__name__": "__main__", "Coin": Coin, "ACTION": 0}
    exec("class Mine(Coin):\n    def act(self, observation): return ACTION", notebook)
    compare(notebook["Mine"], RIVER, seeds=1, workers=0)
    notebook["ACTION"] = 1
    assert notebook["Mine"](None, 0).act(None) == 1


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_command_leaves_no_worker_and_resumes(blow, unbroken, tmp_path):
    agent, out = f"{outside_agents.__file__}:Gated", tmp_path / "out"
    command = [sys.executable, "-m", "regretgym", "compare", RIVER, agent, "--episodes", "5"]
    command += ["--seeds", "6", "--set", f"Gated.folder={tmp_path}", "--workers", "1", "--out", out]
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=interruptible) as process:
        try:
            [worker] = wait_for(lambda: waiting(tmp_path))
            wait_for(lambda: len(list(out.glob("runs/*/*.npz"))) == 3)
            process.send_signal(blow)
            assert process.wait(60) != 0
            wait_for(lambda: has_ended(worker))
        finally:
            (tmp_path / "open").touch()
    assert list(regretgym.load(out).failures["Gated"]) == [3, 4, 5]
    settings = {"Gated": {"folder": str(tmp_path)}}
    study = compare(agent, RIVER, seeds=6, agent_kwargs=settings, out=out, workers=0)
    assert np.array_equal(study.regret["Gated"], unbroken)
    assert (tmp_path / "started").read_text().split() == list("0123345")


def test_a_cluster_that_loses_a_worker_gives_the_local_numbers(unbroken, tmp_path):
    code = tmp_path / "code"
    code.mkdir()
    shutil.copy(outside_agents.__file__, code / "only_here.py")
    (code / "agent.py").write_text("from only_here import Gated")

    class Remover(threading.Thread):
        """Once both workers are busy, takes away the files and one of the workers."""

        def run(self):
            try:
                wait_for(lambda: len(waiting(tmp_path)) == 2)
                shutil.rmtree(code)
                self.killed = waiting(tmp_path)[0]
                os.kill(self.killed, signal.SIGKILL)
            finally:
                Path(tmp_path, "open").touch()

    with loopback_cluster(2) as cluster:
        (remover := Remover()).start()
        study = compare(
            f"{code / 'agent.py'}:Gated",
            RIVER,
            seeds=6,
            agent_kwargs={"Gated": {"folder": str(tmp_path)}},
            scheduler=cluster.scheduler_address,
        )
        remover.join()
    assert remover.killed and len((tmp_path / "started").read_text().split()) > 6
    assert np.array_equal(study.regret["Gated"], unbroken)


def test_on_a_cluster_only_the_seed_that_kills_workers_is_blamed(unbroken):
    with (
        loopback_cluster(1, allowed_failures=0) as cluster,
        cluster.get_client() as client,
        pytest.warns(match="seed 3. Its worker died"),
    ):
        study = compare(Unlucky, RIVER, seeds=[3, 4, 5], scheduler=client)
    assert np.array_equal(study.regret["Unlucky"][1:], unbroken[4:])

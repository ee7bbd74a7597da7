"""A results folder loses nothing, reuses what still holds, and never what does not."""

import importlib
import json
import sys
import threading
import types
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from outside_agents import Coin, Gated, wait_for

import regretgym
from regretgym.experiments import outputs
from regretgym.experiments.fingerprint import Fingerprint

RIVER = "RiverSwim-v0"
compare = partial(regretgym.compare, env=RIVER, episodes=4, seeds=2, workers=0, progress=False)
AGENT_FILE = """
from helper import ACTION

class Mine:
    def __init__(self, env, seed): print("built")
    def act(self, observation): return ACTION
    def observe(self, *step): pass
"""
CELL = """
import numpy as np
RATE = 0.5
def helper(x): return x * RATE
class Base:
    def act(self, o): return helper(1)
class Mine(Base):
    size = 3
    def __init__(self, env, seed, step=0.1): super().__init__(); self.names = {"a", "b"}
    @staticmethod
    def observe(*step): return np.zeros(1)
"""


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr(outputs, "image", lambda ax, suffix: b"")


def write_agent(folder, action):
    folder.mkdir(exist_ok=True)
    (folder / "agent.py").write_text(AGENT_FILE, encoding="utf-8-sig", newline="\r\n")
    (folder / "helper.py").write_text(f"ACTION = {action}")
    return f"{folder / 'agent.py'}:Mine"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_more_seeds_and_agents_reuse_the_folder_and_fewer_lose_nothing(tmp_path, capsys):
    mine, out = write_agent(tmp_path / "code", 1), tmp_path / "out"
    compare([mine], out=out)
    more = compare([mine, Coin], seeds=3, out=out)
    fewer = compare([mine], seeds=1, out=out)
    assert capsys.readouterr().out.count("built") == 3
    assert fewer.regret["Mine"].shape == (1, 4)
    assert np.array_equal(regretgym.load(out).regret["Coin"], more.regret["Coin"])
    assert (out / "summary.csv").read_text() == more.table("csv")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"episodes": 5}, "episodes = 4, not 5"),
        ({"env": "DeepSea-v0"}, "env = regretgym/RiverSwim-v0"),
        ({"env_kwargs": {"horizon": 3}}, "env_kwargs"),
        ({"agent_kwargs": {"Coin": {"chance": 1}}}, r"other settings \(the defaults\)"),
        ({"sweep": {"horizon": [3]}}, "env_sweep"),
        ({"tune": True}, "other tuning"),
    ],
)
def test_changed_settings_are_refused_and_change_no_file(change, message, tmp_path):
    compare(Coin, out=tmp_path)
    before = files(tmp_path)
    with pytest.raises(FileExistsError, match=message):
        compare(Coin, out=tmp_path, **change)
    assert files(tmp_path) == before


def test_a_change_in_a_file_that_the_agent_imports_is_never_reused(tmp_path):
    code, out = tmp_path / "code", tmp_path / "out"
    left = compare(write_agent(code, 0), out=out).regret["Mine"]
    with pytest.raises(FileExistsError, match=r"other code.*--replace"):
        compare(write_agent(code, 1), out=out)
    right = compare(write_agent(code, 1), out=out, replace=True).regret["Mine"]
    assert right.sum() < left.sum()
    assert np.array_equal(regretgym.load(out).regret["Mine"], right)


def test_a_module_that_the_agents_file_puts_on_the_path_counts_too(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    library, agent = tmp_path / "library", tmp_path / "agent.py"
    write_agent(library, 0)
    agent.write_text(f"import sys; sys.path.append({str(library)!r})\n{AGENT_FILE}")
    compare(f"{agent}:Mine", out=tmp_path / "out")
    write_agent(library, 1)
    with pytest.raises(FileExistsError, match="other code"):
        compare(f"{agent}:Mine", out=tmp_path / "out")
    del sys.modules["helper"]


def test_runs_of_a_class_that_is_older_than_its_file_do_not_pass_for_the_files(
    tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    (path := tmp_path / "edited.py").write_text(AGENT_FILE.replace("from helper", "# "))
    edited = importlib.import_module("edited")
    edited.ACTION = 0
    path.write_text(path.read_text().replace("return ACTION", "return 1"))
    compare(edited.Mine, out=tmp_path / "out")
    with pytest.raises(FileExistsError, match="other code"):
        compare(importlib.reload(edited).Mine, out=tmp_path / "out")
    del sys.modules["edited"]


def test_two_versions_of_an_agent_keep_their_own_modules(tmp_path):
    study = compare({"v0": write_agent(tmp_path / "a", 0), "v1": write_agent(tmp_path / "b", 1)})
    expected = compare(Coin, sweep={"Coin.chance": [0, 1]})
    assert study.table()["mean"].tolist() == expected.table()["mean"].tolist()
    assert "helper" not in sys.modules


def test_a_module_that_two_agents_share_runs_once(tmp_path, capsys):
    first = write_agent(tmp_path, "1; print('imported')")
    (tmp_path / "other.py").write_text(AGENT_FILE)
    compare({"a": first, "b": f"{tmp_path / 'other.py'}:Mine"})
    assert capsys.readouterr().out.count("imported") == 1


def test_an_agent_that_never_finished_a_run_may_be_mended_in_place(tmp_path):
    with pytest.warns(match="action must be"):
        compare([write_agent(tmp_path / "code", 5), Coin], out=tmp_path / "out")
    assert not compare([write_agent(tmp_path / "code", 1), Coin], out=tmp_path / "out").failures


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.5", "0.6"), ("x *", "x +"), ("(1)\nclass", "(2)\nclass"), ("= 3", "= 4"), ("0.1", "0.2")],
)
def test_a_notebooks_class_is_known_by_its_code(old, new):
    def digest(text, cell):
        notebook = types.ModuleType("__main__")
        exec(compile(text, cell, "exec"), vars(notebook))
        return Fingerprint(notebook.Mine).digest

    assert digest(CELL, "<cell 1>") == digest(f"# a comment\n\n{CELL}", "<cell 2>")
    assert digest(CELL, "<cell 1>") != digest(CELL.replace(old, new), "<cell 1>")


def test_a_tuned_study_resumes_with_no_new_run(tmp_path):
    first = compare(Coin, tune=True, tune_seeds=1, out=tmp_path)
    before = files(tmp_path)
    compare(Coin, tune=True, tune_seeds=1, out=tmp_path)
    assert files(tmp_path) == before
    assert regretgym.load(tmp_path).tuning().equals(first.tuning())


def test_no_table_of_a_replaced_agent_stays_behind(tmp_path):
    compare(Coin, tune=True, tune_seeds=1, figure={"measure": "final"}, out=tmp_path)
    study = compare(Coin, replace=True, out=tmp_path)
    assert (tmp_path / "measure.csv").read_text() == study.measure("total", "csv")
    assert "Coin" not in (tmp_path / "tuning.csv").read_text()


def test_a_damaged_run_is_reported_and_then_run_again(tmp_path):
    expected = compare(Coin, out=tmp_path).regret["Coin"]
    [path] = tmp_path.glob("runs/*/1.npz")
    for damage in (path.read_bytes()[:200], b"", b"text"):
        path.write_bytes(damage)
        assert regretgym.load(tmp_path).failures["Coin"][1].cause == "Its file is damaged"
    assert np.array_equal(compare(Coin, out=tmp_path).regret["Coin"], expected)


def test_opening_a_folder_unpickles_nothing_and_checks_its_format(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    compare(Coin, out=tmp_path / "out")
    [path] = tmp_path.glob("out/runs/*/0.npz")
    np.savez(path, regret=np.array([Trap()]))
    assert list(regretgym.load(tmp_path / "out").failures["Coin"]) == [0]
    assert not (tmp_path / "sprung").exists()
    manifest = tmp_path / "out/study.json"
    content = json.loads(manifest.read_text())
    assert content["versions"][0]["numpy"] == np.__version__
    manifest.write_text(json.dumps(content | {"format": 99}))
    with pytest.raises(ValueError, match="has format 99"):
        regretgym.load(tmp_path / "out")


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(FileExistsError, match="already holds other files"):
        compare(Coin, out=tmp_path)
    assert files(tmp_path) == {tmp_path / "summary.csv": b"mine"}
    with pytest.raises(FileNotFoundError, match=r"no study\.json"):
        regretgym.load(tmp_path)


def test_a_second_command_waits_for_the_first_and_reuses_its_runs(tmp_path, capsys):
    gated = {"seeds": 4, "agent_kwargs": {"Gated": {"folder": str(tmp_path)}}}
    commands = [
        threading.Thread(target=partial(compare, agents, out=tmp_path / "out", **gated))
        for agents in ([Gated], [Gated, Coin])
    ]
    try:
        commands[0].start()
        wait_for(lambda: list(tmp_path.glob("*.pid")))
        commands[1].start()
        wait_for(lambda: "Waiting for another command" in capsys.readouterr().err)
    finally:
        (tmp_path / "open").touch()
    for command in commands:
        command.join()
    assert (tmp_path / "started").read_text().split() == ["0", "1", "2", "3"]
    assert regretgym.load(tmp_path / "out").table().seeds.tolist() == [4, 4]


def own_loop(env, seed, episodes):
    agent = Coin(env, seed)
    for episode in range(episodes):
        env.reset(seed=None if episode else seed)
        while not env.step(agent.act(None))[2]:
            pass
    return env


def test_a_loop_of_the_users_own_joins_a_study(tmp_path):
    compare(Coin, env="DeepSea-v0", out=tmp_path)
    for seed in (1, 0):
        study = regretgym.load(tmp_path)
        study.add("mine", gym.Wrapper(own_loop(study.make_env(seed), seed, 6)), seed)
    assert np.array_equal(study.regret["mine"], study.regret["Coin"])
    assert "mine" in (tmp_path / "summary.csv").read_text()


def test_a_loop_that_is_not_comparable_is_refused():
    study = compare(Coin, env="DeepSea-v0")
    recorded = regretgym.RecordRegret
    study.add("mine", own_loop(study.make_env(0), 0, 4), 0)
    for label, env, episodes, message in [
        ("mine", study.make_env(0), 4, "already has seed 0"),
        ("Coin", study.make_env(0), 4, "another agent"),
        ("x", study.make_env(0), 3, "has 3 episodes"),
        ("x", study.make_env(0, size=4), 4, "had size=4"),
        ("x", recorded(gym.make("regretgym/DeepSea-v0")), 4, r"instance=0.*make_env\(0\)"),
        ("x", recorded(gym.make(f"regretgym/{RIVER}")), 4, "was on regretgym/RiverSwim"),
        ("x", gym.make("regretgym/DeepSea-v0"), 4, "wrapped in RecordRegret"),
    ]:
        with pytest.raises((ValueError, TypeError, FileExistsError), match=message):
            study.add(label, own_loop(env, 0, episodes), 0)

"""The suite: its definition, its scores, what it skips, and its report."""

import hashlib
import json
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from outside_agents import Coin, Unlucky

import regretgym
from regretgym.experiments import env_ids, plan, suite
from regretgym.experiments.experiment_file import read_toml

LABEL = "=<script>alert(1)</script>/../$x_"
SMALL = """
version = 7
baselines = ["optimal"]
seeds = { quick = 3, full = 4 }
[[tasks]]
name = "river"
probes = "deep exploration"
why = "Upstream."
env = "RiverSwim-v0"
episodes = { quick = 10, full = 20 }
[[tasks]]
name = "oil"
probes = "generalisation"
why = "Continuous."
env = "Oil-v0"
episodes = { quick = 10, full = 20 }
"""


class Tabular(Coin):
    def __init__(self, env, seed):
        super().__init__(env, seed, chance=0.9)
        self.sizes = env.observation_space.nvec


@pytest.fixture
def score(tmp_path, monkeypatch):
    (tmp_path / "suite.toml").write_text(SMALL)
    monkeypatch.setattr(suite, "DEFINITION", tmp_path / "suite.toml")
    return lambda agents, **more: suite.run_suite(
        agents, tmp_path / "out", workers=0, progress=False, **more
    )


def test_the_shipped_tasks_change_only_with_the_version():
    definition = read_toml(suite.DEFINITION)
    for task in definition["tasks"]:
        del task["why"]
    digest = hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()[:12]
    assert (definition["version"], digest) == (1, "c6af34bc692f")


def test_the_shipped_tasks_cover_every_family_and_a_companion_takes_each():
    definition, families = read_toml(suite.DEFINITION), set()
    for task in definition["tasks"]:
        env = env_ids.make_env(task["env"], **task.get("settings", {}))
        families.add(type(env.unwrapped.model).__module__.split(".")[2])
        able = regretgym.registry.agents_for(regretgym.problem(env).traits)
        assert "random" in able and set(able) & set(plan.labelled(definition["baselines"]))
    assert families == {"finite", "low_rank", "metric", "lqr", "mountain_car"}
    assert len({task["probes"] for task in definition["tasks"]}) == 6


def test_scores_run_from_uniform_play_to_no_regret_and_unfit_tasks_are_skipped(score, tmp_path):
    scores = score({LABEL: Tabular, "random": "random", "table": "opt-ql"})
    frame = scores.to_frame().set_index(["agent", "task"])
    assert frame.score["random"].tolist() == [0, 0]
    assert frame.score["optimal"].tolist() == pytest.approx([1, 1])
    mine, uniform = (
        np.mean([regretgym.run(agent, "RiverSwim", 10, seed).regret.sum() for seed in range(3)])
        for agent in (Tabular, "random")
    )
    assert frame.score[LABEL, "river"] == scores.mean(LABEL).score
    assert scores.mean(LABEL).score == pytest.approx(1 - mine / uniform)
    assert frame.status[LABEL, "oil"] == frame.status["table", "oil"] == "skipped"
    assert "nvec" in frame.reason[LABEL, "oil"] and "finitely many" in frame.reason["table", "oil"]

    out, tags, texts = tmp_path / "out", [], []
    page = HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page.handle_data = texts.append
    page.feed((out / "report.html").read_text("utf-8"))
    links = [each[key] for _, each in tags for key in ("src", "href") if key in each]
    assert len(links) == 4 and all(link.startswith(("#", "data:")) for link in links)
    assert LABEL in texts and "script" not in dict(tags) and "optimal *" in texts
    assert pd.read_csv(out / "scores.csv").agent[0] == f"'{LABEL}"
    assert not [path for path in tmp_path.rglob("*") if "script" in path.name]


def test_a_later_agent_joins_the_report_and_a_failed_seed_leaves_no_score(score):
    score(Tabular, baselines=False)
    scores = score(Unlucky, baselines=False)
    assert list(scores.by_agent) == ["Tabular", "Unlucky"]
    assert str(scores.by_agent["Unlucky"]["river"]) == str(scores.mean("Unlucky")) == "failed"
    assert "out of cheese" in scores.table()
    with pytest.raises(FileExistsError, match="holds the quick size"):
        score(Tabular, size="full")


def test_an_agent_that_takes_no_task_is_an_error(score):
    with pytest.raises(ValueError, match=r"runs on none.*ZeroDivisionError"):
        score(lambda env, seed: 1 / 0)

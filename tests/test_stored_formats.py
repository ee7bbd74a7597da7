"""Files that a release wrote open in every later one. Never regenerate `stored/`: migrate."""

import json
from pathlib import Path
from pkgutil import resolve_name

import gymnasium as gym
import numpy as np
import pytest

import regretgym
from regretgym import registry

STORED = Path(__file__).parent / "stored" / "v1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("file", EXPECTED["agents"])
def test_a_saved_agent_acts_as_it_did_and_learns_on(file):
    saved = EXPECTED["agents"][file]
    env = gym.make(saved["env"], **saved["arguments"])
    agent = resolve_name(registry.AGENTS[saved["agent"]].path).load(STORED / file, env)
    actions, _ = agent.predict(np.array(saved["observations"]))
    np.testing.assert_allclose(actions, saved["actions"], rtol=1e-6, atol=1e-9)
    assert agent.learn(10).num_timesteps == saved["steps"] + 10


def test_a_results_folder_opens_whole():
    study = regretgym.load(STORED / "study")
    for name in ("regret", "realized_regret", "returns"):
        found = {label: rows.tolist() for label, rows in getattr(study, name).items()}
        assert found == EXPECTED["study"][name]
    assert study.tuning()["chosen"].sum() == 2

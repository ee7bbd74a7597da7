"""LQR's oracle at 100 states, and Thompson sampling beside its transcription in plain NumPy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

import regretgym
from regretgym.agents import LQRTS
from tests.literal.lqr import thompson_sampling

from .timing import Row, duration, seconds, speedup

_EPISODES = 1_000


def _build_and_solve(**arguments: Any) -> None:
    regretgym.oracle(gym.make("regretgym/LQR-v0", **arguments))


def measure() -> Iterator[Row]:
    """An episode of `laplacian`, then constant and time-varying oracles."""
    env: Any = gym.make("regretgym/LQR-v0")
    ours = seconds(lambda: LQRTS(env, seed=0).learn(episodes=_EPISODES))
    literal = seconds(partial(thompson_sampling, env.model, _EPISODES, seed=0), 1)
    what = "an episode of lqr-ts on laplacian, against plain NumPy"
    yield speedup(what, ours / _EPISODES, literal / _EPISODES, at_least=50)

    large: dict[str, Any] = {"system": "random", "state_dim": 100, "horizon": 1_000}
    what = "build and solve LQR-v0, 100 states, 50 actions, H=1,000"
    yield duration(what, seconds(partial(_build_and_solve, **large), 1), 10)
    large["R"] = np.linspace(1, 2, 1_000)[:, None, None] * np.eye(50)
    what = "the same with a cost for each step, so that P never settles"
    yield duration(what, seconds(partial(_build_and_solve, **large), 1), 10)

"""AdOpt-QL on Oil: beside its plain Python transcription, and for a million episodes."""

import math
import random
import subprocess
import sys
from collections.abc import Iterator

import gymnasium as gym

from regretgym.agents import AdOptQL
from tests.literal import q_learning as literal

from .timing import Row, duration, once, seconds, slowdown, speedup

EPISODES = 20_000
# The learner's memory only grows, so the process is largest at the end.
_MILLION = """
import time, psutil
started = time.perf_counter()
import gymnasium as gym, regretgym
from regretgym.agents import AdOptQL
env = gym.make("regretgym/Oil-v0")
AdOptQL(env, seed=0, episodes=10**6).learn(episodes=10**6)
print(time.perf_counter() - started, psutil.Process().memory_info().rss)
"""


def _compiled(name: str, episodes: int) -> None:
    AdOptQL(gym.make(f"regretgym/{name}-v0"), seed=0).learn(episodes=episodes)


def _transcribed() -> None:
    """The same work, with the environment as a bare function."""
    well = 0.7 + math.pi / 60

    def transition(state: tuple[float], action: tuple[float]) -> tuple[float, tuple[float]]:
        return max(0.0, math.exp(-abs(action[0] - well)) - abs(state[0] - action[0])), action

    def bonus(step: int, t: int) -> float:
        return AdOptQL.scale * (1 + (4 if step < 4 else 3) / t) / math.sqrt(t)

    random.seed(0)
    agent = literal.AdOptQL(5, 2, bonus, lambda step: 5 - step)
    for _ in range(EPISODES):
        agent.play_episode((0.0,), transition)


def measure() -> Iterator[Row]:
    """The time of an episode, and the time and memory of many."""
    ours = seconds(lambda: _compiled("Oil", EPISODES))
    what = "adopt-ql, an episode of Oil, against its transcription"
    yield speedup(what, ours / EPISODES, once(_transcribed) / EPISODES, at_least=100)

    taken, size = map(float, subprocess.check_output([sys.executable, "-c", _MILLION]).split())
    yield duration("adopt-ql, a million episodes of Oil in a new process", taken, 10)
    yield Row("adopt-ql, the memory of that process", size / 1e6, " MB", at_most=200)

    usual, tenfold = (seconds(lambda n=n: _compiled("SmoothMDP", n), 1) for n in (10**5, 10**6))
    yield slowdown("adopt-ql on SmoothMDP, ten times the episodes", tenfold, usual, at_most=15)

"""What regret costs on MountainCar."""

from collections.abc import Iterator

import gymnasium as gym

import regretgym
from regretgym.agents import Random

from .timing import Row, seconds

EPISODES = 500


def measure() -> Iterator[Row]:
    """The time that RecordRegret adds to an episode."""
    plain = Random(gym.make("regretgym/MountainCar-v0"), seed=0)
    recorded = Random(regretgym.RecordRegret(gym.make("regretgym/MountainCar-v0")), seed=0)
    added = seconds(lambda: recorded.learn(episodes=EPISODES))
    added -= seconds(lambda: plain.learn(episodes=EPISODES))
    yield Row("MountainCar: the regret of an episode", 1e3 * added / EPISODES, "ms", at_most=2)

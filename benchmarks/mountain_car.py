"""What regret costs on MountainCar."""

from collections.abc import Iterator

import gymnasium as gym

import regretgym
from regretgym.agents import Random

from .timing import Row, duration, seconds

EPISODES = 500


def measure() -> Iterator[Row]:
    """The time that RecordRegret adds to an episode."""
    plain = Random(gym.make("regretgym/MountainCar-v0"), seed=0)
    recorded = Random(regretgym.RecordRegret(gym.make("regretgym/MountainCar-v0")), seed=0)
    added = seconds(lambda: recorded.learn(episodes=EPISODES))
    added -= seconds(lambda: plain.learn(episodes=EPISODES))
    yield duration("The regret of an episode", added / EPISODES, 0.002)

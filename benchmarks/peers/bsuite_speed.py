"""Seconds a step of bsuite's DeepSea of size 10, which restarts by itself."""

import time

from bsuite.environments.deep_sea import DeepSea

EPISODES = 2000


def seconds() -> float:
    env = DeepSea(10, mapping_seed=0)
    started = time.perf_counter()
    for step in range(11 * EPISODES):
        env.step(step % 2)
    return (time.perf_counter() - started) / (10 * EPISODES)


print(min(seconds() for _ in range(3)))

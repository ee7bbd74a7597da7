"""Agents as users write them, with no base class."""

import os
import signal
import time
from pathlib import Path

import numpy as np


class Coin:
    """Plays action 1 with a fixed chance. On RiverSwim, more is better."""

    grid = {"chance": (0.5, 0.9, 1.0)}  # noqa: RUF012

    def __init__(self, env, seed, chance=0.5):
        self.rng, self.chance, self.seed = np.random.default_rng(seed), chance, seed
        self.steps = self.ends = 0

    def act(self, observation):
        return int(self.rng.random() < self.chance)

    def observe(self, observation, action, reward, next_observation, terminated):
        self.steps += 1
        self.ends += terminated


class Unlucky(Coin):
    """Fails in another way on each of the seeds 1, 2 and 3."""

    def act(self, observation):
        if self.seed == 1:
            raise RuntimeError("out of cheese")
        if self.seed == 2:
            return float("nan")
        if self.seed == 3:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act(observation)


class Gated(Coin):
    """From seed 3 on, leaves its process id in the folder and waits for a file named `open`."""

    def __init__(self, env, seed, folder):
        super().__init__(env, seed)
        with Path(folder, "started").open("a") as log:
            log.write(f"{seed}\n")
        if seed >= 3:
            Path(folder, f"{os.getpid()}.pid").touch()
            while not Path(folder, "open").exists():
                time.sleep(0.02)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return found

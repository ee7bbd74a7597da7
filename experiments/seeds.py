"""What follows from a run's seed, and which seeds tuning keeps to itself."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core import checks

FIRST_TUNING_SEED = 2**31
LARGEST_SEED = 2**32 - 1  # NumPy's global generator takes none larger
_MOST_SEEDS = 20_000  # the bootstrap keeps 16 kB for each
# Children of the seed's SeedSequence. Our agents draw from child 1.
_INSTANCE, _FOREIGN_NOISE, _SAMPLED_ACTIONS = 2, 3, 4


def evaluation_seeds(seeds: Any) -> list[int]:
    """Seeds from 0 for a count, or the seeds of a list."""
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        return list(range(checks.integer("seeds", seeds, 1, _MOST_SEEDS)))
    listed = [checks.integer("a seed", each, 0, FIRST_TUNING_SEED - 1) for each in seeds]
    checks.integer("The number of seeds", len(listed), 1, _MOST_SEEDS)
    if len(set(listed)) < len(listed):
        raise ValueError(f"seeds must be a count, or list distinct seeds, not {listed}")
    return listed


def instance(seed: int) -> int:
    """The problem that a seed faces. Its top bit is the seed's, so tuning meets other problems."""
    return _child(seed, _INSTANCE) >> 1 | seed & FIRST_TUNING_SEED


def foreign_noise(seed: int) -> int:
    """The seed of another package's environment, which would otherwise share an agent's draws."""
    return _child(seed, _FOREIGN_NOISE)


def sampled_actions(seed: int) -> int:
    """The seed of `action_space.sample`, apart from an agent's draws for the same reason."""
    return _child(seed, _SAMPLED_ACTIONS)


def _child(seed: int, number: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=(number,)).generate_state(1)[0])

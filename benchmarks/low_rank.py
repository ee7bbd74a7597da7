"""Building and solving a low-rank MDP with many states."""

from collections.abc import Iterator
from functools import partial

import gymnasium as gym

import regretgym

from .timing import Row, duration, seconds, slowdown


def _build_and_solve(n_states: int) -> None:
    regretgym.oracle(gym.make("regretgym/LowRank-v0", n_states=n_states, rank=20))


def measure() -> Iterator[Row]:
    """The time at 100,000 states, and how it grows from there."""
    usual, tenfold = (seconds(partial(_build_and_solve, n), 1) for n in (100_000, 1_000_000))
    yield duration("Building and solving LowRank-v0, rank 20, 100,000 states", usual, 10)
    yield slowdown("the same with ten times the states", tenfold, usual, at_most=15)

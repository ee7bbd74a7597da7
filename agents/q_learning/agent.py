"""The base of the Q-learning agents: their settings and their bonus."""

import math
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Ints
from ..base import DELTA, Agent
from .optimistic_q import Bonus, OptimisticQ


class QLearningAgent(Agent):
    """Plays the relevant cell with the largest Q, and moves that Q towards r + V(s′) + b(t).

    On a cell's visit number t, the rate is (H + 1) / (H + t).

    Args:
        scale: The bonus is `scale` × the range of rewards / √t.
        theory: Use the proof's bonus in place of that: 2√(H³ log(4HK/δ) / t), plus the error of
            the partition.
        delta: δ, the chance that the proof's bound fails.
        episodes: K, the budget. Learning may go on beyond it.
    """

    scale: float = 0.3
    theory: bool = False
    delta: float = DELTA
    episodes: int = 10_000

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)}

    @abstractmethod
    def partition(self) -> Any:
        """The cells before any learning."""

    @property
    def n_cells(self) -> int:
        """The number of cells in use, over all steps."""
        return len(self.learner.partition.values)

    def bonus(self) -> Bonus:
        """The bonus for the error of estimation. Subclasses add that of their partition."""
        horizon, zeros = self.problem.horizon, np.zeros(self.problem.horizon)
        if not self.theory:
            return Bonus(self.scale, zeros, zeros, zeros)
        width = 2 * math.sqrt(horizon * math.log(4 * horizon * self.episodes / self.delta))
        # Hoeffding's bound treats noise of deviation σ like a range of 2σ.
        return Bonus(width * horizon, width * 2 * self.bounds.reward_noise, zeros, zeros)

    def build(self, stream: Ints) -> Any:
        self.scale = checks.number("scale", self.scale, 0, 1e100)
        self.theory = checks.flag("theory", self.theory)
        self.delta = checks.chance("delta", self.delta)
        self.episodes = checks.integer("episodes", self.episodes, 1, 2**62)
        return OptimisticQ(
            self.partition(), self.bonus(), self.bounds, self.problem.horizon, stream
        )

    def exploiter(self) -> Any:
        """Plays the most visited relevant cell. The largest Q is often a cell that is in doubt."""
        learner = self.learner
        values, visits = learner.partition.values, learner.partition.visits
        ranks = visits + np.arctan(values / (self.bounds.span() or 1.0)) / 4  # Q breaks ties
        return learner._replace(partition=self.ranked(ranks), stream=learner.stream.copy())

    def ranked(self, ranks: Floats) -> Any:
        """The partition, playing by these numbers in place of Q."""
        return self.learner.partition._replace(values=ranks)

"""A combination lock that is exactly low-rank."""

from typing import TYPE_CHECKING

import numpy as np

from ...core import checks
from .factors import Factors, require_memory
from .model import FactoredModel, checked_misspecification

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

# The most that wrong actions pay in a whole episode.
TOTAL_DECOY = 0.01


class LowRankLock(FactoredModel):
    """A linear MDP in which only H right actions in a row earn the reward.

    The first half of the states are live and the rest are jammed. At each step every live state
    has one right action, whose features mix the half of the factors that lead to live states. All
    other actions mix the other half, which lead to jammed states. A random rotation at each step
    makes the features dense and hides the two halves. Uniform play opens the lock once in A^H
    episodes; a learner that explores in feature space needs time polynomial in d and H.

    **Actions.** `n_actions` of them. Which is right depends on the step and the state.

    **Rewards.** The right action at the last step pays 1, so V* is 1. Wrong actions pay up to
    0.01/H, which lures greedy play away.

    **Start and end.** An episode starts in any live state, and lasts `horizon` steps.

    Args:
        n_states: S, at least 2.
        n_actions: A, at least 2.
        rank: d, at least 2.
        horizon: H, the length of the combination.
        misspecification: ε. Each state and action has its reward moved up or down by ε, though not
            out of [0, 1], and leads with chance ε to a jammed state of its own.
        instance: Picks the combination, the factors and the misspecification.

    Attributes:
        n_live: The number of live states.
        combination: The right actions, with shape (H, n_live).
    """

    def __init__(
        self,
        n_states: int = 100,
        n_actions: int = 5,
        rank: int = 10,
        horizon: int = 10,
        misspecification: float = 0.0,
        instance: int = 0,
    ) -> None:
        n_states = checks.integer("n_states", n_states, 2)
        n_actions = checks.integer("n_actions", n_actions, 2)
        rank, horizon = checks.integer("rank", rank, 2), checks.horizon(horizon)
        misspecification = checked_misspecification(misspecification)
        require_memory(horizon, max(n_states, rank), n_actions, rank, copies=2)
        rng = np.random.default_rng(checks.instance(instance))

        self.n_live = n_states // 2
        self.combination = rng.integers(n_actions, size=(horizon, self.n_live))
        is_live, leads_on = np.arange(n_states) < self.n_live, np.arange(rank) < rank // 2
        is_right = np.zeros((horizon, n_states, n_actions, 1), np.bool_)
        is_right[:, : self.n_live, :, 0] = self.combination[..., None] == np.arange(n_actions)

        phi = rng.standard_exponential((horizon, n_states, n_actions, rank))
        phi *= is_right == leads_on
        phi /= phi.sum(axis=3, keepdims=True)
        psi = rng.standard_exponential((horizon, n_states, rank)) * (is_live[:, None] == leads_on)
        psi /= psi.sum(axis=1, keepdims=True)
        theta = rng.random((horizon, rank)) * ~leads_on * TOTAL_DECOY / horizon
        theta[-1, leads_on] = 1

        rotation = np.linalg.qr(rng.standard_normal((horizon, rank, rank))).Q
        rotated_phi = (phi.reshape(horizon, -1, rank) @ rotation).reshape(phi.shape)
        super().__init__(
            Factors(phi, psi, theta),
            horizon,
            is_live / self.n_live,
            misspecification,
            rng,
            shown=Factors(rotated_phi, psi @ rotation, (theta[:, None] @ rotation)[:, 0]),
            first_detour=self.n_live,
            reward_range=(0.0, 1.0),
            return_range=(0.0, 1 + misspecification * (horizon - 1)),
        )

    def painter(self) -> "Painter":
        from .lock_picture import LockPainter

        return LockPainter(self)

"""A linear MDP on finite states: a random one, or a user's own."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...core import checks
from ..finite.model import start_distribution
from .factors import random_factors, region_edges
from .model import FactoredModel, checked_misspecification
from .own_factors import checked_factors

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

_DEFAULT_SIZES = {"n_states": 100, "n_actions": 5, "rank": 10}
_DEFAULT_HORIZON = 10


class LowRank(FactoredModel):
    """A linear MDP: p(s' | s, a) = φ(s, a)·ψ(s') and r(s, a) = φ(s, a)·θ, in d dimensions.

    Every policy's Q is linear in φ, which learners are given. In a random instance φ is a
    distribution over d factors. Each factor leads mostly to its own region of the states, and in
    each region an action favours a few factors, so an instance is about as hard at any number of
    states. It needs little exploration: `LowRankLock-v0` tests that.

    **Actions.** `n_actions` of them, with no meaning beyond their features.

    **Rewards.** φ·θ without noise. In a random instance they lie in [0, 1].

    **Start and end.** A random instance starts anywhere in the first region, and your own factors
    start in state 0. An episode lasts `horizon` steps.

    Args:
        n_states: S. By default 100, or that of `phi`.
        n_actions: A. By default 5, or that of `phi`.
        rank: d. By default 10, or that of `phi`.
        horizon: H. By default 10, or that of the factors if they have an axis of steps.
        misspecification: ε. Each state and action has its reward moved up or down by ε, though not
            out of [0, 1], and leads with chance ε to a random state of its own.
        instance: Picks the random factors and the misspecification.
        stationary: Whether random factors are the same at every step, as they are by default.
        phi: Your own features, of shape (S, A, d) or (H, S, A, d). Entries may be negative.
        psi: Your own features of the next state, of shape (S, d) or (H, S, d).
        theta: Your own reward weights, of shape (d,) or (H, d).
        initial: The first state, or its distribution.
    """

    def __init__(
        self,
        n_states: int | None = None,
        n_actions: int | None = None,
        rank: int | None = None,
        horizon: int | None = None,
        misspecification: float = 0.0,
        instance: int = 0,
        stationary: bool | None = None,
        phi: Any = None,
        psi: Any = None,
        theta: Any = None,
        initial: Any = None,
    ) -> None:
        given = zip(_DEFAULT_SIZES, (n_states, n_actions, rank), strict=True)
        sizes = {name: checks.integer(name, size) for name, size in given if size is not None}
        horizon = None if horizon is None else checks.horizon(horizon)
        stationary = None if stationary is None else checks.flag("stationary", stationary)
        misspecification = checked_misspecification(misspecification)
        rng = np.random.default_rng(checks.instance(instance))
        known: dict[str, Any] = {}

        if phi is None and psi is None and theta is None:
            horizon = horizon or _DEFAULT_HORIZON
            n_states, n_actions, rank = (_DEFAULT_SIZES | sizes).values()
            layers = horizon if stationary is False else 1
            factors = random_factors(layers, n_states, n_actions, rank, rng)
            known["reward_range"] = (0.0, 1.0)
            if initial is None:
                first_region = np.arange(n_states) < region_edges(n_states, rank)[1]
                initial = first_region / first_region.sum()
        else:
            factors, horizon = checked_factors(phi, psi, theta, horizon)
            horizon = horizon or _DEFAULT_HORIZON
            for name, size in zip(_DEFAULT_SIZES, factors.phi.shape[1:], strict=True):
                if sizes.get(name, size) != size:
                    raise ValueError(f"{name} is {sizes[name]}, but phi's shape says {size}")
            if stationary not in (None, factors.layers() == 1):
                raise ValueError(f"stationary is {stationary}, but the factors say otherwise")

        start = start_distribution(initial, factors.phi.shape[1])
        super().__init__(factors, horizon, start, misspecification, rng, **known)

    def painter(self) -> "Painter":
        from .factors_picture import FactorsPainter

        return FactorsPainter(self)

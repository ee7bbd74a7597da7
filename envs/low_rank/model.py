"""A finite MDP that is stored, sampled and solved through its factors."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from ...core import checks, encodings
from ...core.arrays import Floats, Indices, Point, every_step, layer_at, read_only
from ...core.compiled import compiled, large_kernel
from ...core.feature_maps import feature_table
from ...core.problem import Problem
from ...core.random import pick, uniform
from ...core.traits import Trait
from ..finite.model import FiniteModel, FiniteOracle
from .factors import Factors, layer


@compiled
class FactoredDynamics(NamedTuple):
    """Draws a factor from φ, then the next state from that factor. Uses draws 0 to 2 of `noise`."""

    phi: Floats  # (layers, S, A, d)
    cumulative: Floats  # (layers, d, S), ψ summed over the states so far
    masses: Floats  # (layers, d), its last column
    signed: bool
    rewards: Floats  # (layers, S, A)
    misspecification: float
    detours: Indices  # (layers, S, A), where a step leads with that chance
    initial: Floats  # cumulative

    def first_state(self, noise: int) -> int:
        return pick(self.initial, uniform(noise, 0))

    def reward(self, step: int, state: int, action: int) -> float:
        return self.rewards[layer_at(self.rewards, step), state, action]

    def successor(self, step: int, state: int, action: int, noise: int) -> int:
        if self.misspecification > 0 and uniform(noise, 2) < self.misspecification:
            return int(self.detours[layer_at(self.detours, step), state, action])
        phi = self.phi[layer_at(self.phi, step), state, action]
        shared = layer_at(self.masses, step)
        chance = uniform(noise, 0)
        if self.signed:
            return _invert(phi, self.cumulative[shared], chance)
        factor, total = 0, 0.0
        for i in range(len(phi) - 1):
            total += phi[i] * self.masses[shared, i]
            factor += total <= chance
        mass = uniform(noise, 1) * self.masses[shared, factor]
        return pick(self.cumulative[shared, factor], mass)

    def start(self, noise: int, state: Point) -> None:
        state[0] = self.first_state(noise)

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        next_state[0] = self.successor(step, state[0], action[0], noise)
        return self.reward(step, state[0], action[0]), False


@large_kernel
def _invert(phi: Floats, cumulative: Floats, chance: float) -> int:
    """Bisect the next state's distribution function, which is linear in φ whatever the signs."""
    low, high = 0, cumulative.shape[1] - 1
    while low < high:
        middle, total = (low + high) >> 1, 0.0
        for i in range(len(phi)):
            total += phi[i] * cumulative[i, middle]
        low, high = (middle + 1, high) if total <= chance else (low, middle)
    return low


class FactoredModel(FiniteModel):
    """p(s' | s, a) = φ(s, a)·ψ(s') and r(s, a) = φ(s, a)·θ, up to the misspecification ε.

    With ε > 0 each state and action has its reward moved up or down by ε, though not out of
    [0, 1] or the linear rewards' range if that is wider, and leads with chance ε to a state of
    its own. Both are drawn independently of the features.

    Args:
        factors: A valid linear MDP.
        horizon: H.
        initial: The distribution of the first state.
        misspecification: ε.
        rng: Draws the misspecification.
        shown: The same factors in the basis that users and learners see, if that is another.
        first_detour: The lowest state that the misspecification leads to.
        known: Fields of `Problem` that the family states better than the factors do.
    """

    def __init__(
        self,
        factors: Factors,
        horizon: int,
        initial: Floats,
        misspecification: float,
        rng: np.random.Generator,
        shown: Factors | None = None,
        first_detour: int = 0,
        **known: Any,
    ) -> None:
        self._factors, self._shown, self.initial = factors, shown or factors, initial
        self.misspecification = misspecification
        _, n_states, n_actions, self.rank = factors.phi.shape
        rewards = (factors.phi @ factors.theta[:, None, :, None])[..., 0]
        if "reward_range" in known:
            rewards = rewards.clip(*known["reward_range"])  # rounding may have crossed it
        shape = (factors.layers(), n_states, n_actions) if misspecification else (1, 1, 1)
        if misspecification:
            moved = rewards + misspecification * rng.choice([-1.0, 1.0], shape)
            rewards = moved.clip(min(rewards.min(), 0), max(rewards.max(), 1))
        cumulative = np.ascontiguousarray(factors.psi.swapaxes(1, 2), np.float64).cumsum(axis=2)
        self.dynamics = self.sampler = FactoredDynamics(
            factors.phi,
            cumulative,
            cumulative[..., -1].copy(),
            factors.are_signed(),
            np.ascontiguousarray(rewards),
            misspecification,
            rng.integers(first_detour, n_states, shape, np.uint32),
            np.cumsum(np.trim_zeros(initial, "b")),
        )
        low, high = known.setdefault("reward_range", (float(rewards.min()), float(rewards.max())))
        known.setdefault("return_range", (min(low, 0.0) * horizon, max(high, 0.0) * horizon))
        self.problem = Problem(
            encoding=encodings.with_step(Discrete(n_states), horizon),
            action_space=Discrete(n_actions),
            horizon=horizon,
            stationary=factors.layers() == 1,
            feature_map=feature_table(self._shown.phi),
            privileges=Trait.NEXT_FEATURES,
            **known,
        )

    @property
    def phi(self) -> Floats:
        """The features of states and actions, as a read-only view of shape (H, S, A, d)."""
        return every_step(self._shown.phi, self.horizon)

    @property
    def psi(self) -> Floats:
        """The features of next states, as a read-only view of shape (H, S, d)."""
        return every_step(self._shown.psi, self.horizon)

    @property
    def theta(self) -> Floats:
        """The weights of the rewards, as a read-only view of shape (H, d)."""
        return every_step(self._shown.theta, self.horizon)

    def linear_weights(self, step: int, next_values: Floats) -> Floats:
        """θ + Σ ψ(s')·V(s'): the weights with which φ gives the linear MDP's backup."""
        _, psi, theta = self._shown.at(step)
        return theta + next_values @ psi

    def backup(self, step: int, next_values: Floats) -> Floats:
        """Mean reward plus expected next value, with shape (S, A)."""
        phi, psi, _ = self._factors.at(step)
        expected = (phi.reshape(-1, self.rank) @ (next_values @ psi)).reshape(phi.shape[:2])
        if self.misspecification:
            astray = next_values[layer(self.sampler.detours, step)]
            expected += self.misspecification * (astray - expected)
        return expected + layer(self.sampler.rewards, step)

    def solve(self) -> "FactoredOracle":
        """Backward induction in O(H·S·A·d)."""
        return FactoredOracle(self, super().solve().solution)

    def _dense_transitions(self, step: int) -> Floats:
        phi, psi, _ = self._factors.at(step)
        chances = phi @ ((1 - self.misspecification) * psi.T)
        np.maximum(chances, 0, out=chances)  # signed factors round some zeros down
        if self.misspecification:
            states, actions = np.indices(phi.shape[:2])
            chances[states, actions, layer(self.sampler.detours, step)] += self.misspecification
        return chances


class FactoredOracle(FiniteOracle):
    """Optimal values as tables, and as weights of the features."""

    solution: Any

    @cached_property
    def weights(self) -> Floats:
        """w with shape (H, d), such that Q*(h, s, a) = φ(h, s, a)·w[h].

        With misspecification ε that holds to within ε·(1 + max V* - min V*) of the next step.
        """
        later = enumerate(self.solution.values[1:])
        return read_only(np.array([self.model.linear_weights(*each) for each in later]))


def checked_misspecification(value: Any) -> float:
    """ε, which is both a chance and a change of reward."""
    return checks.number("misspecification", value, 0, 1)

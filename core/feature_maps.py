"""Features φ(step, state, action) in compiled form."""

from typing import NamedTuple, Protocol

import numpy as np

from .arrays import Floats, Point, copy, layer_at
from .compiled import compiled, kernel


class FeatureMap(Protocol):
    """A `@compiled` tuple that computes features for discrete actions."""

    @property
    def dimension(self) -> int: ...

    def fill(self, step: int, state: Point, action: int, out: Floats) -> None:
        """Write φ(step, state, action) into `out`."""


@compiled
class OneHot(NamedTuple):
    """One coordinate for each state and action."""

    dimension: int
    n_actions: int

    def fill(self, step: int, state: Point, action: int, out: Floats) -> None:
        for i in range(self.dimension):
            out[i] = i == state[0] * self.n_actions + action


@compiled
class FeatureTable(NamedTuple):
    """Features of finite states, with shape (1 or H, S, A, d)."""

    dimension: int
    phi: Floats

    def fill(self, step: int, state: Point, action: int, out: Floats) -> None:
        copy(self.phi[layer_at(self.phi, step), state[0], action], out)


def feature_table(phi: Floats) -> FeatureTable:
    """The map that looks features up in an array of shape (1 or H, S, A, d)."""
    return FeatureTable(phi.shape[-1], np.ascontiguousarray(phi, np.float64))


@kernel
def fill_rows(
    feature_map: FeatureMap, steps: Point, states: Point, actions: Point, out: Floats
) -> None:
    """The features of each row's step, state and action."""
    for i in range(len(out)):
        feature_map.fill(steps[i, 0], states[i], actions[i, 0], out[i])

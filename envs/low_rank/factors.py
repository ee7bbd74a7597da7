"""The factors φ, ψ and θ of a linear MDP, and how random ones are drawn."""

from typing import Any, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Ints, layer_at

# The share of a random factor's next states that lie in its own region.
_AT_HOME = 0.8


class Factors(NamedTuple):
    """Each array's first axis has one layer for every step, or one for all."""

    phi: Floats  # (layers, S, A, d)
    psi: Floats  # (layers, S, d)
    theta: Floats  # (layers, d)

    def at(self, step: int) -> tuple[Floats, Floats, Floats]:
        """φ, ψ and θ of one step."""
        return layer(self.phi, step), layer(self.psi, step), layer(self.theta, step)

    def layers(self) -> int:
        """1 if every step is the same, otherwise H."""
        return max(len(array) for array in self)

    def are_signed(self) -> bool:
        """Whether φ or ψ has a negative entry, so that transitions are no mixture of factors."""
        return bool(self.phi.min() < 0 or self.psi.min() < 0)


def layer(array: Any, step: int) -> Any:
    """The step's layer of an array that has one for every step, or one for all."""
    return array[layer_at(array, step)]


def require_memory(layers: int, n_states: int, n_actions: int, rank: int, copies: int = 1) -> None:
    """Refuse factors that would not fit, before anything is drawn."""
    checks.memory(
        f"Factors of rank {rank:,} for {layers:,} × {n_states:,} × {n_actions:,} steps, states "
        "and actions",
        8 * copies * layers * n_states * ((n_actions + 2) * rank + 3 * n_actions),
    )


def region_edges(n_states: int, rank: int) -> Ints:
    """Where the runs of states that belong to the factors of a random instance begin and end."""
    regions = min(rank, n_states)
    return np.arange(regions + 1) * n_states // regions


def random_factors(
    layers: int, n_states: int, n_actions: int, rank: int, rng: np.random.Generator
) -> Factors:
    """φ on the simplex, a distribution in each column of ψ, and θ in [0, 1].

    Each factor leads mostly to its own region of states, and in a region each action favours a
    few factors. Without regions all factors would lead to the same mean value as S grows, and
    the problem would become a bandit.
    """
    require_memory(layers, n_states, n_actions, rank)
    edges = region_edges(n_states, rank)
    regions = len(edges) - 1
    # What does not depend on S comes first, so an instance keeps its character at any size.
    theta = rng.random((layers, rank))
    favoured = rng.dirichlet(np.full(rank, 2 / rank), (regions, layers, 1, n_actions))
    phi = rng.standard_exponential((layers, n_states, n_actions, rank))
    psi = rng.standard_exponential((layers, n_states, rank))
    for region in range(regions):
        first, end = edges[region : region + 2]
        phi[:, first:end] *= favoured[region] + 0.1 / rank
        is_home = np.arange(rank) % regions == region
        psi[:, first:end] *= _AT_HOME * is_home / (end - first) + (1 - _AT_HOME) / n_states
    phi /= phi.sum(axis=3, keepdims=True)
    psi /= psi.sum(axis=1, keepdims=True)
    return Factors(phi, psi, theta)

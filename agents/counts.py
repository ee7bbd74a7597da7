"""Sufficient statistics of a finite MDP: visits, rewards, and the transitions that were seen."""

from typing import Any, NamedTuple

import numpy as np

from ..core import checks
from ..core.arrays import Bools, Floats, Indices, layer_at, widened
from ..core.compiled import compiled


@compiled
class Counts(NamedTuple):
    """One layer for each step, or one for all. A pair is `state * A + action`.

    Each distinct (pair, next state) is an edge, so memory follows what was seen and not S²A. A
    transition into a terminal state has no edge. Edge 0 of each layer is unused: it ends the chain
    that links the edges of one pair.
    """

    visits: Floats  # (layers, pairs)
    reward_sums: Floats
    first_edge: Indices
    edge_ends: Indices  # (layers,), one past the last edge in use
    edge_pair: Indices  # (layers, capacity)
    edge_state: Indices
    edge_count: Floats
    next_edge: Indices
    terminal: Bools  # (S,), the states at which an episode was seen to end

    def layer(self, step: int) -> int:
        return layer_at(self.visits, step)

    def add(
        self, layer: int, pair: int, reward: float, next_state: int, ended: bool, is_last: bool
    ) -> bool:
        """Count a transition; return whether the layer is now full.

        On the horizon's last step `ended` tells nothing, so earlier endings decide.
        """
        self.visits[layer, pair] += 1
        self.reward_sums[layer, pair] += reward
        if ended or (is_last and self.terminal[next_state]):
            self.terminal[next_state] = True
            return False
        edge = self.first_edge[layer, pair]
        while edge and self.edge_state[layer, edge] != next_state:
            edge = self.next_edge[layer, edge]
        if not edge:
            edge = self.edge_ends[layer]
            self.edge_ends[layer] += 1
            self.edge_pair[layer, edge], self.edge_state[layer, edge] = pair, next_state
            self.next_edge[layer, edge] = self.first_edge[layer, pair]
            self.first_edge[layer, pair] = edge
        self.edge_count[layer, edge] += 1
        return self.edge_ends[layer] == self.edge_count.shape[1]

    def sum_targets(self, layer: int, next_values: Floats, sums: Floats) -> None:
        """For each pair, the sum of r + V(s') over all its visits."""
        for pair in range(len(sums)):
            sums[pair] = self.reward_sums[layer, pair]
        pairs, states = self.edge_pair[layer], self.edge_state[layer]
        counts = self.edge_count[layer]
        for edge in range(1, self.edge_ends[layer]):
            sums[pairs[edge]] += counts[edge] * next_values[states[edge]]


def new_counts(layers: int, n_states: int, n_actions: int) -> Counts:
    """Counts with nothing seen."""
    pairs = n_states * n_actions
    checks.memory(f"Counting {layers:,} × {pairs:,} states and actions", 20 * layers * pairs)
    edges = (layers, 64)
    return Counts(
        visits=np.zeros((layers, pairs)),
        reward_sums=np.zeros((layers, pairs)),
        first_edge=np.zeros((layers, pairs), np.uint32),
        edge_ends=np.ones(layers, np.uint32),
        edge_pair=np.zeros(edges, np.uint32),
        edge_state=np.zeros(edges, np.uint32),
        edge_count=np.zeros(edges),
        next_edge=np.zeros(edges, np.uint32),
        terminal=np.zeros(n_states, np.bool_),
    )


def with_more_edges(counts: Counts) -> Counts:
    """The same counts with twice the room."""
    layers, capacity = counts.edge_count.shape
    checks.memory("The transitions seen so far", 40 * layers * capacity)
    arrays: dict[str, Any] = {
        name: widened(getattr(counts, name), 2 * capacity, axis=1)
        for name in ("edge_pair", "edge_state", "edge_count", "next_edge")
    }
    return counts._replace(**arrays)

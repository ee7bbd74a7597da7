"""Successors whose features are a few ones among many zeros, as in tile coding."""

from typing import NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Indices, Ints, widened
from ...core.compiled import compiled, large_kernel
from ..counts import Counts, new_counts, with_more_edges
from .gram import Gram
from .successors import FIRST_CAPACITY


@compiled
class SparseSuccessors(NamedTuple):
    """States with the same features are one successor, so even a Box has finitely many."""

    sizes: Ints
    active: Indices  # (layers, A, ones, capacity), where the ones are
    counts: Counts  # how often each feature, in the place of a pair, led to each successor
    # Successors that share their first feature form a chain. Both arrays hold numbers plus one.
    chain_starts: Indices  # (layers, d)
    chain_links: Indices  # (layers, capacity)
    scratch: Floats  # (d,)

    @large_kernel
    def add(self, layer: int, phi: Floats, state: int, rows: Floats) -> bool:
        slot, ones = self._slot(layer, rows), self.active.shape[2]
        entered = 0
        for i in range(len(phi)):
            if phi[i] != 0 and entered < ones:
                self.counts.add(layer, i, 0.0, slot, False, False)
                entered += 1
        lacks_edges = self.counts.edge_ends[layer] + ones > self.counts.edge_count.shape[1]
        return lacks_edges or self.sizes[layer] == self.active.shape[3]

    def _slot(self, layer: int, rows: Floats) -> int:
        """The successor with these features, which is entered if it is new."""
        active, fresh = self.active[layer], self.sizes[layer]
        n_actions, ones = active.shape[0], active.shape[1]
        for action in range(n_actions):
            found = 0
            for i in range(rows.shape[1]):
                if rows[action, i] != 0 and found < ones:
                    active[action, found, fresh] = i
                    found += 1
        slot = np.int64(self.chain_starts[layer, active[0, 0, fresh]]) - 1
        while slot >= 0:
            is_same = True
            for action in range(n_actions):
                for i in range(ones):
                    is_same &= active[action, i, slot] == active[action, i, fresh]
            if is_same:
                return slot  # pyright: ignore[reportReturnType]
            slot = np.int64(self.chain_links[layer, slot]) - 1
        self.chain_links[layer, fresh] = self.chain_starts[layer, active[0, 0, fresh]]
        self.chain_starts[layer, active[0, 0, fresh]] = self.sizes[layer] = fresh + 1
        return fresh

    @large_kernel
    def project(self, layer: int, first: int, weights: Floats, out: Floats) -> None:
        for action in range(len(out)):
            totals = out[action, : self.sizes[layer]]
            for slot in range(len(totals)):
                totals[slot] = 0.0
            for i in range(self.active.shape[2]):
                active = self.active[layer, action, i]
                for slot in range(len(totals)):
                    totals[slot] += weights[active[slot]]

    @large_kernel
    def measure(self, layer: int, first: int, gram: Gram, gram_layer: int, out: Floats) -> None:
        active, phi = self.active[layer], self.scratch
        for slot in range(self.sizes[layer]):
            for action in range(len(out)):
                for i in range(len(phi)):
                    phi[i] = 0.0
                for i in range(active.shape[1]):
                    phi[active[action, i, slot]] = 1.0
                out[action, slot] = gram.width(gram_layer, phi)

    @large_kernel
    def sum_values(self, layer: int, first: int, values: Floats, out: Floats) -> None:
        self.counts.sum_targets(layer, values, out)


def sparse_successors(layers: int, n_actions: int, dimension: int, ones: int) -> SparseSuccessors:
    """A store with no room yet. It serves the exact form alone, where `first` is always 0."""
    return SparseSuccessors(
        sizes=np.zeros(layers, np.int64),
        active=np.zeros((layers, n_actions, ones, 0), np.uint32),
        counts=new_counts(layers, dimension, 1),
        chain_starts=np.zeros((layers, dimension), np.uint32),
        chain_links=np.zeros((layers, 0), np.uint32),
        scratch=np.zeros(dimension),
    )


def larger_sparse(store: SparseSuccessors) -> tuple[SparseSuccessors, int]:
    """The same successors with more of the room that ran out, and how many fit in it."""
    layers, n_actions, ones, capacity = store.active.shape
    counts = store.counts
    while counts.edge_ends.max() + ones > counts.edge_count.shape[1]:
        counts = with_more_edges(counts)
    if store.sizes.max() == capacity:
        capacity = max(2 * capacity, FIRST_CAPACITY)
        checks.memory(
            "The tiles of the states seen so far", 4 * layers * capacity * n_actions * ones
        )
    larger = store._replace(
        active=widened(store.active, capacity, axis=3),
        counts=counts,
        chain_links=widened(store.chain_links, capacity, axis=1),
    )
    return larger, capacity

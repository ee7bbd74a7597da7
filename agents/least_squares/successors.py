"""The next states that were seen, each with the sum of the φ that led to it.

∑ φᵢ V(s'ᵢ) needs V once for each distinct next state, so where those are finitely many, a fit costs
the same however long the history is.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Indices, Ints, widened
from ...core.compiled import compiled, kernel, large_kernel, vector_kernel
from ...core.linalg import dot
from .gram import Gram

FIRST_CAPACITY = 128
# Widths are computed for this many successors at a time, which fit in a processor's cache.
_BATCH = 256


class Successors(Protocol):
    """A `@compiled` tuple. Methods with `first` skip the successors before that one."""

    @property
    def sizes(self) -> Ints:
        """How many successors each layer has."""
        ...

    def add(self, layer: int, phi: Floats, state: int, rows: Floats) -> bool:
        """Enter a step from `phi` to a state with features `rows`; say whether room is short."""
        ...

    def project(self, layer: int, first: int, weights: Floats, out: Floats) -> None:
        """`out[action, successor]` = φᵀ weights."""

    def measure(self, layer: int, first: int, gram: Gram, gram_layer: int, out: Floats) -> None:
        """`out[action, successor]` = ‖φ‖ in the norm of Σ⁻¹."""

    def sum_values(self, layer: int, first: int, values: Floats, out: Floats) -> None:
        """`out` = ∑ φᵢ values[s'ᵢ], over the steps that were entered."""


@compiled
class DenseSuccessors(NamedTuple):
    """Successors lie along the last axis, so that every loop over them uses vector instructions."""

    sizes: Ints
    features: Floats  # (layers, A, d, capacity)
    sums: Floats  # (layers, d, capacity)
    slots: Indices  # (layers, S), each state's successor plus one; empty if none are merged
    spans: Ints  # (A, 2), the range of features that each action has used
    whitened: Floats  # (d + 1, _BATCH), scratch

    def add(self, layer: int, phi: Floats, state: int, rows: Floats) -> bool:
        merges = self.slots.shape[1] > 0
        slot = np.int64(self.slots[layer, state]) - 1 if merges else -1
        if slot < 0:
            slot = self.sizes[layer]
            self.sizes[layer] += 1
            if merges:
                self.slots[layer, state] = slot + 1
            for action in range(len(rows)):
                for i in range(len(phi)):
                    if rows[action, i] != 0:
                        self.features[layer, action, i, slot] = rows[action, i]
                        self.spans[action, 0] = min(self.spans[action, 0], i)
                        self.spans[action, 1] = max(self.spans[action, 1], i + 1)
        for i in range(len(phi)):
            self.sums[layer, i, slot] += phi[i]
        return self.sizes[layer] == self.sums.shape[2]

    def project(self, layer: int, first: int, weights: Floats, out: Floats) -> None:
        for action in range(len(out)):
            low, high = self.spans[action, 0], self.spans[action, 1]
            target = out[action, first : self.sizes[layer]]
            _combine(weights[low:high], self.features[layer, action, low:high], first, target)

    @large_kernel
    def measure(self, layer: int, first: int, gram: Gram, gram_layer: int, out: Floats) -> None:
        factor, whitened, column = gram.factors[gram_layer], self.whitened, self.whitened[-1]
        for action in range(len(out)):
            low, high = self.spans[action, 0], self.spans[action, 1]
            i = low
            while i < high:  # whitening spreads a feature as far as its row of the factor reaches
                high = max(high, gram.ends[gram_layer, i])
                i += 1
            for start in range(first, self.sizes[layer], _BATCH):
                squares = out[action, start : min(start + _BATCH, self.sizes[layer])]
                for j in range(len(squares)):
                    squares[j] = 0.0
                for i in range(low, high):  # forward substitution, for the whole batch at once
                    for j in range(low, i):
                        column[j] = factor[j, i]
                    row, given = (
                        whitened[i, : len(squares)],
                        self.features[layer, action, i, start:],
                    )
                    _combine(column[low:i], whitened[low:i], 0, row)
                    inverse = 1 / factor[i, i]
                    for j in range(len(row)):
                        row[j] = (given[j] - row[j]) * inverse
                        squares[j] += row[j] * row[j]
                for j in range(len(squares)):
                    squares[j] = math.sqrt(squares[j])

    def sum_values(self, layer: int, first: int, values: Floats, out: Floats) -> None:
        for i in range(len(out)):
            out[i] = dot(values[first : self.sizes[layer]], self.sums[layer, i, first:])


@vector_kernel
def _combine(weights: Floats, rows: Floats, first: int, out: Floats) -> None:
    """`out = weights @ rows[:, first:]`. Five rows at a time spare most of the stores."""
    if len(weights) == 0:
        for j in range(len(out)):
            out[j] = 0.0
    for i in range(0, len(weights), 5):
        u, a = _term(weights, rows, i, first)
        v, b = _term(weights, rows, i + 1, first)
        w, c = _term(weights, rows, i + 2, first)
        x, d = _term(weights, rows, i + 3, first)
        y, e = _term(weights, rows, i + 4, first)
        for j in range(len(out)):
            out[j] = (out[j] if i else 0.0) + u * a[j] + v * b[j] + w * c[j] + x * d[j] + y * e[j]


@kernel
def _term(weights: Floats, rows: Floats, i: int, first: int) -> tuple[float, Floats]:
    """A weight and its row; past the last one, a term that adds nothing."""
    return (weights[i], rows[i, first:]) if i < len(weights) else (0.0, rows[0, first:])


def dense_successors(layers: int, n_actions: int, dimension: int, n_states: int) -> DenseSuccessors:
    """A store with no room yet. It merges visits to the same state, unless `n_states` is 0."""
    checks.memory(f"An index of {layers:,} × {n_states:,} states", 4 * layers * n_states)
    return DenseSuccessors(
        sizes=np.zeros(layers, np.int64),
        features=np.zeros((layers, n_actions, dimension, 0)),
        sums=np.zeros((layers, dimension, 0)),
        slots=np.zeros((layers, n_states), np.uint32),
        spans=np.tile(np.array([dimension, 0], np.int64), (n_actions, 1)),
        whitened=np.zeros((dimension + 1, max(_BATCH, dimension))),
    )


def larger_dense(store: DenseSuccessors) -> tuple[DenseSuccessors, int]:
    """The same successors with more room, and how many fit in it."""
    layers, n_actions, dimension, capacity = store.features.shape
    capacity = min(max(2 * capacity, FIRST_CAPACITY), (store.slots.shape[1] or 2**62) + 1)
    checks.memory(
        "The features of the states seen so far",
        8 * layers * (n_actions + 1) * dimension * capacity,
    )
    larger = store._replace(
        features=widened(store.features, capacity, axis=3),
        sums=widened(store.sums, capacity, axis=2),
    )
    return larger, capacity

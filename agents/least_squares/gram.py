"""Σ = λI + ∑φφᵀ, kept as a triangular factor and never formed."""

import math
from typing import NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Indices
from ...core.compiled import compiled, large_kernel, vector_kernel
from ...core.linalg import dot, log_determinant, rotate

# The ridge on a feature is at least this share of its sum of squares: about one rounding error.
_LEAST_PIVOT = 1e-16


@compiled
class Gram(NamedTuple):
    """For each layer, the upper-triangular R with RᵀR = Σ.

    Rotations keep R accurate where Σ itself would lose λ to rounding. Work on a row stops at its
    last entry that is not zero, so features in blocks or bands cost far less than d².
    """

    factors: Floats  # (layers, d, d)
    ends: Indices  # (layers, d), one past each row's last entry
    diagonals: Floats  # (layers, d), ∑φ²

    def add(self, layer: int, vector: Floats) -> None:
        """Σ += vvᵀ, which uses up `vector`."""
        diagonal = self.diagonals[layer]
        for i in range(len(vector)):
            diagonal[i] += vector[i] * vector[i]
        self._rotate_in(layer, vector)
        # Where a large feature repeats others, λ is too small to hold rounding errors down.
        for i in range(len(vector)):
            if diagonal[i] and self.factors[layer, i, i] ** 2 < _LEAST_PIVOT * diagonal[i]:
                vector[i] = math.sqrt(4 * _LEAST_PIVOT * diagonal[i])
                self._rotate_in(layer, vector)

    @large_kernel
    def _rotate_in(self, layer: int, vector: Floats) -> None:
        """Σ += vvᵀ, which leaves `vector` zero."""
        factor, ends = self.factors[layer], self.ends[layer]
        end = len(vector)
        while end and vector[end - 1] == 0:
            end -= 1
        for i in range(len(vector)):
            if vector[i] == 0:
                continue
            end = ends[i] = max(end, ends[i])
            rotate(factor[i, i:end], vector[i:])

    @vector_kernel
    def whiten(self, layer: int, vector: Floats) -> None:
        """Replace v by R⁻ᵀv."""
        factor, ends = self.factors[layer], self.ends[layer]
        for i in range(np.uint64(len(vector))):
            if vector[i] != 0:
                entry = vector[i] = vector[i] * (1 / factor[i, i])
                for j in range(i + np.uint64(1), ends[i]):
                    vector[j] -= entry * factor[i, j]

    @vector_kernel
    def color(self, layer: int, vector: Floats) -> None:
        """Replace v by R⁻¹v, which turns standard normals into a draw from N(0, Σ⁻¹)."""
        factor, ends = self.factors[layer], self.ends[layer]
        for row in range(len(vector) - 1, -1, -1):
            i, total = np.uint64(row), vector[row]
            for j in range(i + np.uint64(2), ends[i]):
                total -= factor[i, j] * vector[j]
            # The entry that was solved last comes last, so that the loop need not wait for it.
            if row + 1 < ends[i]:
                total -= factor[i, row + 1] * vector[row + 1]
            vector[i] = total * (1 / factor[i, i]) if total else 0.0

    def solve(self, layer: int, vector: Floats) -> None:
        """Replace v by Σ⁻¹v."""
        self.whiten(layer, vector)
        self.color(layer, vector)

    def width(self, layer: int, vector: Floats) -> float:
        """‖v‖ in the norm of Σ⁻¹, which uses up `vector`."""
        self.whiten(layer, vector)
        return math.sqrt(dot(vector, vector))

    def information(self, layer: int) -> float:
        """log det Σ / d: the mean logarithm of Σ's eigenvalues."""
        return log_determinant(self.factors[layer]) / self.factors.shape[1]


def new_gram(layers: int, dimension: int, regularization: float) -> Gram:
    """λI."""
    checks.memory(f"{layers:,} Gram matrices of {dimension:,} features", 8 * layers * dimension**2)
    diagonal = np.arange(dimension)
    factors = np.zeros((layers, dimension, dimension))
    factors[:, diagonal, diagonal] = math.sqrt(regularization)
    return Gram(
        factors, np.tile(diagonal + 1, (layers, 1)).astype(np.uint32), np.zeros((layers, dimension))
    )

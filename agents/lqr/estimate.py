"""Least-squares identification of s' = Θz + w, where z = (s, a), and of the noise's covariance."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Point, copy
from ...core.compiled import compact_kernel, compiled
from ...core.linalg import add_scaled, back_substitute, cholesky_solve, cholesky_update
from ...core.matrices import multiply


@compiled
class Estimate(NamedTuple):
    """Keeps one Cholesky factor of the Gram matrix of (z, s'), for each step or for all.

    Its blocks [[L, 0], [M, S]] hold everything: the design matrix is V = LLᵀ, the estimate is
    Θ̂ = ML⁻¹, and SSᵀ sums the squared residuals. No square of the data is ever formed, so an
    episode that blows up costs half the digits that it otherwise would.
    """

    factor: Floats  # (layers, d + n, d + n)
    samples: Floats  # (layers,)
    prior: Floats  # (d + n,), the factor's diagonal before any data
    design: Floats  # (layers, d, d), L as of the last `fit`
    noise_root: Floats  # (layers, n, n), the factor of the noise's covariance W as of then
    row: Floats  # (d + n,), scratch

    def begin(self) -> None:
        """Start every layer from the prior."""
        for factor in self.factor:
            for i in range(len(factor)):
                factor[i, i] = self.prior[i]

    def add(self, layer: int, state: Point, action: Point, next_state: Point) -> None:
        n, d = len(state), len(state) + len(action)
        copy(state, self.row)
        copy(action, self.row[n:])
        copy(next_state, self.row[d:])
        cholesky_update(self.factor[layer], self.row)
        self.samples[layer] += 1

    def spare_samples(self, layer: int) -> float:
        """How many more samples there are than unknowns in a row of Θ."""
        return self.samples[layer] - self.design.shape[1]

    def growth(self, layer: int) -> float:
        """The factor by which det V has grown since the last `fit`."""
        ratio = 1.0
        for i in range(self.design.shape[1]):
            ratio *= self.factor[layer, i, i] / self.design[layer, i, i]
        return ratio * ratio

    def information(self, layer: int) -> float:
        """log det V, less that of the prior."""
        total = 0.0
        for i in range(self.design.shape[1]):
            total += 2 * math.log(self.design[layer, i, i] / self.prior[i])
        return total

    @compact_kernel
    def fit(self, layer: int, noise: Floats) -> None:
        """Bring L and the noise's factor up to date, and write W."""
        factor, design, root = self.factor[layer], self.design[layer], self.noise_root[layer]
        d, shrink = len(design), 1 / math.sqrt(max(self.spare_samples(layer), 1.0))
        for i in range(d):
            copy(factor[i, :d], design[i])
        for i in range(len(root)):
            for j in range(i + 1):
                root[i, j] = shrink * factor[d + i, d + j]
        multiply(root, root.T, noise)

    @compact_kernel
    def invert(self, layer: int, out: Floats) -> None:
        """Write V⁻¹."""
        for i in range(len(out)):
            for j in range(len(out)):
                out[i, j] = i == j
            cholesky_solve(self.design[layer], out[i])

    @compact_kernel
    def displace(self, layer: int, offset: Floats, theta: Floats) -> None:
        """Write Θ = Θ̂ + √W U L⁻¹.

        An offset U of standard normals gives a draw from the posterior, and those with ‖U‖ ≤ β
        give the confidence ellipsoid of radius β.
        """
        root, d = self.noise_root[layer], offset.shape[1]
        for i in range(len(theta)):
            copy(self.factor[layer, d + i, :d], theta[i])
            for j in range(i + 1):
                add_scaled(root[i, j], offset[j], theta[i])
            back_substitute(self.design[layer], theta[i])


def new_estimate(layers: int, n: int, m: int) -> Estimate:
    """An estimate with no data and no prior yet."""
    d = n + m
    return Estimate(
        factor=np.zeros((layers, d + n, d + n)),
        samples=np.zeros(layers),
        prior=np.zeros(d + n),
        design=np.zeros((layers, d, d)),
        noise_root=np.zeros((layers, n, n)),
        row=np.zeros(d + n),
    )

"""The tree of Du, Kakade, Wang and Yang (2019): good features that do not help."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core import checks
from ...core.arrays import Floats, every_step, read_only
from ...core.feature_maps import feature_table
from ..finite.table import BYTES_PER_OUTCOME, Outcomes, TableModel

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

_BLOCK = 4096


class HardTree(TableModel):
    """A binary tree with one rewarding leaf, and features that fit every Q yet say nothing of it.

    The step is the depth and the state is the node's number in its level. Each state and action
    has a unit vector of d features, nearly orthogonal to all others and drawn without regard to
    the leaf. Any policy's Q is zero but for one state and action a step, so that pair's own vector
    fits it to within `fit_error`. Still every learner must try about half of the 2^H leaves.

    **Actions.** 0 goes from node n to its left child 2n, and 1 to its right child 2n + 1.

    **Rewards.** 1 for the last step into the rewarding leaf, so V* is 1.

    **Start and end.** An episode starts at the root and takes `horizon` steps. The last step, and
    any step from a node that its level lacks, leads to an extra state, 2^(H-1).

    Args:
        horizon: H, the depth of the tree.
        rank: d, at least 6. The features use twice the largest prime p ≤ d/2, and the rest are 0.
        instance: Picks the leaf, and which vector each state and action has.

    Attributes:
        leaf: The rewarding leaf. Its H binary digits are the optimal actions.
    """

    def __init__(self, horizon: int = 10, rank: int = 62, instance: int = 0) -> None:
        horizon, rank = checks.integer("horizon", horizon, 1, 30), checks.integer("rank", rank, 6)
        checks.memory(
            f"A tree with horizon={horizon} and rank={rank:,}",
            2**horizon * (8 * rank + 4 * horizon + BYTES_PER_OUTCOME),
        )
        rng = np.random.default_rng(checks.instance(instance))
        self.leaf = int(rng.integers(2**horizon))
        outside = 2 ** (horizon - 1)
        self._phi = np.zeros((1, outside + 1, 2, rank))
        _fill_nearly_orthogonal(self._phi[0, :outside].reshape(-1, rank), rng)

        # List n leads to state n and pays nothing. One more list leaves the tree and pays 1.
        lists = np.full((horizon, outside + 1, 2), outside, np.uint32)
        for step in range(horizon - 1):
            lists[step, : 2**step] = np.arange(2 ** (step + 1)).reshape(-1, 2)
        lists[-1].flat[self.leaf] = outside + 1
        owner = np.arange(outside + 2)
        super().__init__(
            lists,
            Outcomes(owner, 1.0, np.minimum(owner, outside), 1.0 * (owner > outside)),
            horizon,
            initial=np.eye(1, outside + 1)[0],
            return_range=(0.0, 1.0),
            feature_map=feature_table(self._phi),
        )

    @property
    def phi(self) -> Floats:
        """The features, as a read-only view of shape (H, S, 2, d)."""
        return every_step(self._phi, self.horizon)

    @property
    def fit_weights(self) -> Floats:
        """w with shape (H, d): any policy's Q at step h is near φ·w[h] times its largest value."""
        return read_only(self._fit[0])

    @property
    def fit_error(self) -> float:
        """The ε reached: the largest error of `fit_weights`, over all policies, steps and pairs."""
        return self._fit[1]

    @cached_property
    def _fit(self) -> tuple[Floats, float]:
        vectors = self._phi.reshape(-1, self._phi.shape[-1])
        on_path = self.leaf >> np.arange(self.horizon)[::-1]
        overlap = np.array(
            [np.abs(np.delete(vectors @ vectors[pair], pair)).max() for pair in on_path]
        )
        # Shrinking makes the error at the pair itself equal to the largest elsewhere.
        return vectors[on_path] / (1 + overlap[:, None]), float(np.max(overlap / (1 + overlap)))

    def painter(self) -> "Painter":
        from .tree_picture import TreePainter

        return TreePainter(self)

    def keys(self) -> dict[str, Any]:
        return {"left": 0, "right": 1}


def _fill_nearly_orthogonal(vectors: Floats, rng: np.random.Generator) -> None:
    """Unit vectors whose inner products are at most (k - 1)/√p, by Weil's bound.

    Each holds the real and imaginary parts of exp(2πi·f(x)/p)/√p at x = 0, ..., p - 1, or of i
    times that, for its own polynomial f of degree at most k without a constant term. Random
    vectors would overlap about twice as much.
    """
    count, rank = vectors.shape
    prime = next(
        n for n in range(rank // 2, 2, -1) if all(n % k for k in range(2, math.isqrt(n) + 1))
    )
    degree = next(k for k in range(1, count) if 2 * prime**k >= count)
    if degree >= prime:
        raise ValueError(f"rank={rank} is too small to tell {count:,} leaves apart: raise it")
    codes = rng.choice(2 * prime**degree, count, replace=False)
    powers = np.arange(prime) ** np.arange(1, degree + 1)[:, None] % prime
    roots = np.exp(2j * np.pi * np.arange(prime) / prime) / math.sqrt(prime)
    for first in range(0, count, _BLOCK):
        polynomial, is_turned = np.divmod(codes[first : first + _BLOCK, None], 2)
        coefficients = polynomial // prime ** np.arange(degree) % prime
        waves = roots[coefficients @ powers % prime] * np.where(is_turned, 1j, 1)
        vectors[first : first + _BLOCK, : 2 * prime] = waves.view(np.float64)

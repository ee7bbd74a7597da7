"""A near-optimal design: few points whose regression predicts well at all the others."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints

# The largest leverage, as a multiple of the dimension. No design gets below 1.
SLACK = 2.0
# A direction this much shorter than the longest counts as absent from the features.
_NEGLIGIBLE = 1e-9


class Design(NamedTuple):
    """A distribution ρ on a core set of rows, with φᵀG⁻¹φ ≤ 2d for every row; G = Σ ρφφᵀ."""

    core: Ints
    shares: Floats
    estimator: Floats  # (d, core), which turns targets into the weighted least-squares weights


def near_optimal_design(features: Floats) -> Design:
    """Frank-Wolfe on log det G, from rows that span a large volume. d is the features' rank."""
    from scipy.linalg import qr

    # Leverages do not depend on the basis, so work in an orthonormal one.
    lengths = np.abs(features).max(axis=0)
    lengths[lengths == 0] = 1
    rows, singular, axes = np.linalg.svd(features / lengths, full_matrices=False)
    rank = int(np.sum(singular > _NEGLIGIBLE * singular[0]))
    if rank == 0:
        return Design(np.zeros(1, np.int64), np.ones(1), np.zeros((features.shape[1], 1)))
    rows, to_weights = rows[:, :rank], axes[:rank].T / singular[:rank] / lengths[:, None]

    shares = np.zeros(len(rows))
    basis = qr(rows.T, mode="r", pivoting=True)[-1][:rank]
    shares[basis] = 1 / rank
    inverse = rank * np.linalg.inv(rows[basis].T @ rows[basis])
    leverages = np.einsum("ij,ij->i", rows @ inverse, rows)
    while (largest := leverages[worst := leverages.argmax()]) > SLACK * rank:
        # The best step towards that row alone, and Sherman-Morrison for what follows from it.
        step = (largest / rank - 1) / (largest - 1)
        shares *= 1 - step
        shares[worst] += step
        pull = inverse @ rows[worst]
        gain = step / (1 - step + step * largest)
        inverse = (inverse - gain * np.outer(pull, pull)) / (1 - step)
        leverages = (leverages - gain * (rows @ pull) ** 2) / (1 - step)

    core = np.flatnonzero(shares)
    return Design(core, shares[core], to_weights @ inverse @ (rows[core].T * shares[core]))

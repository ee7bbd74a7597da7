"""The systems that have names."""

from typing import Any

import numpy as np

from ...core import checks

PRESETS: dict[str, dict[str, Any]] = {
    "laplacian": {
        "A": [[1.01, 0.01, 0], [0.01, 1.01, 0.01], [0, 0.01, 1.01]],
        "B": np.eye(3),
        "Q": 10,
    },
    "boeing747": {
        "A": [
            [0.99, 0.03, -0.02, -0.32],
            [0.01, 0.47, 4.7, 0],
            [0.02, -0.06, 0.4, 0],
            [0.01, -0.04, 0.72, 0.99],
        ],
        "B": [[0.01, 0.99], [-3.44, 1.66], [-0.83, 0.44], [-0.47, 0.25]],
    },
    "double-integrator": {"A": [[1, 0.1], [0, 1]], "B": [[0], [0.1]], "noise_cov": 0.1},
}
SYSTEMS = (*PRESETS, "random")

_RANDOM_STATES = 4
_RANDOM_RADIUS = 1.05


def named_system(name: str, state_dim: Any, action_dim: Any, instance: int) -> dict[str, Any]:
    """The matrices of a system, apart from those that are the identity."""
    if name in PRESETS:
        return PRESETS[name]
    n = _RANDOM_STATES if state_dim is None else checks.integer("state_dim", state_dim)
    m = (n + 1) // 2 if action_dim is None else checks.integer("action_dim", action_dim)
    checks.memory(f"state_dim={n:,} with action_dim={m:,}", 200 * (n + m) ** 2)
    # Gaussian matrices are controllable with probability 1. RandomState's stream never changes.
    draws = np.random.RandomState(instance)
    drift = draws.standard_normal((n, n))
    drift *= _RANDOM_RADIUS / np.abs(np.linalg.eigvals(drift)).max()
    inputs = draws.standard_normal((n, m))
    return {"A": drift, "B": inputs / np.linalg.norm(inputs, axis=0)}

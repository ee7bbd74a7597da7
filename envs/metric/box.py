"""What the metric families share: the unit box, and rewards in [0, 1]."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ...core.arrays import read_only
from ...core.compiled import kernel
from ...core.encodings import with_step
from ...core.problem import Problem


@kernel
def clipped(coordinate: float) -> float:
    """An action outside the box counts as the nearest one inside, for rewards and for regret."""
    return min(max(coordinate, 0.0), 1.0)


def box_problem(
    horizon: int, lipschitz: Any, state_dim: int = 1, action_dim: int = 1, **more: Any
) -> Problem:
    """A problem on the unit box. `lipschitz` is one constant, or one for each step."""
    return Problem(
        encoding=with_step(Box(0.0, 1.0, (state_dim,), np.float64), horizon),
        action_space=Box(0.0, 1.0, (action_dim,), np.float64),
        horizon=horizon,
        reward_range=(0.0, 1.0),
        return_range=(0.0, float(horizon)),
        lipschitz=read_only(np.full(horizon, lipschitz, np.float64)),
        **more,
    )

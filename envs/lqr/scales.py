"""How large good actions are, and how costly bad ones can be."""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.binding import call
from ...core.compiled import kernel
from ...core.riccati import LinearSystem, Riccati, new_riccati
from .values import solved

_MARGIN = 5
# Building a large constant system must stay quick, so its pilot covers only this many steps: the
# greater of the least, and what the operations pay for.
_PILOT_LEAST_STEPS, _PILOT_OPERATIONS = 100, 2e7


def optimal_sizes(system: LinearSystem, start_moment: Floats, horizon: int) -> Floats:
    """For each entry of (s, a), its largest root mean square at any step of optimal play."""
    d = system.theta.shape[2]
    if system.is_constant():
        horizon = min(horizon, max(_PILOT_LEAST_STEPS, int(_PILOT_OPERATIONS / d**3)))
    peaks, moment = np.zeros(d), start_moment.copy()
    call(_find_peaks, solved(system, horizon), system, moment, np.zeros((d, d)), peaks)
    return np.sqrt(peaks)


@kernel
def _find_peaks(
    policy: Riccati, system: LinearSystem, moment: Floats, joint: Floats, peaks: Floats
) -> None:
    for step in range(len(policy.gains)):
        policy.propagate(system, step, moment, joint)
        for i in range(len(peaks)):
            if peaks[i] < joint[i, i] < math.inf:
                peaks[i] = joint[i, i]


def action_limits(sizes: Floats) -> Floats:
    """Five times the sizes, rounded up to one digit so that they tell a learner little."""
    limits = np.where(sizes > 0, _MARGIN * sizes, 1.0)
    digit = 10 ** np.floor(np.log10(limits))
    return np.array([float(f"{limit:.0e}") for limit in np.ceil(limits / digit) * digit])


def worst_costs(system: LinearSystem, limits: Floats, horizon: int) -> tuple[Floats, Floats]:
    """P and c such that sᵀPs + c bounds the expected cost of any play within the limits.

    For any e > 0, (x + y)ᵀP(x + y) ≤ (1 + e) xᵀPx + (1 + 1/e) yᵀPy. With x = As, y = Ba and
    e = 1/H, the first term is the cost of doing nothing in a slightly faster system. Where that
    overflows, c is infinite.
    """
    n = system.theta.shape[1]
    idle = new_riccati(horizon, n, len(limits))
    call(Riccati.evaluate, idle, system._replace(theta=system.theta * math.sqrt(1 + 1 / horizon)))
    inputs = system.theta[:, :, n:]
    with np.errstate(over="ignore", invalid="ignore"):
        pushes = (1 + horizon) * inputs.mT @ idle.quadratic[1:] @ inputs
        step_costs = np.abs(system.costs[:, n:, n:] + pushes) @ limits @ limits
        return idle.quadratic, idle.constant[:horizon] + np.cumsum(step_costs[::-1])[::-1]

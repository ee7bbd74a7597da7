"""The quickest way to the goal, among plans of three legs: right, then left, then right.

The first two legs may be empty, and the car may coast for one step before the second and before
the third. Coasting is half a step's delay of the reversal, which now and then saves a whole step.
"""

import math

from ...core.compiled import kernel, large_kernel
from .dynamics import COAST, FORCE, GOAL, GRAVITY, LEFT, RIGHT, TOP_SPEED, WALL, at_goal, drive

# More steps than any state needs.
_TOO_LONG = 120
# Gravity swings the car no faster than a spring whose half period is π / √(3 × GRAVITY) = 36 steps,
# and by the maximum principle the throttle of a quickest plan reverses no faster than that.
_SHORTEST_MIDDLE_LEG = 30


@kernel
def _energy(position: float, velocity: float) -> float:
    """What full throttle to the right conserves, to within 1e-5. The wall only takes from it."""
    middle = position - velocity / 2
    return velocity**2 / 2 + GRAVITY / 3 * math.sin(3 * middle) - FORCE * middle


# Past the crest the engine is stronger than gravity.
_CREST = math.acos(FORCE / GRAVITY) / 3
_ENERGY_TO_PASS = _energy(_CREST, 0.0) - 2e-5


@large_kernel
def quickest_plan(position: float, velocity: float) -> tuple[int, int]:
    """The number of steps to the goal, and the first action."""
    if at_goal(position, velocity):
        return 0, RIGHT

    # At full throttle: the best time, and the shortest and longest first leg that achieve it.
    best, action, shortest, longest = _TOO_LONG, RIGHT, 0, 0
    x, v, first = position, velocity, 0
    while first < best and not at_goal(x, v):
        rest, opening = _back_up_and_dash(x, v, first > 0, False, best + 1 - first)
        if first + rest < best:
            best, action, shortest = first + rest, RIGHT if first else opening, first
        if first + rest == best:
            longest = first
        x, v = drive(x, v, RIGHT)
        first += 1

    # Half a step matters only next to the best plans.
    x, v = position, velocity
    for first in range(longest + 1):
        if first >= shortest - 1:
            rest, opening = _back_up_and_dash(x, v, first > 0, True, best - first)
            if first + rest < best:
                best, action = first + rest, RIGHT if first else opening
            coasted_x, coasted_v = drive(x, v, COAST)
            rest = _back_up_and_dash(coasted_x, coasted_v, first > 0, True, best - first - 1)[0]
            if first + 1 + rest < best:
                best, action = first + 1 + rest, RIGHT if first else COAST
        x, v = drive(x, v, RIGHT)
    return best, action


@large_kernel
def _back_up_and_dash(
    position: float, velocity: float, is_middle_leg: bool, may_coast: bool, limit: int
) -> tuple[int, int]:
    """The steps and first action of the best last two legs, or `limit` if none is quicker."""
    action, left = RIGHT, 0
    while left < limit:
        has_stopped = left > 0 and position == WALL
        if has_stopped or not is_middle_leg or left >= _SHORTEST_MIDDLE_LEG:
            steps = left + _dash(position, velocity, limit - left)
            if steps < limit:
                limit, action = steps, LEFT if left else RIGHT
            if may_coast:
                coasted_x, coasted_v = drive(position, velocity, COAST)
                steps = left + 1 + _dash(coasted_x, coasted_v, limit - left - 1)
                if steps < limit:
                    limit, action = steps, LEFT if left else COAST
        if has_stopped:
            break
        position, velocity = drive(position, velocity, LEFT)
        left += 1
    return limit, action


@kernel
def _dash(position: float, velocity: float, limit: int) -> int:
    """The steps to the goal at full throttle to the right, or `limit` if that is no quicker."""
    if position < _CREST and _energy(position, velocity) < _ENERGY_TO_PASS:
        return limit
    for steps in range(limit):
        if at_goal(position, velocity):
            return steps
        if position + (limit - steps) * TOP_SPEED < GOAL:
            break
        was_climbing = velocity > 0
        position, velocity = drive(position, velocity, RIGHT)
        if was_climbing and velocity < 0:
            break
    return limit

"""The quickest way to the goal among full-throttle plans: right, then left, then right.

Any of the first two legs may be empty. What is left of such a plan after a step is such a plan too,
so following the search from state to state takes exactly as long as it first said.
"""

from ...core.compiled import kernel, large_kernel
from .dynamics import GOAL, LEFT, RIGHT, TOP_SPEED, WALL, at_goal, drive

# More steps than any state needs.
TOO_LONG = 128
# Gravity swings the car no faster than a spring whose half period is π / √(3 × GRAVITY) = 36 steps,
# and by the maximum principle the throttle of a quickest plan reverses no faster than that.
_SHORTEST_MIDDLE_LEG = 30


@large_kernel
def quickest_plan(position: float, velocity: float) -> tuple[int, int, int]:
    """The steps of the first leg to the right, of the leg to the left, and of the whole plan."""
    if at_goal(position, velocity):
        return 0, 0, 0
    best = (0, 0, _dash(position, velocity, TOO_LONG))
    shortest_left, first = 1, 0
    while first + shortest_left < best[2]:
        left, steps = _back_up_and_dash(position, velocity, shortest_left, best[2] - first)
        if first + steps < best[2]:
            best = (first, left, first + steps)
        position, velocity = drive(position, velocity, RIGHT)
        shortest_left, first = _SHORTEST_MIDDLE_LEG, first + 1
    return best


@kernel
def _back_up_and_dash(
    position: float, velocity: float, shortest_left: int, limit: int
) -> tuple[int, int]:
    """The best number of steps to the left and the total, or `limit` if none is quicker."""
    best_left, left = 0, 0
    while left < limit:
        position, velocity = drive(position, velocity, LEFT)
        left += 1
        if left >= shortest_left or position == WALL or at_goal(position, velocity):
            steps = left + _dash(position, velocity, limit - left)
            if steps < limit:
                best_left, limit = left, steps
        if position == WALL:
            break
    return best_left, limit


@kernel
def _dash(position: float, velocity: float, limit: int) -> int:
    """The steps to the goal at full throttle to the right, or `limit` if that is no quicker."""
    steps = 0
    while not at_goal(position, velocity):
        if position + (limit - 1 - steps) * TOP_SPEED < GOAL - 1e-9 or steps >= limit:
            return limit
        was_climbing = velocity > 0
        position, velocity = drive(position, velocity, RIGHT)
        if was_climbing and velocity < 0:
            return limit
        steps += 1
    return steps

"""A lower bound on MountainCar's steps to the goal, over every sequence of actions.

Region k covers all states that can reach the goal within k steps. It is the preimage of region
k - 1 under each of the three actions, kept as polygons. Every approximation rounds outwards, so a
state outside region k needs more than k steps. Nothing here comes from regretgym.
"""

from functools import cache

import numpy as np
import shapely

from .car_search import successors

STATES = shapely.box(-1.2, -0.07, 0.6, 0.07)
# Gravity bends an edge of this length by at most 0.0225 × length² / 8 = 4.5e-10.
LONGEST_EDGE = 4e-4
SIMPLIFICATION = 5e-10
# Covers the bending, the simplification and rounding.
PADDING = 1.2e-9


@cache
def regions():
    """Region 0, 1, 2 and so on, up to the one that covers every state."""
    goal = shapely.box(0.5, 0.0, 0.7, 0.07).buffer(PADDING, join_style="mitre")
    found = [goal]
    while not found[-1].covers(STATES):
        found.append(shapely.union(_preimage(found[-1]), goal))
    shapely.prepare(found)
    return found


def _preimage(region):
    if region.intersects(shapely.Point(-1.2, 0.0)):  # the wall stops whatever runs into it
        region = shapely.union(region, shapely.box(-1.3, -0.07, -1.2, 0.0))
    # From (next position, next velocity) to (position, next velocity).
    moved = shapely.transform(region, lambda p: np.column_stack([p[:, 0] - p[:, 1], p[:, 1]]))
    beyond_top_speed = [
        shapely.box(part.bounds[0], limit, part.bounds[2], limit * 1.1)
        for limit in (-0.07, 0.07)
        for part in shapely.get_parts(moved & shapely.LineString([(-2, limit), (2, limit)]))
        if not part.is_empty
    ]
    moved = shapely.union_all([moved, *beyond_top_speed])
    pushed = shapely.union_all(
        [shapely.transform(moved, lambda p, push=push: p - (0, push)) for push in (-1e-3, 0, 1e-3)]
    )
    before_gravity = shapely.transform(
        pushed.segmentize(LONGEST_EDGE),
        lambda p: np.column_stack([p[:, 0], p[:, 1] + 0.0025 * np.cos(3 * p[:, 0])]),
    )
    inside = shapely.make_valid(before_gravity) & STATES
    return inside.simplify(SIMPLIFICATION).buffer(PADDING, join_style="mitre")


def fewest_possible_steps(states):
    """For each state, a number of steps that no plan can beat."""
    return np.argmax([shapely.intersects_xy(region, states) for region in regions()], axis=0)


def can_arrive(state, steps):
    """Whether any actions reach the goal within `steps`: a full search, pruned by the regions."""
    x, v = np.array(state, float)[:, None]
    for steps_left in reversed(range(steps)):
        if ((x >= 0.5) & (v >= 0)).any():
            break
        x, v = successors(x, v)
        hopeful = shapely.intersects_xy(regions()[steps_left], x, v)
        x, v = np.unique([x[hopeful], v[hopeful]], axis=1)
    return bool(((x >= 0.5) & (v >= 0)).any())


def states_near_edges(per_region, depth, rng):
    """States at this depth inside each region: where a plan that is nearly right is a step late."""
    inner = (region.buffer(-depth, join_style="mitre") & STATES for region in regions()[1:-1])
    return np.concatenate([rng.choice(shapely.get_coordinates(each), per_region) for each in inner])

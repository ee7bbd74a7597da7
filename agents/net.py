"""The uniform ε-net, which turns any bounded problem into a table."""

import math
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Discrete

from ..core import checks, points
from ..core.arrays import Floats, Point
from ..core.compiled import compiled
from ..core.problem import Problem


@compiled
class BoxNet(NamedTuple):
    """A box, cut into `side` equal slots along each coordinate. The first varies slowest."""

    low: Floats
    width: Floats  # of a slot
    density: Floats  # slots per unit; 0 where the box is flat
    side: int

    def size(self) -> int:
        """The number of cells."""
        return self.side ** len(self.low)

    def slot(self, point: Point, axis: int) -> int:
        """The slot of one coordinate. A point outside the box belongs to the nearest."""
        position = (point[axis] - self.low[axis]) * self.density[axis]
        return int(min(max(position, 0.0), self.side - 1.0))

    def coordinate(self, axis: int, position: float) -> float:
        """The coordinate that lies this many slots from the low end."""
        return self.low[axis] + position * self.width[axis]

    def cell(self, point: Point) -> int:
        """The cell that holds the point."""
        cell = 0
        for axis in range(len(self.low)):
            cell = cell * self.side + self.slot(point, axis)
        return cell

    def center(self, cell: int, point: Point) -> None:
        """Write the cell's centre."""
        for axis in range(len(self.low) - 1, 0, -1):
            point[axis] = self.coordinate(axis, cell % self.side + 0.5)
            cell //= self.side
        point[0] = self.coordinate(0, cell + 0.5)


@compiled
class FiniteNet(NamedTuple):
    """A finite space, with a cell for each element."""

    elements: int

    def size(self) -> int:
        """The number of cells."""
        return self.elements

    def cell(self, point: Point) -> int:
        """The element itself."""
        return point[0]

    def center(self, cell: int, point: Point) -> None:
        """Write the element."""
        point[0] = cell


@compiled
class Net(NamedTuple):
    """Cells of states and of actions: `states.cell(state)`, `actions.center(cell, action)`."""

    states: Any  # a BoxNet or a FiniteNet
    actions: Any
    n_states: int
    n_actions: int


def box_net(low: Any, high: Any, side: int) -> BoxNet:
    """The net of a box with any shape."""
    low, high = (np.array(end, np.float64).ravel() for end in (low, high))
    density = np.divide(side, high - low, out=np.zeros(len(low)), where=high > low)
    return BoxNet(low, (high - low) / side, density, side)


def dimension(space: Any) -> int:
    """The number of continuous coordinates."""
    return points.width(space) if isinstance(space, Box) else 0


def new_net(
    problem: Problem,
    bytes_per_pair: float,
    episodes: int = 1,
    epsilon: float | None = None,
    fineness: float = 1.0,
) -> Net:
    """The net of a bounded problem. Discrete spaces stay as they are.

    Args:
        problem: The spaces and the horizon.
        bytes_per_pair: What the caller will store for each state cell and action cell, over all
            steps. A net that would not fit in memory is refused.
        episodes: The budget K, which sets ε = (KH)^(-1/(d + 2)) in d continuous dimensions: the
            size that balances the errors of estimation and of discretisation.
        epsilon: In place of that, the largest width of a cell as a share of the box's side.
        fineness: Divides ε.
    """
    spaces = (problem.state_space, problem.action_space)
    dimensions = sum(map(dimension, spaces))
    samples = checks.integer("episodes", episodes, 1, 2**63) * problem.horizon
    if epsilon is None:
        epsilon = samples ** (-1 / (dimensions + 2))
    slots = checks.positive("fineness", fineness) / checks.positive("epsilon", epsilon)
    side = max(1, math.ceil(min(slots, 1e18) * (1 - 1e-12)))  # 1 / (1 / 49) exceeds 49

    finite_pairs = math.prod(int(space.n) for space in spaces if isinstance(space, Discrete))
    what = f"A table of {finite_pairs:,} state-action pairs"
    if dimensions:
        what = f"A net with {side:,} cells a side in {dimensions:,} dimensions"
    checks.memory(what, bytes_per_pair * finite_pairs * capped_power(side, dimensions))
    states, actions = (
        box_net(space.low, space.high, side) if isinstance(space, Box) else FiniteNet(int(space.n))
        for space in spaces
    )
    return Net(states, actions, states.size(), actions.size())


def capped_power(base: int, exponent: int) -> float:
    """A count of cells that may be astronomical: infinite once it is far beyond any memory."""
    return float(base**exponent) if exponent * math.log2(base) < 80 else math.inf

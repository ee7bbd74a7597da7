"""Features of a point in a bounded `Box`: tile coding, radial basis functions and Fourier terms."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from gymnasium.spaces import Box

from . import checks, points
from .arrays import Floats, Point, copy
from .compiled import compiled, kernel, large_kernel

KINDS = ("tiles", "rbf", "fourier")
TILINGS = 4
# The default resolution is the finest that keeps one grid within this many points, up to _FINEST.
_GRID_POINTS = 256
_FINEST = {"tiles": 9, "rbf": 7, "fourier": 7}
_MOST_DEFAULT_AXES = 8


class Basis(Protocol):
    """A `@compiled` tuple that computes the features of a state."""

    @property
    def size(self) -> int: ...

    @property
    def ones(self) -> int:
        """How many features are 1, if all the others are 0; otherwise 0."""
        ...

    def write(self, state: Point, out: Floats) -> None:
        """Write the state's features into `out`."""


@kernel
def _unit(box: Floats, state: Point, axis: int) -> float:
    """A coordinate, scaled and clipped to [0, 1]. `box` holds the low ends and the widths."""
    return min(max((state[axis] - box[0, axis]) / box[1, axis], 0.0), 1.0)


@compiled
class Tiles(NamedTuple):
    """Several shifted grids; in each, the tile that holds the state is 1.

    Overlapping tiles have nearby numbers, which keeps the Gram matrix within a narrow band.
    """

    size: int
    ones: int  # the number of grids
    box: Floats
    resolution: int

    @large_kernel
    def write(self, state: Point, out: Floats) -> None:
        for i in range(self.size):
            out[i] = 0.0
        for tiling in range(self.ones):
            tile = 0
            for axis in range(len(state)):
                # Odd multiples keep the shifts off the diagonal.
                shift = tiling * (2 * axis + 1) % self.ones / self.ones
                along = int(_unit(self.box, state, axis) * (self.resolution - 1) + shift)
                tile = tile * self.resolution + along
            out[tile * self.ones + tiling] = 1.0


@compiled
class RadialBasis(NamedTuple):
    """Gaussians on a grid, with a deviation of half its spacing, scaled to sum to 1."""

    size: int
    ones: int
    box: Floats
    resolution: int
    grid: Floats  # (size, axes), whole numbers below the resolution

    @large_kernel
    def write(self, state: Point, out: Floats) -> None:
        total = 0.0
        for i in range(self.size):
            squares = 0.0
            for axis in range(len(state)):
                apart = _unit(self.box, state, axis) * (self.resolution - 1) - self.grid[i, axis]
                squares += apart * apart
            # Far centres are exactly 0, since subnormal numbers would slow every later sum.
            out[i] = math.exp(-2 * squares) if squares < 25 else 0.0
            total += out[i]
        for i in range(self.size):
            out[i] /= total


@compiled
class Fourier(NamedTuple):
    """cos(π c·x), for x scaled to [0, 1] and every c of whole numbers below the resolution."""

    size: int
    ones: int
    box: Floats
    grid: Floats  # (size, axes)

    @large_kernel
    def write(self, state: Point, out: Floats) -> None:
        for i in range(self.size):
            phase = 0.0
            for axis in range(len(state)):
                phase += self.grid[i, axis] * _unit(self.box, state, axis)
            out[i] = math.cos(math.pi * phase)


@compiled
class ObservedBasis(NamedTuple):
    """For states that are features already."""

    size: int
    ones: int

    def write(self, state: Point, out: Floats) -> None:
        copy(state, out)


@compiled
class PerAction(NamedTuple):
    """The feature map that gives each action its own copy of a basis, and zeros elsewhere."""

    dimension: int
    basis: Basis

    def fill(self, step: int, state: Point, action: int, out: Floats) -> None:
        for i in range(self.dimension):
            out[i] = 0.0
        self.basis.write(state, out[action * self.basis.size :])


def per_action(basis: Basis, n_actions: int) -> PerAction:
    """A basis as features of states and actions."""
    return PerAction(basis.size * n_actions, basis)


def new_basis(kind: str, space: Any, resolution: int | None, tilings: int = TILINGS) -> Basis:
    """One of `KINDS`, with `resolution` tiles, centres or frequencies along each axis."""
    box = _box(kind, space)
    axes = box.shape[1]
    if resolution is None:
        if axes > _MOST_DEFAULT_AXES:
            raise ValueError(
                f"{kind} features grow exponentially with the {axes} coordinates of this Box. "
                f"Beyond {_MOST_DEFAULT_AXES}, choose the resolution, or use features of your own."
            )
        resolution = min(int(_GRID_POINTS ** (1 / axes) + 1e-9), _FINEST[kind])
    resolution = checks.integer("resolution", resolution, 2)
    copies = checks.integer("tilings", tilings) if kind == "tiles" else 1
    size = copies * resolution**axes
    checks.memory(f"resolution={resolution} on {axes} coordinates", min(16 * axes * size, 1e300))
    if kind == "tiles":
        return Tiles(size, copies, box, resolution)
    grid = np.indices((resolution,) * axes, np.float64).reshape(axes, size).T.copy()
    return (
        RadialBasis(size, 0, box, resolution, grid)
        if kind == "rbf"
        else Fourier(size, 0, box, grid)
    )


def _box(kind: str, space: Any) -> Floats:
    if not isinstance(space, Box):
        raise ValueError(f"{kind} features need a Box of states, not {space}")
    low, high = points.corners(space)
    if (faults := ~points.bounded_axes(space)).any():
        raise ValueError(
            f"{kind} features need a bounded Box, but {checks.place('state', faults)} has no "
            "bound. Clip the observations to a Box with gymnasium.wrappers.TransformObservation, "
            "or use features of your own."
        )
    return np.array([low, np.where(high > low, high - low, 1.0)])

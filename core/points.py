"""States and actions as compiled code takes them: one vector each, whatever the space."""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

from . import checks
from .arrays import Bools, Floats, Point


def width(space: Space[Any]) -> int:
    """The length of a point of this space."""
    return int(np.prod(space.shape or ()))


def blank(space: Space[Any], *leading: int) -> Point:
    """Zeroed room for one point of the space, or for an array of them."""
    dtype = np.int64 if isinstance(space, Discrete) else np.float64
    return np.zeros((*leading, width(space)), dtype)


def parse(name: str, value: Any, space: Space[Any]) -> Point:
    """A user's point, or array of points, with the point along the last axis.

    In one dimension a plain number is a point, and a list of numbers is a list of points.
    """
    if isinstance(space, Discrete):
        return checks.indices(name, value, int(space.n))[..., None]
    array = checks.finite_array(name, value)
    if width(space) == 1 and array.shape[-1:] != (1,):
        return array[..., None]
    if array.shape[-1:] != (width(space),):
        raise ValueError(
            f"{name} must have {width(space)} numbers along its last axis, not shape {array.shape}"
        )
    return array


def inside(name: str, value: Any, space: Space[Any]) -> Point:
    """`parse`, for points that must also lie in their box, up to float32's rounding."""
    array = parse(name, value, space)
    if isinstance(space, Box):
        slack = 1e-6 * np.abs(array)
        faults = (array + slack < space.low.ravel()) | (array - slack > space.high.ravel())
        if faults.any():
            raise ValueError(
                f"{checks.place(name, faults)} is {array[faults][0]:g}, outside {space}"
            )
        return np.clip(array, space.low.ravel(), space.high.ravel())
    return array


def finite_vector(value: Any, length: int) -> Point | None:
    """One point of a box, or None if it is not one. This is quick enough for every step."""
    try:
        numbers = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        return None
    numbers = numbers if numbers.ndim == 1 else numbers.ravel()
    return numbers if len(numbers) == length and math.isfinite(sum(numbers.tolist())) else None


def present(points: Point, space: Space[Any]) -> Any:
    """Points as users expect them: the inverse of `parse`."""
    if isinstance(space, Box):
        return points
    return points[..., 0] if points.ndim > 1 else int(points[0])


def broadcast(*arrays: Point) -> tuple[tuple[int, ...], list[Point]]:
    """The common leading shape of arrays of points, and each as a fresh list of rows."""
    shape = np.broadcast_shapes(*(array.shape[:-1] for array in arrays))
    spread = (np.broadcast_to(array, (*shape, array.shape[-1])) for array in arrays)
    return shape, [np.array(array, order="C").reshape(-1, array.shape[-1]) for array in spread]


def corners(space: Box) -> Floats:
    """The low and the high corner, with shape (2, width)."""
    return np.array([space.low.ravel(), space.high.ravel()], np.float64)


def bounded_axes(space: Box) -> Bools:
    """Which coordinates have bounds. Some environments write "none" as the largest float32."""
    return np.abs(corners(space)).max(axis=0) < 1e30

"""Names for the array types, and the helpers that compiled code lacks."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compiled import kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
# Unsigned, so that compiled code skips the test for a negative index.
Indices = NDArray[np.uint32]
# A state or an action in compiled code: int64 of length 1 if it is discrete, otherwise float64.
Point = NDArray[Any]


@kernel
def copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    """`target[:] = source` for vectors; the slice form may allocate, and compiles slowly."""
    if len(source) == 1:  # most states and actions; a loop's set-up would cost more than the copy
        target[0] = source[0]
        return
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def layer_at(layers: Sized, step: int) -> int:
    """Which layer holds at this step, where there is one for each step or one for all."""
    return min(step, len(layers) - 1)


def every_step(layers: NDArray[Any], horizon: int) -> NDArray[Any]:
    """A read-only view with one layer for each step."""
    return np.broadcast_to(layers, (horizon, *layers.shape[1:]))


def widened(array: NDArray[Any], length: int, axis: int = 0) -> NDArray[Any]:
    """A copy of the array, padded with zeros to `length` along `axis`."""
    padding = [(0, 0)] * array.ndim
    padding[axis] = (0, length - array.shape[axis])
    return np.pad(array, padding)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view through which users cannot change the array."""
    view = array.view()
    view.flags.writeable = False
    return view

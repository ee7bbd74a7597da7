"""Read a user's matrices: arrays, nested lists or scalars, constant or one for each step."""

from typing import Any

import numpy as np

from ...core import checks
from ...core.arrays import Bools, Floats
from ...core.riccati import fewest_layers

# Squares of states up to this size, and their products with costs, are still finite.
LARGEST_STATE = 1e75
# Matrices that were rounded to float32 are off by less than this.
_ROUNDING = 1e-6


def numbers(name: str, value: Any) -> Floats:
    """A finite array. A fault in a list of matrices is reported with its step."""
    try:
        array = checks.finite_array(name, value)
    except ValueError:
        _blame_step(name, value)
        raise
    if array.size == 0 or array.ndim > 3:
        raise ValueError(f"{name} must be a matrix, or one for each step, not shape {array.shape}")
    if (faults := np.abs(array) > LARGEST_STATE).any():
        raise ValueError(f"{checks.place(name, faults)} is beyond ±{LARGEST_STATE:g}")
    return array


def _blame_step(name: str, value: Any) -> None:
    try:
        first = np.asarray(value[0], np.float64)
    except (LookupError, TypeError, ValueError):
        return
    if first.ndim != 2:
        return
    for step, entry in enumerate(value):
        try:
            matrix = checks.finite_array(name, entry)
        except ValueError as error:
            raise ValueError(f"{name} at step {step}: {error}") from None
        if matrix.shape != first.shape:
            raise ValueError(
                f"{name} at step {step} has shape {matrix.shape}, but {first.shape} at step 0"
            ) from None


def layers(name: str, array: Floats, shape: tuple[int, int], horizon: int) -> Floats:
    """One matrix of this shape for each step, or one for all.

    A scalar is a multiple of the identity. A vector is a diagonal, or the one column of a matrix;
    for a 1×1 matrix, it holds a number for each step.
    """
    rows, columns = shape
    if array.ndim == 0 and rows == columns:
        return array * np.eye(rows)[None]
    if array.shape == (rows,) and columns in (1, rows):
        return (array[:, None] if columns == 1 else np.diag(array))[None]
    if array.shape == shape:
        return array[None]
    if array.shape == (horizon, *shape) or (array.shape == (horizon,) and shape == (1, 1)):
        return fewest_layers(array.reshape(horizon, *shape))
    if array.shape[1:] == shape:
        raise ValueError(f"{name} has matrices for {len(array)} steps, but needs {horizon}")
    per_step = f", or {(horizon, *shape)} for one at each step" if horizon > 1 else ""
    raise ValueError(f"{name} must have shape {shape}{per_step}, not {array.shape}")


def semidefinite(name: str, matrices: Floats, *, strictly: bool = False) -> Floats:
    """Symmetric layers with no negative eigenvalue, rid of any that rounding caused."""
    # Scaling by the diagonal keeps large entries from hiding a fault among the small ones.
    diagonal = np.abs(np.diagonal(matrices, axis1=1, axis2=2))
    diagonal = np.maximum(diagonal, 1e-9 * diagonal.max(axis=1, keepdims=True))
    roots = np.sqrt(np.where(diagonal > 0, diagonal, 1e-200))
    scale = roots[:, :, None] * roots[:, None, :]
    asymmetry = np.abs(matrices - matrices.mT) / scale
    _refuse(name, asymmetry.max(axis=(1, 2)) > _ROUNDING, "symmetric")
    matrices = (matrices + matrices.mT) / 2
    values, vectors = np.linalg.eigh(matrices / scale)
    if strictly:
        _refuse(name, values[:, 0] < 1e-14, "positive definite")
    _refuse(name, values[:, 0] < -_ROUNDING, "positive semidefinite")
    return matrices - scale * (vectors * np.minimum(values, 0)[:, None] @ vectors.mT)


def _refuse(name: str, faults: Bools, quality: str) -> None:
    if faults.any():
        where = f" at step {faults.argmax()}" if len(faults) > 1 else ""
        raise ValueError(f"{name}{where} is not {quality}")


def square_roots(matrices: Floats) -> Floats:
    """The symmetric root of each layer. Unlike Cholesky's, it exists for singular ones too."""
    values, vectors = np.linalg.eigh(matrices)
    return vectors * np.sqrt(np.maximum(values, 0))[:, None] @ vectors.mT


def vector(name: str, value: Any, length: int) -> Floats:
    """A vector, or one number for all its entries."""
    array = numbers(name, value)
    if array.shape not in ((), (length,), (length, 1)):
        raise ValueError(f"{name} must be one number or {length}, not shape {array.shape}")
    return np.zeros(length) + array.ravel()

"""Products and sums of matrices for kernels, written into arrays that the caller owns."""

from .arrays import Floats
from .compiled import kernel, large_kernel
from .linalg import add_scaled

# From this length on, vector instructions along a row repay the cost of starting them.
_LONG_ROW = 16


@kernel
def quadratic_form(matrix: Floats, vector: Floats) -> float:
    """vᵀMv."""
    total = 0.0
    for i in range(len(vector)):
        row = 0.0
        for j in range(len(vector)):
            row += matrix[i, j] * vector[j]
        total += vector[i] * row
    return total


@kernel
def transform(matrix: Floats, vector: Floats, out: Floats) -> None:
    """`out = matrix @ vector`, over the first `len(vector)` columns."""
    for i in range(len(out)):
        total = 0.0
        for j in range(len(vector)):
            total += matrix[i, j] * vector[j]
        out[i] = total


@large_kernel
def multiply(left: Floats, right: Floats, out: Floats) -> None:
    """`out = left @ right`, where `out` is neither of them."""
    if out.shape[1] >= _LONG_ROW:
        clear(out)
        for i in range(out.shape[0]):
            for k in range(left.shape[1]):
                add_scaled(left[i, k], right[k], out[i])
        return
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            total = 0.0
            for k in range(left.shape[1]):
                total += left[i, k] * right[k, j]
            out[i, j] = total


@kernel
def inner(first: Floats, second: Floats) -> float:
    """The sum of the products of entries: tr(XᵀY)."""
    total = 0.0
    for i in range(first.shape[0]):
        for j in range(first.shape[1]):
            total += first[i, j] * second[i, j]
    return total


@kernel
def clear(matrix: Floats) -> None:
    """`matrix[:] = 0`."""
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            matrix[i, j] = 0.0


@kernel
def assign(source: Floats, target: Floats) -> None:
    """`target[:] = source`."""
    for i in range(target.shape[0]):
        for j in range(target.shape[1]):
            target[i, j] = source[i, j]


@kernel
def accumulate(weight: float, source: Floats, target: Floats) -> None:
    """`target += weight * source`."""
    for i in range(target.shape[0]):
        for j in range(target.shape[1]):
            target[i, j] += weight * source[i, j]

"""Dense linear algebra for kernels: nothing here allocates, and all of it compiles quickly.

A `factor` is the lower-triangular L with L Lᵀ = Σ, as `numpy.linalg.cholesky` gives it. Only lower
triangles are read.
"""

import math

from .arrays import Floats
from .compiled import kernel, large_kernel, vector_kernel


@vector_kernel
def dot(first: Floats, second: Floats) -> float:
    """The sum of products over the length of `first`; `second` may be longer."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def add_scaled(weight: float, source: Floats, target: Floats) -> None:
    """`target += weight * source`, over the length of `source`."""
    for i in range(len(source)):
        target[i] += weight * source[i]


@large_kernel
def cholesky(matrix: Floats, factor: Floats) -> bool:
    """Write the factor of a symmetric matrix, which may be `factor` itself.

    Returns False, with `factor` half written, if the matrix is not finite and positive definite.
    """
    size = len(matrix)
    for i in range(size):
        row = factor[i]
        for j in range(i):
            row[j] = (matrix[i, j] - dot(row[:j], factor[j])) / factor[j, j]
        pivot = matrix[i, i] - dot(row[:i], row)
        if not 0 < pivot < math.inf:
            return False
        row[i] = math.sqrt(pivot)
        for j in range(i + 1, size):
            row[j] = 0.0
    return True


@large_kernel
def cholesky_update(factor: Floats, vector: Floats) -> None:
    """Turn the factor of Σ into that of Σ + vvᵀ, and use up `vector`.

    It rotates (Givens) and never forms Σ, so it cannot fail, however badly Σ is conditioned.
    """
    for j in range(len(factor)):
        if vector[j] != 0:
            rotate(factor[j:, j], vector[j:])


@kernel
def rotate(line: Floats, vector: Floats) -> None:
    """Turn `vector` into a factor's line, which starts on the diagonal, until `vector[0]` is 0."""
    diagonal = math.sqrt(line[0] * line[0] + vector[0] * vector[0])
    cosine, sine = line[0] / diagonal, vector[0] / diagonal
    line[0], vector[0] = diagonal, 0.0
    entries, rest = line[1:], vector[1:]
    for i in range(len(entries)):
        entry = entries[i]
        entries[i] = cosine * entry + sine * rest[i]
        rest[i] = cosine * rest[i] - sine * entry


@large_kernel
def forward_substitute(factor: Floats, vector: Floats) -> None:
    """Replace v by L⁻¹v, whose length is that of v in the norm of Σ⁻¹."""
    for i in range(len(factor)):
        vector[i] = (vector[i] - dot(vector[:i], factor[i])) / factor[i, i]


@large_kernel
def back_substitute(factor: Floats, vector: Floats) -> None:
    """Replace v by L⁻ᵀv, which turns standard normals into a draw from N(0, Σ⁻¹)."""
    for i in range(len(factor) - 1, -1, -1):
        vector[i] /= factor[i, i]
        add_scaled(-vector[i], factor[i, :i], vector)


@kernel
def cholesky_solve(factor: Floats, vector: Floats) -> None:
    """Replace v by Σ⁻¹v."""
    forward_substitute(factor, vector)
    back_substitute(factor, vector)


@kernel
def log_determinant(factor: Floats) -> float:
    """log det Σ, from a factor of either triangle."""
    total = 0.0
    for i in range(len(factor)):
        total += 2 * math.log(factor[i, i])
    return total

"""Gamma draws, the parts from which Dirichlet and normal-gamma posteriors are sampled."""

import math

from .compiled import large_kernel
from .random import normal, subkey, uniform


@large_kernel
def gamma(key: int, index: int, shape: float) -> float:
    """Gamma with scale 1 and any shape above 0 (Marsaglia and Tsang, 2000)."""
    key, boost = subkey(key, index), 1.0
    if shape < 1:
        boost = uniform(key, 0) ** (1 / shape)
        shape += 1
    center = shape - 1 / 3
    slope = 1 / math.sqrt(9 * center)
    attempt = 1
    while True:
        draw, chance = normal(key, attempt), uniform(key, attempt + 1)
        root, square = 1 + slope * draw, draw * draw
        cube = root * root * root
        if root > 0 and (
            chance < 1 - 0.0331 * square * square
            or math.log(chance) < square / 2 + center * (1 - cube + math.log(cube))
        ):
            return boost * center * cube
        attempt += 2

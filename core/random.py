"""Random numbers as pure functions of a key and an index.

A key is an int64 that names an endless list of independent draws (SplitMix64), so a transition can
take its noise as one argument, and a generator's whole state is one integer to save. Use each index
of a key once. NumPy's generators cost about 10 µs to pass into compiled code; these cost nothing.
"""

import math
from typing import Any

import numpy as np

from .arrays import Floats, Ints
from .compiled import kernel, large_kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_A = np.uint64(0xBF58476D1CE4E5B9)
_MIX_B = np.uint64(0x94D049BB133111EB)


def new_stream(seed: np.random.SeedSequence | np.random.Generator | int | None) -> Ints:
    """The state from which `next_key` draws keys."""
    return np.random.default_rng(seed).integers(2**63, size=1)


@kernel
def subkey(key: int, index: int) -> int:
    """Draw number `index` of a key, as 64 random bits that serve as a key themselves."""
    bits: Any = np.uint64(key) + (np.uint64(index) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_A
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_B
    return np.int64(bits ^ (bits >> np.uint64(31)))  # pyright: ignore[reportReturnType]


@kernel
def next_key(stream: Ints) -> int:
    """A fresh key. Advances the stream."""
    key = subkey(stream[0], 0)
    stream[0] = np.int64(np.uint64(stream[0]) + _GOLDEN)
    return key


@kernel
def uniform(key: int, index: int) -> float:
    """Uniform on the open interval (0, 1)."""
    return ((subkey(key, index) >> 12) + 0.5) * 2.0**-52 + 0.5


@kernel
def below(key: int, index: int, count: int) -> int:
    """Uniform on 0, ..., count - 1."""
    return int(uniform(key, index) * count)


@kernel
def pick(cumulative: Floats, chance: float) -> int:
    """The first index whose cumulative probability exceeds `chance`."""
    low, length = 0, len(cumulative)
    while length > 1:
        half = length >> 1
        low += half if cumulative[low + half - 1] <= chance else 0
        length -= half
    return low


def _ziggurat_edges() -> Floats:
    """Right edges of 256 layers of equal area under exp(-x²/2) (Marsaglia and Tsang, 2000)."""
    tail = 3.6541528853610088
    height = math.exp(-tail * tail / 2)
    area = tail * height + math.sqrt(math.pi / 2) * math.erfc(tail / math.sqrt(2))
    edges = [area / height, tail]
    for _ in range(254):
        edges.append(math.sqrt(-2 * math.log(area / edges[-1] + math.exp(-(edges[-1] ** 2) / 2))))
    return np.array([*edges, 0.0])


_EDGES = _ziggurat_edges()
_HEIGHTS = np.exp(-(_EDGES**2) / 2)


@kernel
def normal(key: int, index: int) -> float:
    """Standard normal."""
    bits = subkey(key, index)
    point = _across_layer(bits)
    return point if abs(point) < _EDGES[(bits & 255) + 1] else _normal_near_edge(bits)


@kernel
def _across_layer(bits: int) -> float:
    return (bits >> 11) * 2.0**-52 * _EDGES[bits & 255]


@large_kernel
def _normal_near_edge(bits: int) -> float:
    while True:
        layer, point = bits & 255, _across_layer(bits)
        if abs(point) < _EDGES[layer + 1]:
            return point
        if layer == 0:
            while True:
                excess = -math.log(uniform(bits, 0)) / _EDGES[1]
                if -2 * math.log(uniform(bits, 1)) > excess * excess:
                    return math.copysign(_EDGES[1] + excess, point)
                bits = subkey(bits, 2)
        height = _HEIGHTS[layer] + uniform(bits, 0) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        if height < math.exp(-point * point / 2):
            return point
        bits = subkey(bits, 1)


@kernel
def largest_normal(key: int, index: int, count: int) -> float:
    """The largest of `count` standard normals, at a cost that is bounded in `count`."""
    if count > 64:
        return _normal_quantile_from_log(math.log(uniform(key, index * count)) / count)
    largest = -math.inf
    for draw in range(index * count, (index + 1) * count):
        largest = max(largest, normal(key, draw))
    return largest


@large_kernel
def _normal_quantile_from_log(log_probability: float) -> float:
    """Solve log Φ(z) = log_probability. log Φ is concave, so Newton's method converges."""
    z = 1.0
    for _ in range(100):
        upper_tail = math.erfc(z / math.sqrt(2.0)) / 2
        density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
        change = (log_probability - math.log1p(-upper_tail)) * (1 - upper_tail) / density
        z += change
        if abs(change) < 1e-10:
            break
    return z


@kernel
def best_index(values: Floats, stream: Ints) -> int:
    """The index of the largest value, uniform among ties. Draws a key only if there are any."""
    best, ties = 0, 1
    for index in range(1, len(values)):
        if values[index] > values[best]:
            best, ties = index, 1
        elif values[index] == values[best]:
            ties += 1
    if ties > 1:
        top = values[best]
        for _ in range(below(next_key(stream), 0, ties)):
            best += 1
            while values[best] != top:
                best += 1
    return best

"""Each family at a small size, its default, and ten times the default."""

from typing import Any

import gymnasium as gym

import regretgym  # noqa: F401

# The argument that sets the size, and its default.
_SIZE = {
    "RiverSwim-v0": ("n_states", 6),
    "DeepSea-v0": ("size", 10),
    "LowRank-v0": ("n_states", 100),
    "LowRankLock-v0": ("horizon", 10),
    "ContinuousLowRank-v0": ("horizon", 10),
    "HardTree-v0": (None, 0),
    "Oil-v0": ("horizon", 5),
    "Ambulance-v0": ("horizon", 5),
    "SineBandit-v0": (None, 0),
    "SmoothMDP-v0": ("horizon", 5),
    "LQR-v0": ("horizon", 20),
    "MountainCar-v0": ("horizon", 200),
    "SparseMountainCar-v0": ("horizon", 500),
}
SIZES = ("small", "default", "10×")


def arguments(name: str) -> dict[str, dict[str, Any]]:
    """The environment's arguments at each size that it has."""
    if name == "Tabular-v0":
        tables = ("FrozenLake-v1", "FrozenLake8x8-v1", "Taxi-v4")
        return {size: {"transitions": table} for size, table in zip(SIZES, tables, strict=True)}
    argument, default = _SIZE[name]
    if argument is None:
        return {"default": {}}
    return {"small": {argument: default // 2}, "default": {}, "10×": {argument: 10 * default}}


def make(name: str, **more: Any) -> Any:
    """One of our environments."""
    return gym.make(f"regretgym/{name}", **more)

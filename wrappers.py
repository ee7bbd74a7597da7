"""Wrappers for any Gymnasium environment, which `problem`, `oracle` and our agents understand."""

from .envs.feature_wrappers import FourierFeatures, RadialBasisFeatures, TileFeatures
from .envs.wrappers import SparseReward, StepInObservation

__all__ = [
    "FourierFeatures",
    "RadialBasisFeatures",
    "SparseReward",
    "StepInObservation",
    "TileFeatures",
]

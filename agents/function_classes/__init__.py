"""Function classes for the least-squares agents: any regressor, or an ensemble of networks."""

from .settings import MLP, Regressor

__all__ = ["MLP", "Regressor"]

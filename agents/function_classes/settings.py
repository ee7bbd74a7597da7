"""What users pass as `function_class`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core import checks


@dataclass(kw_only=True)
class MLP:
    """Small ReLU networks that train as one batch, and start each episode from the last one's.

    Args:
        hidden: The width of each hidden layer.
        prior_scale: The size of each member's fixed random prior network, as a share of the range
            of returns.
        updates: Adam steps before each episode. By default twice the horizon, from 32 to 256.
        updates_per_sweep: Adam steps for which the targets stay fixed.
        batch_size: Transitions in one Adam step.
        learning_rate: Adam's step size.
        lookahead: How many rewards a target sums before it trusts Q; the papers' is 1. By default
            H/25, from 1 to 8, on a Box of states, and 1 on finite states.
    """

    hidden: tuple[int, ...] = (32, 32)
    prior_scale: float = 0.3
    updates: int | None = None
    updates_per_sweep: int = 16
    batch_size: int = 64
    learning_rate: float = 0.003
    lookahead: int | None = None

    def __post_init__(self) -> None:
        self.lookahead = _checked_lookahead(self.lookahead)
        widths = np.ravel(self.hidden).tolist()
        if not widths:
            raise ValueError("hidden must give the width of at least one layer")
        self.hidden = tuple(checks.integer("hidden", width) for width in widths)
        self.prior_scale = checks.number("prior_scale", self.prior_scale, 0)
        if self.updates is not None:
            self.updates = checks.integer("updates", self.updates)
        self.updates_per_sweep = checks.integer("updates_per_sweep", self.updates_per_sweep)
        self.batch_size = checks.integer("batch_size", self.batch_size)
        self.learning_rate = checks.positive("learning_rate", self.learning_rate)


@dataclass(kw_only=True)
class Regressor:
    """A regressor with scikit-learn's `fit` and `predict`, and how often to fit it.

    Args:
        estimator: The regressor. Copies of it are fitted, never the object itself.
        sweeps: 0 fits every step from the last to the first, as the paper does. Any other number
            shares one Q among the steps, and refits it that many times before each episode. By
            default 0 up to a horizon of 50, and 4 beyond.
        lookahead: With sweeps, as for `MLP`.
    """

    estimator: Any = field(kw_only=False)
    sweeps: int | None = None
    lookahead: int | None = None

    def __post_init__(self) -> None:
        self.lookahead = _checked_lookahead(self.lookahead)
        methods = ("fit", "predict")
        if missing := [m for m in methods if not callable(getattr(self.estimator, m, None))]:
            raise TypeError(
                f"function_class {self.estimator!r} has no {' and no '.join(missing)} method. "
                'Pass "mlp", or a regressor with scikit-learn\'s fit(X, y) and predict(X).'
            )
        if isinstance(self.estimator, type):
            self.estimator = self.estimator()
        if self.sweeps is not None:
            self.sweeps = checks.integer("sweeps", self.sweeps, 0)


def _checked_lookahead(value: Any) -> int | None:
    return None if value is None else checks.integer("lookahead", value, 1, 1000)


def checked_function_class(value: Any) -> MLP | Regressor:
    """The settings that a user's `function_class` stands for."""
    if isinstance(value, str):
        checks.choice("function_class", value, ["mlp"])
        return MLP()
    if value is MLP:
        return MLP()
    return value if isinstance(value, MLP | Regressor) else Regressor(value)

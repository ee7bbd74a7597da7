"""M copies of a user's regressor, each fitted around its own random prior function."""

import copy
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Ints
from .inputs import Inputs, OneHotInputs, ScaledInputs

# On a box of states the prior is a sum of this many waves, of about this frequency.
_WAVES, _FREQUENCY = 32, 3.0


class RandomPrior:
    """M random functions, linear in the features. A bare state has no useful linear functions, so
    there they are linear in random waves, which makes them smooth and of the same size everywhere.
    """

    def __init__(self, inputs: Inputs, members: int, scale: float, key: int) -> None:
        rng, width = np.random.default_rng(key), inputs.width
        self._is_one_hot = isinstance(inputs, OneHotInputs)
        self._waves = None
        if isinstance(inputs, ScaledInputs):
            frequencies = rng.normal(0, _FREQUENCY, (width, _WAVES))
            self._waves, width = (frequencies, rng.uniform(0, 2 * math.pi, _WAVES)), _WAVES
        checks.memory(f"{members:,} prior functions", 8 * members * width * inputs.heads)
        self._weights = scale * rng.standard_normal((members, width, inputs.heads))

    def __call__(self, rows: Any) -> Floats:
        """Shape (M, n, heads)."""
        if self._is_one_hot:
            return self._weights[:, rows]
        if self._waves is not None:
            rows = math.sqrt(2 / _WAVES) * np.cos(rows @ self._waves[0] + self._waves[1])
        return rows @ self._weights


class Regressors:
    """Member m is its prior plus a fit to what the prior leaves over, one fit for each head.

    For ridge regression this is the same as perturbing the regulariser.
    """

    def __init__(self, estimator: Any, inputs: Inputs, members: int, sweeps: int = 1) -> None:
        self.members = members
        self._estimator, self._inputs, self._sweeps = estimator, inputs, sweeps
        self._drawn = (0.0, 0)
        self._fitted_with = self._drawn
        self._data: tuple[Any, ...] = ()
        self._prior = RandomPrior(inputs, members, *self._drawn)
        self._fits: dict[tuple[int, int], Any] = {}

    def sweeps(self, size: int, unit: float, prior_scale: float, key: int) -> Iterator[Ints]:
        """Draw new priors for the fits to come. Every sweep fits the whole history."""
        self.draw_priors(prior_scale, key)
        for _ in range(self._sweeps):
            yield np.arange(size)

    def draw_priors(self, scale: float, key: int) -> None:
        """Choose the priors of the next `fit`."""
        self._drawn = (scale, key)

    def fit(self, rows: Any, heads: Ints, targets: Floats) -> None:
        """Fit every member afresh. `targets` has shape (M, n)."""
        self._fitted_with, self._data = self._drawn, (rows, heads, targets)
        self._prior = RandomPrior(self._inputs, self.members, *self._drawn)
        left_over = targets - self._prior(rows)[:, np.arange(len(heads)), heads]
        seeds = np.random.default_rng([self._drawn[1], 1]).integers(2**31, size=self.members)
        self._fits = {}
        for head in np.unique(heads).tolist():
            own = heads == head
            design = self._design(rows[own])
            for member, seed in enumerate(seeds.tolist()):
                fit = self._fits[member, head] = _seeded_copy(self._estimator, seed)
                fit.fit(design.copy(), left_over[member, own])

    def predict(self, rows: Any) -> Floats:
        """Every member's values, with shape (M, n, A)."""
        rows = rows.reshape(-1, *rows.shape[2:])
        values, design = self._prior(rows), self._design(rows)
        for (member, head), fit in self._fits.items() if len(rows) else ():
            predicted = np.ravel(fit.predict(design))
            if len(predicted) != len(rows):
                raise ValueError(
                    f"function_class predicted {len(predicted)} numbers for {len(rows)} rows"
                )
            values[member, :, head] += predicted
        return values.reshape(self.members, -1, self._inputs.n_actions)

    def export(self) -> dict[str, Any]:
        """What the last fit was given. The fits themselves are code, which is never saved."""
        return {"priors": self._fitted_with, "data": self._data}

    def restore(self, data: dict[str, Any]) -> None:
        """Repeat the last fit."""
        if data["data"]:
            self.draw_priors(*data["priors"])
            self.fit(*data["data"])

    def _design(self, rows: Any) -> Floats:
        if not isinstance(self._inputs, OneHotInputs):
            return rows
        checks.memory("One-hot rows for function_class", 16 * len(rows) * self._inputs.width)
        design = np.zeros((len(rows), self._inputs.width))
        design[np.arange(len(rows)), rows] = 1.0
        return design


def _seeded_copy(estimator: Any, seed: int) -> Any:
    """A copy whose `random_state`, wherever the user left one open, follows the agent's seed."""
    twin = copy.deepcopy(estimator)
    if hasattr(twin, "get_params") and hasattr(twin, "set_params"):
        settings = twin.get_params().items()
        if open_seeds := [
            n for n, value in settings if n.endswith("random_state") and value is None
        ]:
            twin.set_params(**dict.fromkeys(open_seeds, seed))
    return twin

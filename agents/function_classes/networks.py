"""M networks and their fixed random priors, trained as one batch. Importing this loads torch."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Ints
from .inputs import Inputs, OneHotInputs
from .settings import MLP

if TYPE_CHECKING:
    import torch
else:
    torch = checks.extra("torch", "sb3")
adam = checks.extra("torch.optim.adam", "sb3").adam

# The first layer's weights are this large, so that its kinks are sharp and spread over the inputs.
_SHARPNESS = 3.0

Weights = list[torch.Tensor]


class Networks:
    """Member m is `unit × (trained network m + prior network m)`. Training starts from zero."""

    def __init__(
        self, mlp: MLP, inputs: Inputs, members: int, prior_scale: float, key: int
    ) -> None:
        widths = [inputs.width, *mlp.hidden, inputs.heads]
        weights = sum((before + 1) * after for before, after in pairwise(widths))
        activations = mlp.batch_size * mlp.updates_per_sweep * inputs.n_actions * max(mlp.hidden)
        checks.memory(f"{members:,} networks", 4 * members * (6 * weights + 3 * activations))
        self.members, self.unit = members, 1.0
        self._mlp, self._n_actions = mlp, inputs.n_actions
        self._updates = mlp.updates or min(max(2 * inputs.horizon, 32), 256)
        self._is_one_hot = isinstance(inputs, OneHotInputs)
        rng = np.random.default_rng([key, 1])
        self._prior = self._drawn(widths, prior_scale, rng)
        self._trained = [each.requires_grad_() for each in self._drawn(widths, 0.0, rng)]
        self._means = [torch.zeros_like(each) for each in self._prior]
        self._squares = [torch.zeros_like(each) for each in self._prior]
        self._counts = [torch.zeros(()) for _ in self._prior]

    def sweeps(self, size: int, unit: float, prior_scale: float, key: int) -> Iterator[Ints]:
        """The rows of the history that each of an episode's sweeps fits."""
        self.unit = unit
        rng, mlp = np.random.default_rng(key), self._mlp
        for done in range(0, self._updates if size else 0, mlp.updates_per_sweep):
            updates = min(mlp.updates_per_sweep, self._updates - done)
            yield rng.integers(size, size=updates * mlp.batch_size)

    def predict(self, rows: Any) -> Floats:
        """Every member's values, with shape (M, n, A)."""
        x = self._tensor(rows.reshape(-1, *rows.shape[2:]))
        with torch.inference_mode():
            values = self._forward(self._trained, x) + self._forward(self._prior, x)
        return self.unit * values.numpy().reshape(self.members, -1, self._n_actions).astype(float)

    def fit(self, rows: Any, heads: Ints, targets: Floats, weights: Any = 1.0) -> None:
        """One pass of Adam on the weighted squared error. `targets` has shape (M, n)."""
        size = self._mlp.batch_size
        x = self._tensor(rows)
        chosen = torch.from_numpy(heads)[None, :, None].expand(self.members, -1, 1)
        wanted = self._tensor(targets[..., None] / self.unit)
        wanted -= self._forward(self._prior, x).gather(2, chosen)
        shares = self._tensor(np.broadcast_to(weights / size, targets.shape)[..., None])
        by_member = (each.split(size, dim=1) for each in (chosen, wanted, shares))
        for batch, head, target, share in zip(x.split(size), *by_member, strict=True):
            with torch.enable_grad():
                values = self._forward(self._trained, batch).gather(2, head)
            slope = share * (values.detach() - target)
            self._descend(torch.autograd.grad(values, self._trained, slope))

    def export(self) -> dict[str, Any]:
        """The weights and Adam's state, as data for `save`."""
        return {"unit": self.unit, "arrays": [each.detach().numpy() for each in self._state()]}

    def restore(self, data: dict[str, Any]) -> None:
        """The inverse of `export`."""
        self.unit = data["unit"]
        for tensor, array in zip(self._state(), data["arrays"], strict=True):
            if tensor.shape != array.shape:
                raise ValueError("The saved networks have another shape than these settings give.")
            tensor.detach().copy_(torch.from_numpy(array))

    def _state(self) -> Weights:
        return [*self._prior, *self._trained, *self._means, *self._squares, *self._counts]

    def _forward(self, weights: Weights, x: torch.Tensor) -> torch.Tensor:
        if self._is_one_hot:
            units = weights[0].index_select(1, x) + weights[1]
        else:
            units = torch.baddbmm(weights[1], x.expand(self.members, -1, -1), weights[0])
        for matrix, bias in zip(weights[2::2], weights[3::2], strict=True):
            units = torch.baddbmm(bias, units.relu_(), matrix)
        return units

    @torch.no_grad()
    def _descend(self, gradients: tuple[torch.Tensor, ...]) -> None:
        adam(
            self._trained,
            [each.contiguous() for each in gradients],
            self._means,
            self._squares,
            [],
            self._counts,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self._mlp.learning_rate,
            weight_decay=0.0,
            eps=1e-8,
            maximize=False,
        )

    def _drawn(self, widths: list[int], output_scale: float, rng: np.random.Generator) -> Weights:
        """Matrices and biases by turns, for outputs of about `output_scale`."""
        sharpness = 1.0 if self._is_one_hot else _SHARPNESS
        spreads = [math.sqrt(2 / width) for width in widths[:-1]]
        spreads[0] = 1.0 if self._is_one_hot else sharpness / math.sqrt(widths[0])
        spreads[1] /= sharpness
        spreads[-1] *= output_scale
        arrays = []
        for spread, (before, after) in zip(spreads, pairwise(widths), strict=True):
            arrays.append(rng.normal(0, spread, (self.members, before, after)))
            arrays.append(np.zeros((self.members, 1, after)))
        if not self._is_one_hot:
            arrays[1] = rng.uniform(-sharpness, sharpness, arrays[1].shape)
        return [self._tensor(array) for array in arrays]

    @staticmethod
    def _tensor(array: Any) -> torch.Tensor:
        return torch.from_numpy(array.astype(np.float32 if array.dtype.kind == "f" else np.int64))

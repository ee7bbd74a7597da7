"""Thompson sampling for LQR (Abeille and Lazaric, 2017; Ouyang, Gagrani and Jain, 2017)."""

from typing import Any, ClassVar, NamedTuple

from ...core import checks
from ...core.compiled import compiled
from ...core.random import normal, subkey
from .agent import ConfidenceRadius, LQRAgent
from .control import ModelChoice, Planner


@compiled
class DrawAModel(NamedTuple):
    """Θ = Θ̂ + β √W U V^(-1/2), where U holds standard normals."""

    radius: ConfidenceRadius

    def choose(self, planner: Planner, first_step: int, key: int) -> None:
        layers, n, d = planner.offsets.shape
        for layer in range(layers):
            if planner.is_ready(layer):
                radius, draws = self.radius.of(planner.estimate, layer), subkey(key, layer)
                for i in range(n):
                    for j in range(d):
                        planner.offsets[layer, i, j] = radius * normal(draws, i * d + j)
        planner.solve(first_step)

    def input_noise(self, episodes: float) -> float:
        return 0.0


class LQRTS(LQRAgent):
    """Draws A and B from their posterior, and plays the optimal policy of the draw.

    Args:
        scale: The draws' standard deviation, where 1 is the posterior's own.
        theory: Whether to widen the draws by the proof's confidence radius instead.
    """

    scale: float = 1.0
    theory: bool = False

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"scale": (0.125, 0.25, 0.5, 1.0, 2.0, 4.0)}

    def choice(self, layers: int, n: int, d: int) -> ModelChoice:
        scale = checks.number("scale", self.scale, 0)
        return DrawAModel(ConfidenceRadius(scale, checks.flag("theory", self.theory)))

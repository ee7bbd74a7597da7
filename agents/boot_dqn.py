"""Bootstrapped DQN with randomised prior functions (Osband, Aslanides and Cassirer, 2018)."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from scipy.special import ndtr

from ..core import checks
from ..core.arrays import Floats, Ints
from .base import Agent
from .function_classes.inputs import new_inputs
from .function_classes.learner import normals
from .function_classes.settings import MLP
from .function_classes.sweeping import SweepingLearner
from .least_squares.features import pools
from .least_squares.rule import Tuning

if TYPE_CHECKING:
    from .function_classes.networks import Networks


class BootstrappedLearner(SweepingLearner):
    """Each member is a DQN of its own, on its own share of the data. One plays each episode."""

    ensemble: "Networks"  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(self, *arguments: Any, mask_probability: float) -> None:
        super().__init__(*arguments)
        self.mask_probability = mask_probability
        self.mask_key = self.new_key()
        self.active = 0

    def plan(self) -> None:
        super().plan()
        self.active = self.new_key() % self.ensemble.members

    def fit(self, rows: Ints, inputs: Any, heads: Ints, targets: Floats) -> None:
        masks = ndtr(normals(self.mask_key, len(targets), rows)) <= self.mask_probability
        self.ensemble.fit(inputs, heads, targets, masks)

    def next_values(self, values: Floats) -> Floats:
        return values.max(axis=2)

    def followed(self, values: Floats) -> Floats:
        return values[self.active]

    def export(self) -> dict[str, Any]:
        return super().export() | {"mask_key": self.mask_key, "active": self.active}

    def restore(self, data: dict[str, Any]) -> Self:
        self.mask_key, self.active = data["mask_key"], data["active"]
        return super().restore(data)


class BootDQN(Agent):
    """An ensemble of Q-networks, each added to a fixed random prior network.

    The settings not listed here are those of `function_classes.MLP`.

    Args:
        members: The size of the ensemble.
        mask_probability: The chance that a member ever learns from a given transition.
        pool: Whether all steps share their data. By default they do if the problem is stationary.
        discount: Used in planning only. By default min(0.99, 1 - 1/H) if data are pooled, else 1.
    """

    members: int = 8
    mask_probability: float = 0.5
    pool: bool | None = None
    hidden: tuple[int, ...] = MLP.hidden
    prior_scale: float = MLP.prior_scale
    updates: int | None = MLP.updates
    updates_per_sweep: int = MLP.updates_per_sweep
    batch_size: int = MLP.batch_size
    learning_rate: float = MLP.learning_rate
    discount: float | None = None
    lookahead: int | None = MLP.lookahead

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"prior_scale": (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)}

    def build(self, stream: Ints) -> Any:
        from .function_classes.networks import Networks

        mlp = MLP(**{name: getattr(self, name) for name in MLP.__dataclass_fields__})
        members = checks.integer("members", self.members)
        share = checks.number("mask_probability", self.mask_probability, 0.01, 1)
        features = self.problem.feature_map
        inputs = new_inputs(self.problem, not pools(self.problem, features, self.pool), features)
        networks = Networks(mlp, inputs, members, mlp.prior_scale, int(stream[0]))
        noiseless = Tuning(
            regularization=1.0,
            relative_scale=0.0,
            noise_weight=0.0,
            epsilon=0.0,
            bounds=self.bounds,
            discount=1.0,
            clips=True,
        )
        return BootstrappedLearner(
            self.problem,
            inputs,
            noiseless,
            stream,
            networks,
            self.discount,
            mlp.lookahead,
            mask_probability=share,
        )

    def exploiter(self) -> Any:
        return self.learner.exploiter()

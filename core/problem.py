"""What a learner may know about an environment."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

from . import checks, points
from .arrays import Floats, Point
from .binding import call
from .encodings import Encoding
from .feature_maps import FeatureMap, OneHot, fill_rows
from .traits import Trait


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """What a learner may know: never the model, and never the optimal values.

    Attributes:
        encoding: How a step and a state appear in an observation.
        action_space: The actions.
        horizon: The most steps that an episode has.
        reward_range: Bounds on a step's reward before noise; None if unknown.
        return_range: Bounds on the noise-free return from any step and state; None if unknown.
        reward_noise: For each step, a bound on the standard deviation of the noise that is added
            to its reward; None if there is none.
        stationary: Whether dynamics and mean rewards are the same at every step.
        terminates_at_horizon: Whether the last step reports `terminated`, as ours do, or
            `truncated`, as Gymnasium's time limit does.
        time_limit: The step at which a wrapper cuts episodes, if before the horizon.
        feature_map: `features` in compiled form; None where the problem offers none of its own.
        lipschitz: For each step, a Lipschitz constant of Q* in `metric`.
        state_cost: LQR's Q, with shape (H, n, n).
        action_cost: LQR's R, with shape (H, m, m).
        terminal_cost: LQR's cost matrix for the last state.
    """

    encoding: Encoding
    action_space: Any
    horizon: int
    reward_range: tuple[float, float] | None = None
    return_range: tuple[float, float] | None = None
    reward_noise: Floats | None = None
    stationary: bool = True
    terminates_at_horizon: bool = True
    time_limit: int | None = None
    feature_map: FeatureMap | None = None
    lipschitz: Floats | None = None
    state_cost: Floats | None = None
    action_cost: Floats | None = None
    terminal_cost: Floats | None = None
    privileges: Trait = Trait(0)  # noqa: RUF009
    """What the few agents that declare it may ask the environment for."""

    @property
    def state_space(self) -> Any:
        """The bare states, without the step."""
        return self.encoding.state_space

    @property
    def observation_space(self) -> Space[Any]:
        """What the environment shows."""
        return self.encoding.space

    @property
    def n_states(self) -> int:
        """S, on finite states."""
        return int(self.state_space.n)

    @property
    def n_actions(self) -> int:
        """A, for discrete actions."""
        return int(self.action_space.n)

    @property
    def traits(self) -> Trait:
        """The properties that decide which agents can run here."""
        holds = {
            Trait.FINITE_STATES: isinstance(self.state_space, Discrete),
            Trait.BOX_STATES: isinstance(self.state_space, Box),
            Trait.BOUNDED_STATES: _is_bounded(self.state_space),
            Trait.DISCRETE_ACTIONS: isinstance(self.action_space, Discrete),
            Trait.BOX_ACTIONS: isinstance(self.action_space, Box),
            Trait.BOUNDED_ACTIONS: _is_bounded(self.action_space),
            Trait.ONE_STEP: self.horizon == 1,
            Trait.FEATURES: self.feature_map is not None,
            Trait.QUADRATIC_COST: self.state_cost is not None,
        }
        return self.privileges | Trait(sum(trait.value for trait in holds if holds[trait]))

    def pools(self, wish: bool | None) -> bool:
        """Whether an agent's steps share their data: as it wishes, or else if they are alike."""
        return self.stationary if wish is None else checks.flag("pool", wish)

    def rows(self, step: Any, state: Any, *action: Any) -> tuple[tuple[int, ...], list[Point]]:
        """Checked steps, states and perhaps actions: their common shape, and each as rows."""
        last_step = self.horizon - 1 if action else self.horizon
        return points.broadcast(
            checks.indices("step", step, last_step + 1)[..., None],
            points.inside("state", state, self.state_space),
            *(points.parse("action", each, self.action_space) for each in action),
        )

    def features(self, step: Any, state: Any, action: Any) -> Floats:
        """φ(step, state, action), for single values or arrays; one-hot on a plain table."""
        feature_map = self.feature_map
        if feature_map is None:
            if Trait.FINITE_STATES | Trait.DISCRETE_ACTIONS not in self.traits:
                raise ValueError("This problem offers no features of its own.")
            feature_map = OneHot(self.n_states * self.n_actions, self.n_actions)
        shape, (steps, states, actions) = self.rows(step, state, action)
        checks.memory("These features", 8 * len(steps) * feature_map.dimension)
        out = np.zeros((len(steps), feature_map.dimension))
        call(fill_rows, feature_map, steps, states, actions, out)
        return out.reshape(*shape, feature_map.dimension)

    def metric(self, first: tuple[Any, Any], second: tuple[Any, Any]) -> Any:
        """The distance between (state, action) pairs: the largest difference in any coordinate.

        Distinct values of a discrete space lie 1 apart.
        """
        distance = 0.0
        spaces = {"state": self.state_space, "action": self.action_space}
        for (name, space), one, other in zip(spaces.items(), first, second, strict=True):
            apart = np.abs(points.parse(name, one, space) - points.parse(name, other, space))
            apart = np.minimum(apart, 1) if isinstance(space, Discrete) else apart
            distance = np.maximum(distance, apart.max(axis=-1))
        return distance

    @property
    def diameter(self) -> float:
        """The largest distance in `metric`."""
        return max(
            float(np.max(space.high - space.low)) if isinstance(space, Box) else 1.0
            for space in (self.state_space, self.action_space)
        )


def _is_bounded(space: Space[Any]) -> bool:
    if isinstance(space, Box):
        return bool(points.bounded_axes(space).all())
    return isinstance(space, Discrete)

"""The finite-horizon linear quadratic regulator."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Box

from ...core import checks, encodings
from ...core.arrays import Floats, Point, every_step, read_only
from ...core.episodes import LARGEST_REWARD
from ...core.problem import Problem
from ...core.riccati import LinearSystem, joint_costs
from ..model import Model
from . import parsing, scales
from .dynamics import LinearDynamics
from .systems import SYSTEMS, named_system
from .values import LQROracle

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

_DEFAULT_HORIZON = 20
_KEY_PAIRS = (("left", "right"), ("down", "up"), ("s", "w"))


class LQR(Model):
    """A linear system, `s' = A s + B a + w` with `w ~ N(0, noise_cov)`, to be held near zero.

    **Actions.** Any vector of m numbers. Neither states nor actions are ever clipped: the action
    space is only a guide for agents that need bounds.

    **Rewards.** `-(sᵀQs + aᵀRa)`. The last step also pays the terminal cost of its next state.

    **Start and end.** The first state is drawn from `N(initial, initial_cov)`, which is the origin
    by default. An episode has `horizon` steps. A state beyond ±1e75, or a reward beyond -1e150,
    raises `OverflowError`.

    | `system` | n, m | what it is | Q, R, `noise_cov` |
    | --- | --- | --- | --- |
    | `laplacian` | 3, 3 | three coupled, slightly unstable states; B = I | 10I, I, I |
    | `boeing747` | 4, 2 | an aircraft's longitudinal motion | I, I, I |
    | `double-integrator` | 2, 1 | position and velocity, at a time step of 0.1 | I, I, 0.1I |
    | `random` | any | Gaussian A of spectral radius 1.05; Gaussian B with unit columns | I, I, I |

    A matrix may be an array or nested lists, constant or with a leading axis of `horizon` steps.
    A scalar is a multiple of the identity, and a vector is a diagonal (for B, the only column).

    Args:
        system: One of the table's.
        horizon: Steps in an episode. By default 20, or the number of matrices given.
        A: Your own system in place of `system`, with shape (n, n). It needs B.
        B: Shape (n, m).
        Q: The cost of states, positive semidefinite. By default the system's, or I.
        R: The cost of actions, positive definite. By default I.
        noise_cov: The covariance of w, positive semidefinite. By default the system's, or I.
        terminal_cost: The cost matrix of the last state, positive semidefinite.
        initial: The mean of the first state.
        initial_cov: The covariance of the first state.
        action_limit: The half-width of the action space, for all coordinates or for each. By
            default five times the largest root mean square of optimal play, rounded up.
        state_dim: n for `random`; by default 4.
        action_dim: m for `random`; by default half of n, rounded up.
        instance: Picks the `random` system. The others are the same in every instance.

    Attributes:
        A: With `B`, `Q`, `R` and `noise_cov`, a read-only view with one matrix for each step.
    """

    def __init__(
        self,
        system: str = "laplacian",
        horizon: int | None = None,
        A: Any = None,
        B: Any = None,
        Q: Any = None,
        R: Any = None,
        noise_cov: Any = None,
        terminal_cost: Any = 0.0,
        initial: Any = 0.0,
        initial_cov: Any = 0.0,
        action_limit: Any = None,
        state_dim: int | None = None,
        action_dim: int | None = None,
        instance: int = 0,
    ) -> None:
        given = {"A": A, "B": B, "Q": Q, "R": R, "noise_cov": noise_cov}
        self.name, arrays = _gather(system, given, state_dim, action_dim, instance)
        if horizon is None:
            lengths = (len(array) for array in arrays.values() if array.ndim == 3)
            horizon = next(lengths, _DEFAULT_HORIZON)
        horizon = checks.horizon(horizon)
        self.state_dim, self.action_dim = n, m = _dimensions(arrays)
        varies = any(array.ndim == 3 or array.shape == (horizon,) for array in arrays.values())
        steps = horizon if varies else 1
        checks.memory(f"{steps:,} systems of {n:,} states", 40 * steps * (n + m) ** 2)

        def layers(name: str, rows: int, columns: int) -> Floats:
            return parsing.layers(name, arrays[name], (rows, columns), horizon)

        drift, inputs = layers("A", n, n), layers("B", n, m)
        state_cost = parsing.semidefinite("Q", layers("Q", n, n))
        action_cost = parsing.semidefinite("R", layers("R", m, m), strictly=True)
        noise = parsing.semidefinite("noise_cov", layers("noise_cov", n, n))
        terminal = _one_square("terminal_cost", terminal_cost, n)
        self.initial = parsing.vector("initial", initial, n)
        self.initial_cov = _one_square("initial_cov", initial_cov, n)
        self.start_moment = self.initial_cov + np.outer(self.initial, self.initial)

        theta = np.zeros((max(len(drift), len(inputs)), n, n + m))
        theta[:, :, :n], theta[:, :, n:] = drift, inputs
        costs, no_doubt = joint_costs(state_cost, action_cost), np.zeros((0, n + m, n + m))
        self.system = LinearSystem(theta, noise, costs, terminal, no_doubt)
        self._dynamics = self.dynamics = LinearDynamics(
            theta,
            state_cost,
            action_cost,
            parsing.square_roots(noise),
            terminal,
            self.initial,
            parsing.square_roots(self.initial_cov[None])[0],
            horizon,
        )
        limits = self._limits(action_limit, horizon)
        self.problem = Problem(
            encoding=encodings.with_step(Box(-np.inf, np.inf, (n,), np.float64), horizon),
            action_space=Box(-limits, limits, dtype=np.float64),
            horizon=horizon,
            stationary=len(theta) == 1,
            state_cost=every_step(state_cost, horizon),
            action_cost=every_step(action_cost, horizon),
            terminal_cost=read_only(terminal),
        )

    A = property(lambda self: self._each_step(self.system.theta[:, :, : self.state_dim]))
    B = property(lambda self: self._each_step(self.system.theta[:, :, self.state_dim :]))
    Q = property(lambda self: self._each_step(self._dynamics.state_cost))
    R = property(lambda self: self._each_step(self._dynamics.action_cost))
    noise_cov = property(lambda self: self._each_step(self.system.noise))

    def solve(self) -> LQROracle:
        """The Riccati recursion."""
        return LQROracle(self)

    def worst_value(self, step: int, state: Point) -> float:
        """A bound below the expected return of any play within the action space, or -1e150."""
        quadratic, constant = self._worst_costs
        cost = float(state @ quadratic[step] @ state + constant[step])
        return -cost if cost < LARGEST_REWARD else -LARGEST_REWARD

    def painter(self) -> "Painter":
        from .picture import PlanePainter

        return PlanePainter(self)

    def keys(self) -> dict[str, Any]:
        """Pairs of keys push the first three inputs, by a fifth of their limits."""
        pushes = np.diag(self.problem.action_space.high / 5)
        keys = {"space": np.zeros(self.action_dim)}
        for (less, more), push in zip(_KEY_PAIRS, pushes, strict=False):
            keys |= {less: 0.0 - push, more: push}
        return keys

    @cached_property
    def _worst_costs(self) -> tuple[Floats, Floats]:
        return scales.worst_costs(self.system, self.problem.action_space.high, self.horizon)

    def _each_step(self, layers: Floats) -> Floats:
        return every_step(layers, self.horizon)

    def _limits(self, action_limit: Any, horizon: int) -> Floats:
        if action_limit is None:
            sizes = scales.optimal_sizes(self.system, self.start_moment, horizon)
            return scales.action_limits(sizes[self.state_dim :])
        limits = parsing.vector("action_limit", action_limit, self.action_dim)
        if (limits <= 0).any():
            raise ValueError(f"action_limit must be above 0, not {action_limit!r}")
        return limits


def _gather(
    system: str, given: dict[str, Any], state_dim: Any, action_dim: Any, instance: Any
) -> tuple[str, dict[str, Floats]]:
    """The system's name, and its five arrays: the user's, else the system's, else the identity."""
    name, instance = checks.choice("system", system, SYSTEMS), checks.instance(instance)
    given = {key: value for key, value in given.items() if value is not None}
    if name != "random" and (state_dim is not None or action_dim is not None):
        raise ValueError('state_dim and action_dim size a random system: add system="random"')
    if "A" in given or "B" in given:
        if "A" not in given or "B" not in given:
            raise ValueError("Your own system needs both A and B")
        if name != "laplacian":
            raise ValueError(f"Give either system={name!r} or your own A and B, not both")
        name, preset = "", {}
    else:
        preset = named_system(name, state_dim, action_dim, instance)
    values = {"A": 1, "B": 1, "Q": 1, "R": 1, "noise_cov": 1} | preset | given
    return name, {key: parsing.numbers(key, value) for key, value in values.items()}


def _dimensions(arrays: dict[str, Floats]) -> tuple[int, int]:
    """n from the first matrix that shows it, and m from B."""
    of_states = (arrays[name] for name in ("A", "B", "Q", "noise_cov"))
    n = next((array.shape[-2] for array in of_states if array.ndim > 1), 1)
    inputs = arrays["B"]
    if inputs.ndim == 0:
        return n, n
    return n, 1 if inputs.ndim == 1 else inputs.shape[-1]


def _one_square(name: str, value: Any, size: int) -> Floats:
    matrices = parsing.layers(name, parsing.numbers(name, value), (size, size), horizon=1)
    return parsing.semidefinite(name, matrices)[0]

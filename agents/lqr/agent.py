"""The base of the LQR agents: their settings, and the learner that they build."""

import copy
import math
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Ints
from ...core.compiled import compiled
from ...core.riccati import LinearSystem, fewest_layers, joint_costs, new_riccati
from ..base import DELTA, Agent
from .control import SPARE_SAMPLES, AdaptiveControl, ModelChoice, Planner
from .estimate import Estimate, new_estimate


@compiled
class TrustTheEstimate(NamedTuple):
    """Plays the optimal policy of Θ̂, with input noise that fades as 1/√episodes."""

    scale: float

    def choose(self, planner: Planner, first_step: int, key: int) -> None:
        planner.solve_estimate(first_step)

    def input_noise(self, episodes: float) -> float:
        return self.scale / math.sqrt(max(episodes, 1.0))


@compiled
class ConfidenceRadius(NamedTuple):
    """β, in units of the noise: a constant, or the proof's n √(2 log(√(det V / det λI) / δ))."""

    scale: float
    theory: bool

    def of(self, estimate: Estimate, layer: int) -> float:
        if not self.theory:
            return self.scale
        layers, n, _ = estimate.noise_root.shape
        return n * math.sqrt(estimate.information(layer) + 2 * math.log(layers / DELTA))


class LQRAgent(Agent):
    """Estimates A, B and the noise by least squares, and plays the optimal gains of a nearby model.

    It knows the costs, and nothing of the dynamics.

    Args:
        safe: Whether to probe with small inputs until the regression has enough samples, plan
            again whenever the design matrix's determinant doubles, and charge each action for the
            doubt about its effect. False gives the textbook form: one model an episode, from the
            first episode on.
        probe: The size of the first inputs, where 1 costs as much as the first state does.
        regularization: The ridge λ, in units of the first state. By default 1e-8 for a safe agent,
            and 1 otherwise.
        pool: Whether all steps share their data. By default they do if A and B are constant.
    """

    safe: bool = True
    probe: float = 0.3
    regularization: float | None = None
    pool: bool | None = None

    @abstractmethod
    def choice(self, layers: int, n: int, d: int) -> ModelChoice:
        """How this agent picks its model, which has the shape (layers, n, n + m)."""

    def build(self, stream: Ints) -> Any:
        problem: Any = self.problem
        horizon, n, m = problem.horizon, len(problem.terminal_cost), problem.action_cost.shape[1]
        safe, d = checks.flag("safe", self.safe), n + m
        layers = 1 if problem.pools(self.pool) else horizon
        checks.memory(f"Estimating {layers:,} systems of {n:,} states", 40 * layers * (d + n) ** 2)
        costs = joint_costs(fewest_layers(problem.state_cost), fewest_layers(problem.action_cost))
        mean_costs = costs.mean(axis=0)
        mean_costs[:n, :n] += problem.terminal_cost / horizon
        model = LinearSystem(
            theta=np.zeros((layers, n, d)),
            noise=np.zeros((layers, n, n)),
            costs=costs,
            terminal=np.array(problem.terminal_cost),
            doubt=np.zeros((layers if safe else 0, d, d)),
        )
        planner = Planner(
            new_estimate(layers, n, m),
            offsets=np.zeros((layers, n, d)),
            model=model,
            policy=new_riccati(horizon, n, m),
            start_moment=np.zeros((n, n)),
            least_spare=float(SPARE_SAMPLES) if safe else -math.inf,
        )
        ridge = (1e-8 if safe else 1.0) if self.regularization is None else self.regularization
        return AdaptiveControl(
            self.choice(layers, n, d),
            planner,
            mean_costs,
            units=np.zeros(d),
            regularization=checks.positive("regularization", ridge),
            probe=checks.positive("probe", self.probe),
            replans=safe,
            episodes_seen=np.zeros(1),
            dither=np.zeros(m),
            stream=stream,
        )

    def exploiter(self) -> Any:
        return copy.deepcopy(self.learner)._replace(choice=TrustTheEstimate(0.0), probe=0.0)

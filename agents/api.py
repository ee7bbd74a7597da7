"""Approximate policy iteration with a simulator (Lattimore, Szepesvári and Weisz, 2019)."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..core import checks
from ..core.arrays import Floats, Ints, Point, read_only
from ..core.compiled import compiled
from .base import DELTA, Agent
from .design import near_optimal_design

# (step, states, actions, generator) -> (next states, rewards, which of them end)
Simulator = Callable[[int, Ints, Ints, np.random.Generator], tuple[Any, Any, Any]]
_ROLLOUTS_AT_ONCE = 2**16
_MOST_CALLS = 1e10


@compiled
class PlannedPolicy(NamedTuple):
    """The outcome of planning. Playing it learns nothing more."""

    actions: Ints  # (H, S)
    weights: Floats  # (H, d)
    simulator_calls: int

    def plan(self) -> None:
        pass

    def act(self, step: int, state: Point, action: Point) -> None:
        action[0] = self.actions[step, state[0]]

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        return False


class API(Agent):
    """A planner: it queries a simulator when it is built, and then plays the policy that it found.

    From the last step to the first, it picks a small core set of states and actions by a
    near-optimal design over the features, estimates their Q by rolling out the policy of the later
    steps, fits the features to these by weighted least squares, and becomes greedy at this step.

    Its regret leaves out the cost of planning. Report `simulator_calls`, and the exact value of its
    policy, `oracle(env).evaluate(agent.policy)`.

    Args:
        rollouts: How many start from each pair of a core set.
        theory: Replace `rollouts` by the number with which, by Hoeffding's bound, all estimates lie
            within `accuracy` of their means with probability 1 - `delta`.
        accuracy: That distance, as a share of the range of returns.
        delta: The chance that this fails.
    """

    rollouts: int = 1000
    theory: bool = False
    accuracy: float = 0.01
    delta: float = DELTA

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {"rollouts": (30, 100, 300, 1000, 3000, 10_000)}

    def build(self, stream: Ints) -> Any:
        problem, rng = self.problem, np.random.default_rng(stream)
        simulate: Simulator = self.true_model().sample
        rollouts = self._rollouts()
        horizon, n_states, n_actions = problem.horizon, problem.n_states, problem.n_actions
        pairs, rank = n_states * n_actions, problem.features(0, 0, 0).size
        checks.memory(f"API on {n_states:,} states", 8 * (6 * pairs * rank + horizon * n_states))
        if (needed := rollouts(0, rank) * min(rank, pairs) * horizon**2 / 2) > _MOST_CALLS:
            raise ValueError(
                f"API would need about {needed:.0e} simulator calls with horizon={horizon:,}; the "
                f"limit is {_MOST_CALLS:.0e}. Choose fewer rollouts, or a larger accuracy."
            )
        states, actions = np.divmod(np.arange(pairs), n_actions)
        policy, weights = np.zeros((horizon, n_states), np.int64), np.zeros((horizon, rank))
        calls, design, designed_for = 0, None, np.zeros(0)

        for step in reversed(range(horizon)):
            features = problem.features(step, states, actions)
            if design is None or not np.array_equal(features, designed_for):
                design, designed_for = near_optimal_design(features), features
            core = design.core
            estimates, used = _mean_returns(
                simulate, policy, step, states[core], actions[core], rollouts(step, len(core)), rng
            )
            weights[step] = design.estimator @ estimates
            policy[step] = (features @ weights[step]).reshape(n_states, n_actions).argmax(axis=1)
            calls += used
        return PlannedPolicy(policy, weights, calls)

    def _rollouts(self) -> Callable[[int, int], int]:
        """The number for each pair, from the step and the size of its core set."""
        rollouts = checks.integer("rollouts", self.rollouts)
        accuracy = checks.positive("accuracy", self.accuracy) * (self.bounds.span() or 1.0)
        delta = checks.chance("delta", self.delta)

        def hoeffding(step: int, core_size: int) -> int:
            spread = self.bounds.ceiling(step) - self.bounds.floor(step)
            variance = spread**2 / 4 + np.sum(self.bounds.reward_noise[step:] ** 2)
            failures = 2 * self.problem.horizon * core_size / delta
            return max(math.ceil(2 * variance * math.log(failures) / accuracy**2), 1)

        return hoeffding if checks.flag("theory", self.theory) else lambda *_: rollouts

    @property
    def policy(self) -> Ints:
        """The actions, with shape (H, S)."""
        return read_only(self.learner.actions)

    @property
    def weights(self) -> Floats:
        """The fitted weights of the policy's Q, with shape (H, d)."""
        return read_only(self.learner.weights)

    @property
    def simulator_calls(self) -> int:
        """The number of transitions that planning drew."""
        return self.learner.simulator_calls

    def exploiter(self) -> Any:
        return self.learner


def _mean_returns(
    simulate: Simulator,
    policy: Ints,
    first_step: int,
    first_states: Ints,
    first_actions: Ints,
    rollouts: int,
    rng: np.random.Generator,
) -> tuple[Floats, int]:
    """The mean return of each pair followed by the policy, and the transitions that this took."""
    size = len(first_states)
    totals, calls = np.zeros(size), 0
    for done in range(0, size * rollouts, _ROLLOUTS_AT_ONCE):
        origins = np.arange(done, min(done + _ROLLOUTS_AT_ONCE, size * rollouts)) % size
        step, states, actions = first_step, first_states[origins], first_actions[origins]
        while True:
            states, rewards, ends = simulate(step, states, actions, rng)
            totals += np.bincount(origins, rewards, size)
            calls += len(origins)
            if ends.all():
                break
            step, origins, states = step + 1, origins[~ends], states[~ends]
            actions = policy[step, states]
    return totals / rollouts, calls

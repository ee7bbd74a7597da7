"""Any model with finitely many states and actions, solved by backward induction."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Point, layer_at
from ...core.compiled import compiled
from ..model import Model
from ..oracle import Oracle


@compiled
class ValueTables(NamedTuple):
    """V* with shape (H + 1, S), and Q* with shape (H, S, A)."""

    values: Floats
    action_values: Floats

    def v(self, step: int, state: Point) -> float:
        return self.values[step, state[0]]

    def q(self, step: int, state: Point, action: Point) -> float:
        return self.action_values[step, state[0], action[0]]

    def gap(self, step: int, state: Point, action: Point) -> float:
        return self.v(step, state) - self.q(step, state, action)

    def choose(self, step: int, state: Point, action: Point) -> None:
        action[0] = 0
        while self.gap(step, state, action) > 0:
            action[0] += 1


class FiniteModel(Model):
    """A model on finite states and actions.

    Attributes:
        initial: The distribution of the first state.
    """

    initial: Floats

    @abstractmethod
    def backup(self, step: int, next_values: Floats) -> Floats:
        """Mean reward plus expected next value, with shape (S, A)."""

    @abstractmethod
    def _dense_transitions(self, step: int) -> Floats: ...

    def transitions(self, step: int) -> Floats:
        """The probabilities at this step as a new array of shape (S, A, S)."""
        n_states, n_actions = self.problem.n_states, self.problem.n_actions
        checks.memory(f"Dense transitions of {n_states:,} states", 8 * n_states**2 * n_actions)
        return self._dense_transitions(checks.integer("step", step, 0, self.horizon - 1))

    def rewards(self, step: int) -> Floats:
        """The mean rewards at this step as a new array of shape (S, A)."""
        step = checks.integer("step", step, 0, self.horizon - 1)
        return self.backup(step, np.zeros(self.problem.n_states))

    def solve(self) -> "FiniteOracle":
        """Backward induction."""
        horizon, n_states, n_actions = self.horizon, self.problem.n_states, self.problem.n_actions
        checks.memory(
            f"The optimal values of {n_states:,} states with horizon={horizon:,}",
            8 * horizon * n_states * (n_actions + 1),
        )
        values = np.zeros((horizon + 1, n_states))
        action_values = np.empty((horizon, n_states, n_actions))
        for step in reversed(range(horizon)):
            action_values[step] = self.backup(step, values[step + 1])
            values[step] = action_values[step].T.copy().max(axis=0)  # long rows reduce faster
        return FiniteOracle(self, ValueTables(values, action_values))


class FiniteOracle(Oracle):
    """Optimal values as tables, and the exact value of any tabular policy."""

    model: Any

    def evaluate(self, policy: Any) -> float:
        """The expected return of a policy from the start.

        Args:
            policy: Actions with shape (S,) or (H, S), or probabilities with shape (S, A) or
                (H, S, A). Where (H, S) and (S, A) coincide, give the three-dimensional form.
        """
        chances = self._chances(policy)
        values = np.zeros(self.model.problem.n_states)
        for step in reversed(range(self.model.horizon)):
            action_values = self.model.backup(step, values)
            rule = chances[layer_at(chances, step)]
            if rule.ndim == 1:
                values = action_values[np.arange(len(rule)), rule]
            else:
                values = (rule * action_values).sum(axis=1)
        return float(self.model.initial @ values)

    def _chances(self, policy: Any) -> Point:
        """Actions of shape (1 or H, S), or probabilities of shape (1 or H, S, A)."""
        problem = self.model.problem
        horizon, n_states, n_actions = problem.horizon, problem.n_states, problem.n_actions
        table = checks.finite_array("policy", policy)
        holds_actions = table.shape in ((n_states,), (horizon, n_states))
        holds_chances = table.shape in ((n_states, n_actions), (horizon, n_states, n_actions))
        if holds_actions and holds_chances:
            holds_actions = bool(np.all(table == np.floor(table)))
            if holds_actions and np.all(table.sum(axis=1) == 1):
                raise ValueError(
                    f"policy of shape {table.shape} could be actions (H, S) or probabilities "
                    "(S, A): give probabilities of shape (H, S, A)"
                )
        if holds_actions:
            return checks.indices("policy", table, n_actions).reshape(-1, n_states)
        if holds_chances:
            return checks.distributions("policy", table).reshape(-1, n_states, n_actions)
        raise ValueError(
            f"policy must hold actions of shape (S,) or (H, S), or probabilities of shape (S, A) "
            f"or (H, S, A), with H={horizon}, S={n_states}, A={n_actions}; not {table.shape}"
        )


def start_distribution(initial: Any, n_states: int) -> Floats:
    """The distribution of the first state, from a state, probabilities, or None for state 0."""
    if np.ndim(initial) == 0:
        state = checks.indices("initial", 0 if initial is None else initial, n_states)
        return np.eye(1, n_states, int(state))[0]
    if np.shape(initial) != (n_states,):
        raise ValueError(
            f"initial must be a state or {n_states} probabilities, not shape {np.shape(initial)}"
        )
    return checks.distributions("initial", initial)

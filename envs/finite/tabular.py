"""A user's own finite MDP."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from ...core import checks
from ...core.arrays import Bools
from . import toy_text
from .model import start_distribution
from .table import BYTES_PER_OUTCOME, Outcomes, TableModel, one_list_each

if TYPE_CHECKING:
    from ..rendering.canvas import Painter


class Tabular(TableModel):
    """A finite MDP from arrays, or from the `P` table of a Gymnasium toy-text environment.

    Reaching a terminal state ends the episode, and its value is 0.

    Args:
        transitions: Probabilities of shape (S, A, S) or (H, S, A, S). Or a toy-text environment,
            its id, or its `P` table, which hold the rewards and terminal states too.
        rewards: Rewards of shape (S, A) or (H, S, A).
        horizon: Steps in an episode. By default, the arrays' H or the environment's time limit.
        initial: The first state, or its distribution. By default the environment's, or state 0.
        terminal: A list of the terminal states, or a boolean for each state.
    """

    def __init__(
        self,
        transitions: Any = None,
        rewards: Any = None,
        horizon: int | None = None,
        initial: Any = None,
        terminal: Any = (),
    ) -> None:
        if transitions is None:
            raise ValueError(
                "Tabular-v0 needs transitions: an array of shape (S, A, S) or (H, S, A, S), or a "
                'toy-text environment such as "FrozenLake-v1"'
            )
        if isinstance(transitions, str):
            transitions = gym.make(transitions)
        if isinstance(transitions, gym.Env):
            transitions, own_initial, time_limit = toy_text.unpack(transitions)
            initial = own_initial if initial is None else initial
            horizon = time_limit if horizon is None else horizon

        if isinstance(transitions, Mapping):
            if rewards is not None:
                raise ValueError("rewards must be left out: a P table holds its own")
            lists, outcomes, done = toy_text.outcomes(transitions)
            start = start_distribution(initial, lists.shape[1])
            ends = toy_text.terminal_states(outcomes, done, start, lists.shape[2])
        else:
            lists, outcomes, steps = _from_arrays(transitions, rewards, horizon)
            horizon = steps if horizon is None else horizon
            start = start_distribution(initial, lists.shape[1])
            ends = np.zeros(len(start), np.bool_)
        if horizon is None:
            raise ValueError("Tabular-v0 needs horizon, the number of steps in an episode")
        ends |= _marked(terminal, len(start))
        outcomes = _absorbing(outcomes, ends, lists.shape[2])
        super().__init__(lists, outcomes, checks.horizon(horizon), start, ends)
        self.terminal = ends

    def painter(self) -> "Painter":
        from .states_picture import StatesPainter

        return StatesPainter(self)


def _from_arrays(transitions: Any, rewards: Any, horizon: Any) -> tuple[Any, Outcomes, int | None]:
    """The lists, their outcomes, and H if an array has a step axis."""
    chances = checks.finite_array("transitions", transitions)
    if chances.ndim not in (3, 4) or chances.shape[-1] != chances.shape[-3] or not chances.size:
        raise ValueError(
            f"transitions must have shape (S, A, S) or (H, S, A, S), not {chances.shape}"
        )
    chances = checks.distributions("transitions", chances)
    pairs = chances.shape[-3:-1]
    if rewards is None:
        raise ValueError(f"Tabular-v0 needs rewards, of shape (S, A) = {pairs} or (H, S, A)")
    means = checks.finite_array("rewards", rewards)
    if means.ndim not in (2, 3) or means.shape[-2:] != pairs:
        raise ValueError(
            f"rewards must have shape (S, A) = {pairs} or (H, S, A), not {means.shape}"
        )
    steps = {"transitions": chances.shape[:-3], "rewards": means.shape[:-2]}
    steps = {name: shape[0] for name, shape in steps.items() if shape}
    expected = next(iter(steps.values()), None) if horizon is None else checks.horizon(horizon)
    for name, count in steps.items():
        if count != expected:
            raise ValueError(f"{name} has {count} steps, but the horizon is {expected}")

    layers = max(steps.values(), default=1)
    chances = np.broadcast_to(chances, (layers, *pairs, pairs[0]))
    checks.memory("transitions", int(np.count_nonzero(chances)) * BYTES_PER_OUTCOME)
    lists = one_list_each(layers, *pairs)
    *source, reached = np.nonzero(chances)
    source = tuple(source)
    rewarded = np.broadcast_to(means, lists.shape)[source]
    outcomes = Outcomes(lists[source], chances[(*source, reached)], reached, rewarded)
    return lists, outcomes, expected


def _marked(terminal: Any, n_states: int) -> Bools:
    given = np.asarray(sorted(terminal) if isinstance(terminal, set) else terminal)
    if given.dtype != np.bool_:
        return np.isin(np.arange(n_states), checks.indices("terminal", given, n_states))
    if given.shape != (n_states,):
        raise ValueError(f"terminal must list states or hold {n_states} booleans, not {terminal!r}")
    return given


def _absorbing(outcomes: Outcomes, terminal: Bools, n_actions: int) -> Outcomes:
    """The outcomes, with those of terminal states staying put and paying nothing."""
    source = outcomes.owner // n_actions % len(terminal)
    return outcomes._replace(
        state=np.where(terminal[source], source, outcomes.state),
        reward=np.where(terminal[source], 0.0, outcomes.reward),
    )

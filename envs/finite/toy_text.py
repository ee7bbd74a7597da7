"""Read the `P` tables of Gymnasium's toy-text environments."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from ...core import checks
from ...core.arrays import Bools, Floats
from .table import Outcomes, one_list_each


def unpack(env: gym.Env[Any, Any]) -> tuple[Any, Any, int | None]:
    """An environment's table, start distribution and time limit."""
    base: Any = env.unwrapped
    if not isinstance(getattr(base, "P", None), Mapping):
        raise ValueError(f"transitions must be an environment with a P table; {base} has none")
    if getattr(base, "fickle_passenger", False):
        raise ValueError("Taxi's fickle passenger is not in its P table, so values would be wrong")
    return (
        base.P,
        getattr(base, "initial_state_distrib", 0),
        env.spec and env.spec.max_episode_steps,
    )


def outcomes(table: Mapping[Any, Any]) -> tuple[Any, Outcomes, Bools]:
    """The lists, their outcomes, and which outcomes end the episode."""
    n_states, n_actions = len(table), len(table.get(0, ()))
    lists = one_list_each(1, n_states, n_actions)
    if not lists.size:
        raise ValueError("transitions must map states 0 to S - 1 to actions 0 to A - 1")
    entries = []
    for (_, state, action), owner in np.ndenumerate(lists):
        name = f"transitions[{state}][{action}]"
        try:
            chances, reached, rewards, done = zip(*table[state][action], strict=True)
        except (LookupError, TypeError, ValueError):
            raise ValueError(
                f"{name} must be a list of (probability, next state, reward, terminated)"
            ) from None
        if len(table[state]) != n_actions:
            raise ValueError(f"transitions[{state}] must have {n_actions} actions, as state 0 has")
        columns = (
            np.full(len(done), owner),
            checks.distributions(name, chances),
            checks.indices(f"next state of {name}", reached, n_states),
            checks.finite_array(f"reward of {name}", rewards),
            np.array(done, np.bool_),
        )
        entries.append(columns)
    *columns, done = (np.concatenate(column) for column in zip(*entries, strict=True))
    return lists, Outcomes(*columns), done


def terminal_states(table: Outcomes, done: Bools, initial: Floats, n_actions: int) -> Bools:
    """The states at which episodes end.

    `P` marks transitions, not states. The two agree if no episode can go on from such a state.
    """
    n_states, source = len(initial), table.owner // n_actions
    goes_on = ~done & (table.probability > 0)
    edges = (np.ones(goes_on.sum()), (source[goes_on], table.state[goes_on]))
    graph = coo_array(edges, shape=(n_states, n_states)).tocsr()
    live = np.isfinite(dijkstra(graph, indices=np.flatnonzero(initial), min_only=True))
    ending = done & (table.probability > 0)
    terminal = np.isin(np.arange(n_states), table.state[ending])
    # Going on to a state that can only end, unpaid, is the same as ending there.
    still_matters = np.isin(np.arange(n_states), source[goes_on | (table.reward != 0)])
    if (both := terminal & live & still_matters).any():
        raise ValueError(
            f"transitions ends some episodes at state {np.argmax(both)} and goes on from it in "
            "others: send the transitions that end to a state of their own"
        )
    return terminal

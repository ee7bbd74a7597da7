"""Transitions as sparse lists of outcomes."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from ...core import encodings
from ...core.arrays import Bools, Floats, Indices, Point, layer_at
from ...core.compiled import compiled
from ...core.problem import Problem
from ...core.random import normal, pick, uniform
from .model import FiniteModel

# Per outcome, while a table is built: several arrays of 8 bytes and their temporaries.
BYTES_PER_OUTCOME = 100

_OUTCOME = np.dtype(
    [("reward", "f8"), ("noise", "f8"), ("state", "u4"), ("terminal", "?")], align=True
)


@compiled
class OutcomeTable(NamedTuple):
    """Each step, state and action names a list; list i holds outcomes starts[i]:starts[i + 1]."""

    lists: Indices  # (1 or H, S, A)
    starts: Indices
    cumulative: Floats
    outcomes: Any  # records of _OUTCOME
    initial: Floats  # cumulative

    def start(self, noise: int, state: Point) -> None:
        state[0] = pick(self.initial, uniform(noise, 0))

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        # Unsigned indices spare the test for those that count from the end.
        layer = np.uint64(layer_at(self.lists, step))
        chosen = self.lists[layer, np.uint64(state[0]), np.uint64(action[0])]
        index, end = int(self.starts[chosen]), int(self.starts[chosen + 1])
        if end - index > 1:
            index += pick(self.cumulative[index:end], uniform(noise, 0))
        outcome = self.outcomes[index]
        next_state[0] = outcome["state"]
        reward = outcome["reward"]
        if outcome["noise"] > 0:
            reward += outcome["noise"] * normal(noise, 1)
        return reward, outcome["terminal"]


class Outcomes(NamedTuple):
    """Parallel arrays with one entry for each outcome, or scalars that hold for all."""

    owner: Any  # the list that the outcome belongs to
    probability: Any
    state: Any
    reward: Any
    noise: Any = 0.0  # the standard deviation of the normal noise on the reward


class TableModel(FiniteModel):
    """A finite model that lists the outcomes of each state and action.

    Args:
        lists: For each step (or for all), state and action, which list of outcomes applies.
        outcomes: The lists' entries, in any order.
        horizon: H.
        initial: The distribution of the first state.
        terminal: Which states end an episode. Their lists must stay there and pay nothing.
        known: Fields of `Problem` that the family states better than the table does.
    """

    def __init__(
        self,
        lists: Any,
        outcomes: Outcomes,
        horizon: int,
        initial: Floats,
        terminal: Bools | None = None,
        **known: Any,
    ) -> None:
        layers, n_states, n_actions = lists.shape
        columns = [column.ravel() for column in np.broadcast_arrays(*outcomes)]
        possible = np.flatnonzero(columns[1] > 0)
        order = possible[np.argsort(columns[0][possible], kind="stable")]
        owner, self._probability, state, reward, noise = (column[order] for column in columns)
        records = np.zeros(len(order), _OUTCOME)
        records["state"], records["reward"], records["noise"] = state, reward, noise
        records["terminal"] = False if terminal is None else terminal[state]
        starts = np.searchsorted(owner, np.arange(owner[-1] + 2))

        self.initial = initial
        self._table = self.dynamics = OutcomeTable(
            np.ascontiguousarray(lists, np.uint32),
            starts.astype(np.uint32),
            _running_sums(self._probability, starts),
            records,
            np.cumsum(np.trim_zeros(initial, "b")),
        )
        self._successors = state.astype(np.intp)
        self._mean_rewards = np.add.reduceat(self._probability * reward, starts[:-1])
        defaults = {
            "encoding": encodings.with_step(Discrete(n_states), horizon),
            "reward_range": (float(reward.min()), float(reward.max())),
            "return_range": _return_range(records, horizon),
        }
        self.problem = Problem(
            action_space=Discrete(n_actions),
            horizon=horizon,
            stationary=layers == 1,
            **defaults | known,
        )

    def backup(self, step: int, next_values: Floats) -> Floats:
        """Mean reward plus expected next value, with shape (S, A)."""
        lists, starts = self._lists(step), self._table.starts
        first, last = int(lists.min()), int(lists.max())
        used = slice(starts[first], starts[last + 1])
        weighted = self._probability[used] * next_values[self._successors[used]]
        expected = np.add.reduceat(
            weighted, (starts[first : last + 1] - used.start).astype(np.intp)
        )
        return (self._mean_rewards[first : last + 1] + expected)[lists - first]

    def _dense_transitions(self, step: int) -> Floats:
        from scipy.sparse import csr_array

        shape = (len(self._mean_rewards), self.problem.n_states)
        matrix = csr_array((self._probability, self._successors, self._table.starts), shape=shape)
        lists = self._lists(step)
        return matrix[lists.ravel()].toarray().reshape(*lists.shape, -1)  # pyright: ignore

    def _lists(self, step: int) -> Indices:
        return self._table.lists[layer_at(self._table.lists, step)]


def one_list_each(*shape: int) -> Any:
    """`lists` for a table in which no two steps, states or actions share a list."""
    return np.arange(np.prod(shape)).reshape(shape)


def _running_sums(probability: Floats, starts: Any) -> Floats:
    """Cumulative sums within each list. One sum over all lists would lose the small entries."""
    sums, lengths = probability.astype(np.float64), np.diff(starts)
    longer = np.arange(len(lengths))
    for position in range(1, lengths.max()):
        longer = longer[lengths[longer] > position]
        sums[starts[longer] + position] += sums[starts[longer] + position - 1]
    return sums


def _return_range(records: Any, horizon: int) -> tuple[float, float]:
    """Rewards on the way to a terminal state are paid once, the others at most at every step."""
    rewards, ends = records["reward"], records["terminal"]
    low, high = (
        float((horizon - 1) * extreme(rewards[~ends], initial=0) + extreme(rewards, initial=0))
        for extreme in (np.min, np.max)
    )
    return low, high

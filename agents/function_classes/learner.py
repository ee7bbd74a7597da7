"""What the learners on a function class share: a history, ε-greedy play, and perturbed targets."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats, Ints, Point
from ...core.binding import call
from ...core.compiled import kernel
from ...core.problem import Problem
from ...core.random import normal
from ..least_squares.rule import Tuning
from .history import History
from .inputs import Inputs


class FittedLearner(ABC):
    """A `Learner` in plain Python, since its regression is."""

    def __init__(self, problem: Problem, inputs: Inputs, tuning: Tuning, stream: Ints) -> None:
        self.horizon = problem.horizon
        self.inputs, self.tuning, self.stream = inputs, tuning, stream
        self.history = History(problem)

    @abstractmethod
    def plan(self) -> None:
        """Fit the next episode's Q."""

    @abstractmethod
    def q(self, step: int, state: Point) -> Floats:
        """The values by which this episode's actions are chosen."""

    def act(self, step: int, state: Point, action: Point) -> None:
        values = self.q(step, state)
        best = np.flatnonzero(values == values.max())
        if len(best) > 1 or self.tuning.epsilon:
            rng = np.random.default_rng(self.new_key())
            explores = rng.random() < self.tuning.epsilon
            action[0] = rng.integers(len(values)) if explores else rng.choice(best)
        else:
            action[0] = best[0]

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        if step + 1 == self.horizon:  # `ended` tells nothing here, so earlier endings decide
            seen = self.history.seen
            ended = ended or bool((seen.next_states[seen.ended] == next_state).all(axis=1).any())
        self.history.add(step, state, action[0], reward, next_state, ended)
        return False

    def new_key(self) -> int:
        """A fresh seed. Advances the stream."""
        key, self.stream[0] = np.random.default_rng(self.stream[0]).integers(2**63, size=2)
        return int(key)

    def exploiter(self) -> Self:
        """A learner on the same history that does not explore."""
        twin = copy.copy(self)
        twin.tuning, twin.stream = self.tuning._replace(epsilon=0.0), self.stream.copy()
        return twin

    def export(self) -> dict[str, Any]:
        """The learner's state, as data for `save`."""
        history = self.history.export()
        return {"history": history, "stream": self.stream, "bounds": self.tuning.bounds}

    def restore(self, data: dict[str, Any]) -> Self:
        """The inverse of `export`, for a learner that was built with the same settings."""
        self.history.restore(data["history"])
        self.stream, self.tuning = data["stream"], self.tuning._replace(bounds=data["bounds"])
        return self


def checked(values: Floats) -> Floats:
    """A function class's predictions, if they are all finite."""
    if not np.isfinite(values).all():
        raise ValueError(
            f"function_class predicted {'NaN' if np.isnan(values).any() else 'an infinite value'} "
            "from finite data. Check its settings: a step size may be too large, or it may give "
            "no answer far from its data."
        )
    return values


def normals(key: int, members: int, rows: Ints) -> Floats:
    """Standard normals of shape (members, rows). A key always gives a row the same ones."""
    out = np.empty((members, len(rows)))
    call(_fill_normals, key, rows, out)
    return out


@kernel
def _fill_normals(key: int, rows: Ints, out: Floats) -> None:
    for member in range(len(out)):
        for i in range(len(rows)):
            out[member, i] = normal(key, rows[i] * len(out) + member)

"""What least squares keeps of the past: sums and distinct next states, never the steps."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints, copy, layer_at
from ...core.compiled import compiled, large_kernel
from ...core.linalg import add_scaled
from ...core.problem import Problem
from .gram import Gram, new_gram
from .sparse_successors import sparse_successors
from .successors import Successors, dense_successors


class Layout(NamedTuple):
    """The shape of a regression."""

    dimension: int
    layers: int
    ones: int  # how many features are 1, for the sparse form; otherwise 0
    n_states: int  # for merging the visits to a state; otherwise 0
    replan_gain: float


@compiled
class History(NamedTuple):
    """All that the regressions need of the past. It has one layer for each step, or one for all."""

    gram: Gram
    reward_sums: Floats  # (layers, d), ∑φr
    successors: Successors
    terminal: Bools  # (S,), the states at which an episode was seen to end; empty on a Box
    # An episode's bonuses use the Σ of its start, so its own φ wait here until the next one.
    waiting: Floats  # (H, d)
    waiting_layers: Ints  # (H,)
    n_waiting: Ints  # (1,)

    def layer(self, step: int) -> int:
        return layer_at(self.reward_sums, step)

    def add(
        self, step: int, phi: Floats, reward: float, state: int, rows: Floats, ended: bool
    ) -> bool:
        """Enter a step that reached `state`, with features `rows`; say whether room is short."""
        layer, is_last = self.layer(step), step + 1 == len(self.waiting)
        if self.n_waiting[0] == len(self.waiting):
            self.settle()
        copy(phi, self.waiting[self.n_waiting[0]])
        self.waiting_layers[self.n_waiting[0]] = layer
        self.n_waiting[0] += 1
        add_scaled(reward, phi, self.reward_sums[layer])
        if len(self.terminal):  # on the last step `ended` tells nothing: earlier endings decide
            ended = ended or (is_last and self.terminal[state])
            self.terminal[state] |= ended
        if ended or (is_last and layer == step):
            return False
        return self.successors.add(layer, phi, state, rows)

    @large_kernel
    def settle(self) -> None:
        """Add the waiting φ to Σ."""
        for i in range(self.n_waiting[0]):
            self.gram.add(self.waiting_layers[i], self.waiting[i])
        self.n_waiting[0] = 0


def new_history(problem: Problem, layout: Layout, regularization: float) -> History:
    """A history with nothing in it, and no room for successors yet."""
    dimension, layers, ones, n_states, replan_gain = layout
    horizon, n_actions = problem.horizon, problem.n_actions
    return History(
        gram=new_gram(layers, dimension, regularization),
        reward_sums=np.zeros((layers, dimension)),
        successors=sparse_successors(layers, n_actions, dimension, ones)
        if ones
        else dense_successors(layers, n_actions, dimension, 0 if replan_gain else n_states),
        terminal=np.zeros(n_states, np.bool_),
        waiting=np.zeros((horizon, dimension)),
        waiting_layers=np.zeros(horizon, np.int64),
        n_waiting=np.zeros(1, np.int64),
    )

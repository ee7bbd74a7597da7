"""Backward induction in a model that a rule makes from counts, on a table or an ε-net."""

from typing import NamedTuple, Protocol

import numpy as np

from ...core.arrays import Floats, Indices, Ints, Point, copy
from ...core.compiled import compiled, kernel
from ...core.random import best_index, next_key, subkey
from ..bounds import Bounds
from ..counts import Counts
from ..net import Net


@compiled
class Evidence(NamedTuple):
    """All that a rule may read."""

    counts: Counts
    reward_scatter: Floats  # (layers, pairs), the sum of squared deviations from the mean reward
    reward_noise: Floats  # (layers,), a known bound on the reward's standard deviation
    bounds: Bounds

    def add(
        self, layer: int, pair: int, reward: float, next_state: int, ended: bool, is_last: bool
    ) -> bool:
        visits = self.counts.visits[layer, pair]
        if visits:
            deviation = visits * reward - self.counts.reward_sums[layer, pair]
            self.reward_scatter[layer, pair] += deviation * deviation / (visits * (visits + 1))
        return self.counts.add(layer, pair, reward, next_state, ended, is_last)


@compiled
class StepModel(NamedTuple):
    """One step of an MDP. A pair's chances add up to less than 1 if it may end the episode."""

    rewards: Floats  # (pairs,)
    edge_pair: Indices
    edge_state: Indices
    edge_chance: Floats

    def set_edge(self, edge: int, pair: int, state: int, chance: float) -> None:
        self.edge_pair[edge], self.edge_state[edge], self.edge_chance[edge] = pair, state, chance

    def add_expectation(self, edges: int, values: Floats, out: Floats) -> None:
        """Add to each pair the expected value of its next state."""
        pairs, states, chances = self.edge_pair, self.edge_state, self.edge_chance
        for edge in range(edges):
            out[pairs[edge]] += chances[edge] * values[states[edge]]


def new_step_model(pairs: int, edges: int) -> StepModel:
    """Room for a model."""
    edge_pair, edge_state = np.zeros((2, edges), np.uint32)
    return StepModel(np.zeros(pairs), edge_pair, edge_state, np.zeros(edges))


class ModelRule(Protocol):
    """A `@compiled` tuple that sets one counting agent apart from the others."""

    def write(self, evidence: Evidence, layer: int, key: int, model: StepModel) -> int:
        """Write the model to plan in; return its number of edges."""
        ...

    def adjust(
        self, evidence: Evidence, layer: int, model: StepModel, edges: int, v: Floats, q: Floats
    ) -> None:
        """Add to Q whatever depends on the next step's values."""


@compiled
class CountedPlanner(NamedTuple):
    """An episode costs H × (pairs + distinct transitions seen), however many came before."""

    rule: ModelRule
    net: Net
    evidence: Evidence
    model: StepModel
    q: Floats  # (H, pairs)
    values: Floats  # (S,), V of the step above the one being solved
    stream: Ints

    def plan(self) -> None:
        evidence, model, values = self.evidence, self.model, self.values
        key, layer, edges = next_key(self.stream), -1, 0
        for state in range(len(values)):
            values[state] = 0.0
        for step in range(len(self.q) - 1, -1, -1):
            if layer != evidence.counts.layer(step):
                layer = evidence.counts.layer(step)
                edges = self.rule.write(evidence, layer, subkey(key, layer), model)
            q = self.q[step]
            copy(model.rewards, q)
            model.add_expectation(edges, values, q)
            self.rule.adjust(evidence, layer, model, edges, values, q)
            floor, ceiling = evidence.bounds.floor(step), evidence.bounds.ceiling(step)
            _maximize(q, self.net.n_actions, floor, ceiling, values)

    def act(self, step: int, state: Point, action: Point) -> None:
        first = self.net.states.cell(state) * self.net.n_actions
        choices = self.q[step, first : first + self.net.n_actions]
        self.net.actions.center(best_index(choices, self.stream), action)

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        net, layer = self.net, self.evidence.counts.layer(step)
        pair = net.states.cell(state) * net.n_actions + net.actions.cell(action)
        reached, is_last = net.states.cell(next_state), step + 1 == len(self.q)
        return self.evidence.add(layer, pair, reward, reached, ended, is_last)


@kernel
def _maximize(q: Floats, n_actions: int, floor: float, ceiling: float, values: Floats) -> None:
    """V = max Q, within the bounds. Q itself is not clipped, so that it still ranks actions."""
    if n_actions == 2:  # the usual testbeds; a loop of two would cost more than its body
        for state in range(len(values)):
            values[state] = min(max(q[2 * state], q[2 * state + 1], floor), ceiling)
        return
    pair = np.uint64(0)
    for state in range(len(values)):
        best = floor
        for _ in range(n_actions):
            best = max(best, q[pair])
            pair += np.uint64(1)
        values[state] = min(best, ceiling)

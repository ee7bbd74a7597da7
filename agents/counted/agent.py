"""The base of the agents that plan in a counted model."""

import copy
import math
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.compiled import compiled, kernel
from ..base import Agent
from ..counts import new_counts, with_more_edges
from ..net import Net, new_net
from .planning import CountedPlanner, Evidence, ModelRule, StepModel, new_step_model


@kernel
def write_means(evidence: Evidence, layer: int, unvisited: float, model: StepModel) -> int:
    """Write the mean rewards and the observed frequencies; return the number of edges."""
    counts = evidence.counts
    visits = counts.visits[layer]
    for pair in range(len(visits)):
        mean = counts.reward_sums[layer, pair] / visits[pair]
        model.rewards[pair] = mean if visits[pair] else unvisited
    edges = np.int64(counts.edge_ends[layer]) - 1
    for edge in range(edges):
        pair, state = counts.edge_pair[layer, edge + 1], counts.edge_state[layer, edge + 1]
        model.set_edge(edge, pair, state, counts.edge_count[layer, edge + 1] / visits[pair])
    return edges  # pyright: ignore[reportReturnType]


@compiled
class ObservedModel(NamedTuple):
    """The model as it was seen, in which untried actions are the worst: `predict` plans in it."""

    def write(self, evidence: Evidence, layer: int, key: int, model: StepModel) -> int:
        return write_means(evidence, layer, -math.inf, model)

    def adjust(
        self, evidence: Evidence, layer: int, model: StepModel, edges: int, v: Floats, q: Floats
    ) -> None:
        pass


class CountedAgent(Agent):
    """Counts rewards and transitions, and solves a model made from them before each episode.

    Args:
        pool: Whether all steps share their counts. By default they do if the problem is stationary.
        episodes: The budget K, which sizes an ε-net and the proof's bonus. `run` fills it in.
    """

    pool: bool | None = None
    episodes: int = 10_000

    @abstractmethod
    def rule(self, net: Net) -> ModelRule:
        """How this agent makes its model."""

    def net(self, bytes_per_pair: float) -> Net:
        """The cells that the agent counts in."""
        return new_net(self.problem, bytes_per_pair, self.episodes)

    def imagined_edges(self) -> int:
        """The most transitions of one pair that the rule adds to those that were seen."""
        return 0

    @property
    def n_cells(self) -> int:
        """The number of state-action cells."""
        return self.learner.q.shape[1]

    def build(self, stream: Ints) -> Any:
        horizon, noise = self.problem.horizon, self.bounds.reward_noise
        pool = self.problem.pools(self.pool)
        layers = 1 if pool else horizon
        net = self.net(8 * horizon + 28 * layers + 16 * self.imagined_edges() + 32)
        pairs = net.n_states * net.n_actions
        evidence = Evidence(
            new_counts(layers, net.n_states, net.n_actions),
            reward_scatter=np.zeros((layers, pairs)),
            reward_noise=noise.max(keepdims=True) if pool else noise,
            bounds=self.bounds,
        )
        return CountedPlanner(
            self.rule(net),
            net,
            evidence,
            self._room_for_model(evidence),
            q=np.zeros((horizon, pairs)),
            values=np.zeros(net.n_states),
            stream=stream,
        )

    def grown(self) -> Any:
        evidence = self.learner.evidence
        evidence = evidence._replace(counts=with_more_edges(evidence.counts))
        return self.learner._replace(evidence=evidence, model=self._room_for_model(evidence))

    def exploiter(self) -> Any:
        return copy.deepcopy(self.learner)._replace(rule=ObservedModel())

    def _room_for_model(self, evidence: Evidence) -> StepModel:
        pairs, seen = evidence.counts.visits.shape[1], evidence.counts.edge_count.shape[1]
        return new_step_model(pairs, seen + pairs * self.imagined_edges())


class NetAgent(CountedAgent):
    """A counting agent that also runs on a `Box`, by counting in the cells of a uniform ε-net.

    Args:
        epsilon: A cell's width as a share of the box's side. By default (KH)^(-1/(d + 2)), in d
            continuous dimensions of states and actions together.
        fineness: Divides ε.
    """

    epsilon: float | None = None
    fineness: float = 1.0

    def net(self, bytes_per_pair: float) -> Net:
        return new_net(self.problem, bytes_per_pair, self.episodes, self.epsilon, self.fineness)

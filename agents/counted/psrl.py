"""Posterior sampling for reinforcement learning (Osband, Russo and Van Roy, 2013)."""

import math
from typing import Any, ClassVar, NamedTuple

from ...core import checks
from ...core.arrays import Floats
from ...core.compiled import compiled
from ...core.gamma import gamma
from ...core.random import below, normal, subkey, uniform
from ..net import Net
from .agent import NetAgent
from .planning import Evidence, ModelRule, StepModel

# Stick-breaking stops once less than this much probability is left.
_CRUMB = 1e-3
# The prior on a mean reward is worth this many visits.
_PRIOR_VISITS = 0.1


@compiled
class PosteriorDraw(NamedTuple):
    """Each pair's next state has a Dirichlet posterior, and its reward a normal-gamma one."""

    concentration: float  # α: the prior is Dirichlet(α/S, ..., α/S)
    scale: float
    most_sticks: int

    def write(self, evidence: Evidence, layer: int, key: int, model: StepModel) -> int:
        edges = 0
        for pair in range(len(model.rewards)):
            model.rewards[pair] = self._reward(evidence, layer, pair, subkey(key, 2 * pair))
            edges = self._chances(evidence, layer, pair, subkey(key, 2 * pair + 1), model, edges)
        return edges

    def adjust(
        self, evidence: Evidence, layer: int, model: StepModel, edges: int, v: Floats, q: Floats
    ) -> None:
        pass

    def _reward(self, evidence: Evidence, layer: int, pair: int, key: int) -> float:
        """A draw of the mean reward, by way of a draw of the rewards' variance."""
        bounds, visits = evidence.bounds, evidence.counts.visits[layer, pair]
        last_step = len(bounds.reward_noise) - 1
        prior_mean = (bounds.floor(last_step) + bounds.ceiling(last_step)) / 2
        prior_spread = self.scale * bounds.reward_span() + evidence.reward_noise[layer]
        weight = _PRIOR_VISITS + visits
        shift = evidence.counts.reward_sums[layer, pair] - visits * prior_mean
        scatter = evidence.reward_scatter[layer, pair]
        scatter += _PRIOR_VISITS * shift * shift / (weight * max(visits, 1.0))
        variance = (prior_spread * prior_spread + scatter / 2) / gamma(key, 0, 1 + visits / 2)
        return prior_mean + shift / weight + math.sqrt(variance / weight) * normal(key, 1)

    def _chances(
        self, evidence: Evidence, layer: int, pair: int, key: int, model: StepModel, first: int
    ) -> int:
        """Write the pair's edges from `first` on; return the next free one.

        A Dirichlet draw is a set of gamma draws over their sum, and gammas add. So each outcome
        seen n times gets Gamma(n), and the prior gets Gamma(α), to be spread over all states.
        """
        counts, free = evidence.counts, first
        endings = counts.visits[layer, pair]
        total = unseen = gamma(key, 0, self.concentration) if endings else 1.0
        edge = counts.first_edge[layer, pair]
        while edge:
            mass = gamma(key, 2 + edge, counts.edge_count[layer, edge])
            model.set_edge(free, pair, counts.edge_state[layer, edge], mass)
            total += mass
            endings -= counts.edge_count[layer, edge]
            edge, free = counts.next_edge[layer, edge], free + 1
        if endings:
            total += gamma(key, 1, endings)
        for each in range(first, free):
            model.edge_chance[each] /= total
        return self._spread(unseen / total, len(counts.terminal), pair, subkey(key, 2), model, free)

    def _spread(
        self, chance: float, n_states: int, pair: int, key: int, model: StepModel, free: int
    ) -> int:
        """Break off Beta(1, α) shares for uniformly drawn states: a few draws in place of S."""
        stick, power = 0, 1 / self.concentration
        while chance >= _CRUMB and stick + 1 < self.most_sticks:
            rest = chance * uniform(key, 2 * stick + 1) ** power
            model.set_edge(free + stick, pair, below(key, 2 * stick, n_states), chance - rest)
            chance, stick = rest, stick + 1
        model.set_edge(free + stick, pair, below(key, 2 * stick, n_states), chance)
        return free + stick + 1


class PSRL(NetAgent):
    """Draws one MDP from the posterior before each episode, and plays its optimal policy.

    Args:
        concentration: How many transitions the uniform Dirichlet prior is worth, over all states.
        scale: The prior's guess of the rewards' standard deviation, as a share of their range.
    """

    concentration: float = 0.3
    scale: float = 0.1

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {
        "concentration": (0.1, 0.3, 1.0),
        "scale": (0.03, 0.1),
    }

    def imagined_edges(self) -> int:
        # The number of sticks is Poisson; a draw needs more than this about once in a million.
        mean = -math.log(_CRUMB) * checks.number("concentration", self.concentration, 1e-6, 1e4)
        return math.ceil(mean + 5 * math.sqrt(mean)) + 5

    def rule(self, net: Net) -> ModelRule:
        scale = checks.number("scale", self.scale, 0)
        return PosteriorDraw(float(self.concentration), scale, self.imagined_edges())

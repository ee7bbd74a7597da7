"""Least-squares value iteration with one-hot features, where the regression is a mean."""

import math
from typing import NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Bools, Floats, Ints, Point
from ...core.compiled import compiled
from ...core.problem import Problem
from ...core.random import largest_normal, next_key
from ..counts import Counts, new_counts
from .rule import Rule, Tuning, choose


@compiled
class OneHotLSVI(NamedTuple):
    """Σ is diagonal, with entries n + λ, so an episode costs the same however many came before."""

    rule: Rule
    tuning: Tuning
    counts: Counts
    widths: Floats  # (layers, pairs), 1 / √(n + λ)
    noisy: Bools  # (layers, pairs), where the problem's reward noise may apply
    lifts: Floats  # (pairs,), the largest φᵀξ over the draws, for the layer being fitted
    q: Floats  # (H, pairs)
    values: Floats  # (S,), V of the step above the one being fitted
    n_actions: int
    stream: Ints

    def plan(self) -> None:
        rule, tuning, values, lifts = self.rule, self.tuning, self.values, self.lifts
        horizon, is_pooled, key = len(self.q), len(self.widths) == 1, next_key(self.stream)
        for state in range(len(values)):
            values[state] = 0.0
        for step in range(horizon - 1, -1, -1):
            layer, q = self.counts.layer(step), self.q[step]
            widths, noisy = self.widths[layer], self.noisy[layer]
            if rule.samples() and (not is_pooled or step + 1 == horizon):  # pooled steps share it
                for pair in range(len(q)):
                    draw = largest_normal(key, layer * len(q) + pair, rule.samples())
                    lifts[pair] = widths[pair] * draw
            self.counts.sum_targets(layer, values, q)
            loud, quiet = tuning.scale(step), tuning.scale_without_noise()
            ceiling = tuning.bounds.ceiling(step)
            pair = np.uint64(0)
            for state in range(len(values)):
                best = -math.inf
                for _ in range(self.n_actions):
                    width, scale = widths[pair], loud if noisy[pair] else quiet
                    fit = q[pair] * width * width
                    if rule.samples():
                        fit += scale * lifts[pair]
                    q[pair] = value = rule.q(fit, width, scale, ceiling)
                    best = value if value > best else best
                    pair += np.uint64(1)
                values[state] = tuning.discount * rule.v(best, ceiling)

    def act(self, step: int, state: Point, action: Point) -> None:
        first = state[0] * self.n_actions
        q = self.q[step, first : first + self.n_actions]
        action[0] = choose(q, self.tuning.epsilon, self.stream)

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        layer, pair = self.counts.layer(step), state[0] * self.n_actions + action[0]
        if self.tuning.bounds.reward_noise[step]:
            self._note_noise(layer, pair, reward)
        is_full = self.counts.add(
            layer, pair, reward, next_state[0], ended, step + 1 == len(self.q)
        )
        gram = self.counts.visits[layer, pair] + self.tuning.regularization
        self.widths[layer, pair] = 1 / math.sqrt(gram)
        return is_full

    def _note_noise(self, layer: int, pair: int, reward: float) -> None:
        """A pair counts as noisy unless it has paid the same at each of two or more visits."""
        visits, total = self.counts.visits[layer, pair], self.counts.reward_sums[layer, pair]
        if abs(reward * visits - total) > 1e-9 * abs(total):
            self.noisy[layer, pair] = True
        elif visits == 1:
            self.noisy[layer, pair] = False


def one_hot_learner(
    problem: Problem, rule: Rule, tuning: Tuning, layers: int, stream: Ints
) -> OneHotLSVI:
    """A learner that has seen nothing."""
    horizon, n_states, n_actions = problem.horizon, problem.n_states, problem.n_actions
    pairs = n_states * n_actions
    checks.memory(
        f"Q for {n_states:,} states and horizon={horizon:,}", 8 * pairs * (horizon + layers)
    )
    return OneHotLSVI(
        rule,
        tuning,
        new_counts(layers, n_states, n_actions),
        widths=np.full((layers, pairs), 1 / math.sqrt(tuning.regularization)),
        noisy=np.ones((layers, pairs), np.bool_),
        lifts=np.zeros(pairs),
        q=np.zeros((horizon, pairs)),
        values=np.zeros(n_states),
        n_actions=n_actions,
        stream=stream,
    )

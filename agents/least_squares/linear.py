"""Least-squares value iteration on any features, exact or incremental."""

import math
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from ...core import checks
from ...core.arrays import Floats, Ints, Point, copy
from ...core.compiled import compiled, large_kernel
from ...core.feature_maps import FeatureMap
from ...core.linalg import add_scaled, dot
from ...core.problem import Problem
from ...core.random import next_key, normal
from .gram import Gram
from .history import History, Layout, new_history
from .rule import Greedy, Rule, Tuning, choose
from .sparse_successors import SparseSuccessors, larger_sparse
from .successors import Successors, larger_dense


@compiled
class Fit(NamedTuple):
    """The weights of every step, and what the incremental form carries between episodes."""

    weights: Floats  # (H, d), θ
    noise: Floats  # (layers, samples, d), draws from N(0, Σ⁻¹)
    value_sums: Floats  # (H, d), ∑φV(s')
    n_summed: Ints  # (layers,), how many successors those sums cover
    replan_at: Floats  # (layers,), the information at which all the sums are redone
    replan_gain: float  # 0 for the exact form

    @large_kernel
    def draw(self, gram: Gram, key: int) -> None:
        layers, samples, dimension = self.noise.shape
        for layer in range(layers):
            for sample in range(samples):
                noise = self.noise[layer, sample]
                for i in range(dimension):
                    noise[i] = normal(key, (layer * samples + sample) * dimension + i)
                gram.color(layer, noise)

    @large_kernel
    def forget_if_stale(self, gram: Gram) -> None:
        """Drop the old targets if any layer has gained enough information since they were made."""
        if self.replan_gain > 0:
            is_stale = False
            for layer in range(len(self.replan_at)):
                is_stale |= gram.information(layer) >= self.replan_at[layer]
            if not is_stale:
                return
            for layer in range(len(self.replan_at)):
                self.replan_at[layer] = gram.information(layer) + self.replan_gain
        for layer in range(len(self.n_summed)):
            self.n_summed[layer] = 0
        for step in range(len(self.value_sums)):
            for i in range(self.value_sums.shape[1]):
                self.value_sums[step, i] = 0.0


@compiled
class Sheet(NamedTuple):
    """Numbers for each action (rows) at each successor (columns) of the layer being fitted."""

    fits: Floats  # φᵀθ
    lifts: Floats  # the largest φᵀξ over the draws
    widths: Floats
    values: Floats  # (capacity,)

    @large_kernel
    def lift(self, successors: Successors, layer: int, first: int, noise: Floats) -> None:
        for sample in range(len(noise)):
            successors.project(layer, first, noise[sample], self.fits if sample else self.lifts)
            for action in range(len(self.fits) if sample else 0):
                drawn, lifts = self.fits[action, first:], self.lifts[action, first:]
                for i in range(successors.sizes[layer] - first):
                    lifts[i] = max(lifts[i], drawn[i])


@compiled
class Regression(NamedTuple):
    """The agent, given the features: it reads those of a state's actions from `rows`."""

    rule: Rule
    tuning: Tuning
    needs_widths: bool
    history: History
    fit: Fit
    sheet: Sheet
    rows: Floats  # (A, d)
    phi: Floats  # (d,), the action that was taken; also scratch
    q: Floats  # (A,)
    stream: Ints

    @large_kernel
    def plan(self) -> None:
        history, fit, horizon = self.history, self.fit, len(self.fit.weights)
        history.settle()
        fit.forget_if_stale(history.gram)
        fit.draw(history.gram, next_key(self.stream))
        for step in range(horizon - 1, -1, -1):
            layer, weights = history.layer(step), fit.weights[step]
            if step + 1 < horizon:
                first = fit.n_summed[layer]
                self._value_successors(layer, first, step + 1)
                history.successors.sum_values(layer, first, self.sheet.values, weights)
                add_scaled(self.tuning.discount, weights, fit.value_sums[step])
            copy(history.reward_sums[layer], weights)
            add_scaled(1.0, fit.value_sums[step], weights)
            history.gram.solve(layer, weights)
        copy(history.successors.sizes, fit.n_summed)

    def _value_successors(self, layer: int, first: int, step: int) -> None:
        """Write V at `step` for the successors of `layer`."""
        rule, sheet, successors = self.rule, self.sheet, self.history.successors
        own_layer = self.history.layer(step)
        if own_layer == step or step + 1 == len(self.fit.weights):  # pooled steps share these
            sheet.lift(successors, layer, first, self.fit.noise[own_layer])
            if self.needs_widths:
                successors.measure(layer, first, self.history.gram, own_layer, sheet.widths)
        successors.project(layer, first, self.fit.weights[step], sheet.fits)
        scale, ceiling = self.tuning.scale(step), self.tuning.bounds.ceiling(step)
        values = sheet.values[first : successors.sizes[layer]]
        for i in range(len(values)):
            values[i] = -math.inf
        for action in range(len(self.q)):
            fits, lifts = sheet.fits[action, first:], sheet.lifts[action, first:]
            widths = sheet.widths[action, first:]
            for i in range(len(values)):
                fit = fits[i] + scale * lifts[i] if rule.samples() else fits[i]
                values[i] = max(values[i], rule.q(fit, widths[i], scale, ceiling))
        low, high = self.tuning.limits(step)
        for i in range(len(values)):
            values[i] = min(max(rule.v(values[i], ceiling), low), high)

    def evaluate(self, step: int) -> None:
        """Write `q` for the state in `rows`."""
        layer = self.history.layer(step)
        scale, ceiling = self.tuning.scale(step), self.tuning.bounds.ceiling(step)
        for action in range(len(self.q)):
            row, lift, width = self.rows[action], -math.inf, 0.0
            fit = dot(row, self.fit.weights[step])
            for sample in range(self.rule.samples()):
                lift = max(lift, dot(row, self.fit.noise[layer, sample]))
            if self.rule.samples():
                fit += scale * lift
            if self.needs_widths:
                copy(row, self.phi)
                width = self.history.gram.width(layer, self.phi)
            self.q[action] = self.rule.q(fit, width, scale, ceiling)

    def act(self, step: int) -> int:
        """The action for the state in `rows`."""
        self.evaluate(step)
        return choose(self.q, self.tuning.epsilon, self.stream)

    def observe(self, step: int, reward: float, next_state: int, ended: bool) -> bool:
        """Learn from a step from `phi` to the state in `rows`."""
        return self.history.add(step, self.phi, reward, next_state, self.rows, ended)


@compiled
class LinearLSVI(NamedTuple):
    """The learner for compiled features."""

    feature_map: FeatureMap
    regression: Regression
    stream: Ints

    def plan(self) -> None:
        self.regression.plan()

    def act(self, step: int, state: Point, action: Point) -> None:
        self._fill_rows(step, state)
        action[0] = self.regression.act(step)

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        self.feature_map.fill(step, state, action[0], self.regression.phi)
        self._fill_rows(min(step + 1, len(self.regression.fit.weights) - 1), next_state)
        return self.regression.observe(step, reward, int(next_state[0]), ended)

    def _fill_rows(self, step: int, state: Point) -> None:
        for action in range(len(self.regression.rows)):
            self.feature_map.fill(step, state, action, self.regression.rows[action])


def new_regression(
    problem: Problem, layout: Layout, rule: Rule, tuning: Tuning, needs_widths: bool, stream: Ints
) -> Regression:
    """A regression that has seen nothing."""
    dimension, layers = layout.dimension, layout.layers
    horizon, n_actions = problem.horizon, problem.n_actions
    checks.memory(
        f"Weights of {dimension:,} features for horizon={horizon:,}, {rule.samples():,} samples",
        8 * dimension * (3 * horizon + layers * rule.samples()),
    )
    history = new_history(problem, layout, tuning.regularization)
    fit = Fit(
        weights=np.zeros((horizon, dimension)),
        noise=np.zeros((layers, rule.samples(), dimension)),
        value_sums=np.zeros((horizon, dimension)),
        n_summed=np.zeros(layers, np.int64),
        replan_at=np.full(layers, -math.inf),
        replan_gain=layout.replan_gain,
    )
    scratch = np.zeros((n_actions, dimension)), np.zeros(dimension), np.zeros(n_actions)
    sheet = _sheet(n_actions, 0)
    return larger(
        Regression(_shared(rule), tuning, needs_widths, history, fit, sheet, *scratch, stream)
    )


def larger(regression: Regression) -> Regression:
    """The same regression with room for more successors."""
    store: Any = regression.history.successors
    is_sparse = isinstance(store, SparseSuccessors)
    store, capacity = larger_sparse(store) if is_sparse else larger_dense(store)
    return regression._replace(
        history=regression.history._replace(successors=store),
        sheet=_sheet(len(regression.q), capacity),
    )


def _shared(rule: Rule) -> Rule:
    from .any_rule import as_any_rule  # it imports the agents, which import this module

    return as_any_rule(rule)


def _sheet(n_actions: int, capacity: int) -> Sheet:
    fits, lifts, widths = (np.zeros((n_actions, capacity)) for _ in range(3))
    return Sheet(fits, lifts, widths, np.zeros(capacity))


def greedy(regression: Regression) -> Regression:
    """A copy that refits the whole history, and does not explore."""
    copied = deepcopy(regression)
    return copied._replace(
        rule=_shared(Greedy()),
        tuning=copied.tuning._replace(epsilon=0.0),
        needs_widths=False,
        fit=copied.fit._replace(noise=copied.fit.noise[:, :0].copy(), replan_gain=0.0),
    )

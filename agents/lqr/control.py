"""The loop that the LQR agents share: identify, choose a model, solve it, play its gains."""

import math
from typing import NamedTuple, Protocol

from ...core.arrays import Floats, Ints, Point, layer_at
from ...core.compiled import compact_kernel, compiled
from ...core.linalg import back_substitute
from ...core.matrices import clear, quadratic_form, transform
from ...core.random import next_key, normal
from ...core.riccati import LinearSystem, Riccati
from .estimate import Estimate

# A safe agent trusts a regression once it has this many more samples than unknowns. With fewer, the
# noise is now and then estimated far too small, and the agent acts as if it were sure.
SPARE_SAMPLES = 6


@compiled
class Planner(NamedTuple):
    """A model near the estimate, and its optimal policy."""

    estimate: Estimate
    offsets: Floats  # (layers, n, d), the U of `Estimate.displace`
    model: LinearSystem
    policy: Riccati
    start_moment: Floats  # (n, n), the mean of ssᵀ over the first states so far
    least_spare: float  # the spare samples that a layer needs to be used

    def is_ready(self, layer: int) -> bool:
        return self.estimate.spare_samples(layer) >= self.least_spare

    @compact_kernel
    def fit(self) -> None:
        """Take in the data so far. A layer that is not ready stays zero, and so does its gain."""
        for layer in range(len(self.offsets)):
            if self.is_ready(layer):
                self.estimate.fit(layer, self.model.noise[layer])
                if len(self.model.doubt):
                    self.estimate.invert(layer, self.model.doubt[layer])

    @compact_kernel
    def solve(self, first_step: int) -> bool:
        """Solve the model at the current offsets; False if its cost overflows."""
        for layer in range(len(self.offsets)):
            if self.is_ready(layer):
                self.estimate.displace(layer, self.offsets[layer], self.model.theta[layer])
        return self.policy.solve(self.model, first_step)

    def solve_estimate(self, first_step: int) -> bool:
        """Solve Θ̂ itself."""
        for offset in self.offsets:
            clear(offset)
        return self.solve(first_step)


class ModelChoice(Protocol):
    """A `@compiled` tuple that sets one LQR agent apart from the others."""

    def choose(self, planner: Planner, first_step: int, key: int) -> None:
        """Set the planner's offsets, and leave it solved for them."""

    def input_noise(self, episodes: float) -> float:
        """The share of a step's cost to spend on noise, after this many episodes."""
        ...


@compiled
class AdaptiveControl(NamedTuple):
    """The learner. It has no scale of its own: it takes units from the first state that costs."""

    choice: ModelChoice
    planner: Planner
    mean_costs: Floats  # (d, d), diag(Q, R) averaged over the steps
    units: Floats  # (d,), a typical size of each entry of (s, a); zero until it is known
    regularization: float
    probe: float
    replans: bool
    episodes_seen: Floats  # (1,)
    dither: Floats  # (m,), scratch
    stream: Ints

    def plan(self) -> None:
        self._plan_from(0)

    def act(self, step: int, state: Point, action: Point) -> None:
        planner, layer = self.planner, self._layer(step)
        if not self.units[0] and self._take_units(state):
            self._plan_from(step)
        transform(planner.policy.gains[step], state, action)
        if not planner.is_ready(layer):
            key = next_key(self.stream)
            for i in range(len(action)):
                action[i] += self.probe * self.units[len(state) + i] * normal(key, i)
            return
        share = self.choice.input_noise(self.episodes_seen[0])
        if share > 0:
            self._add_input_noise(step, share, action)

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        planner, layer = self.planner, self._layer(step)
        if step == 0:
            self._record_start(state)
        if not self.units[0] and not self._take_units(state):
            return False
        planner.estimate.add(layer, state, action, next_state)
        # With a layer for each step, nothing learned now bears on the rest of the episode.
        may_replan = self.replans and len(planner.offsets) == 1 and planner.is_ready(0)
        if may_replan and step + 1 < len(planner.policy.gains) and planner.estimate.growth(0) > 2:
            self._plan_from(step + 1)
        return False

    def _layer(self, step: int) -> int:
        return layer_at(self.planner.offsets, step)

    @compact_kernel
    def _plan_from(self, step: int) -> None:
        if self.units[0]:
            self.planner.fit()
            self.choice.choose(self.planner, step, next_key(self.stream))

    @compact_kernel
    def _take_units(self, state: Point) -> bool:
        """A state's unit is this one's size; a unit action costs as much as this state does."""
        n, d = len(state), len(self.units)
        cost = quadratic_form(self.mean_costs, state)
        if not cost > 0:
            return False
        size = 0.0
        for entry in state:
            size = math.hypot(size, entry / math.sqrt(n))
        prior = self.planner.estimate.prior
        for i in range(d):
            self.units[i] = size if i < n else math.sqrt(cost / (d - n) / self.mean_costs[i, i])
        for i in range(d + n):
            prior[i] = math.sqrt(self.regularization) * self.units[i % d]
        self.planner.estimate.begin()
        return True

    def _record_start(self, state: Point) -> None:
        moment = self.planner.start_moment
        self.episodes_seen[0] += 1
        for i in range(len(state)):
            for j in range(len(state)):
                moment[i, j] += (state[i] * state[j] - moment[i, j]) / self.episodes_seen[0]

    def _add_input_noise(self, step: int, share: float, action: Point) -> None:
        """Noise from N(0, σ²(R + BᵀPB)⁻¹), which the model expects to cost mσ²."""
        policy, dither = self.planner.policy, self.dither
        if not policy.curvature[step, 0, 0]:  # the recursion gave this step up
            return
        key = next_key(self.stream)
        step_cost = max(policy.constant[step] - policy.constant[step + 1], 0.0)
        for i in range(len(action)):
            dither[i] = math.sqrt(share * step_cost / len(action)) * normal(key, i)
        back_substitute(policy.curvature[step], dither)
        for i in range(len(action)):
            action[i] += dither[i]

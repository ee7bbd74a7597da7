"""Ambulance relocation (Sinclair, Banerjee and Yu, 2019)."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.legendre import leggauss

from ...core import checks
from ...core.arrays import Floats, Point
from ...core.compiled import compiled
from ...core.random import uniform
from ..model import Model
from ..oracle import Oracle
from .box import box_problem, clipped

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

# Calls at step h fall between edges h and h + 1, and the pattern repeats.
EDGES = {"beta": (0, 1), "uniform": (0, 1), "shifting": (0, 0.25, 0.3, 0.5, 0.6, 0.65)}
# Densities and values are piecewise polynomials, and this rule is exact up to degree 15.
_NODES, _WEIGHTS = leggauss(8)


@compiled
class Calls(NamedTuple):
    """The dynamics: Beta(5, 2) or uniform calls, stretched over the step's interval."""

    alpha: float
    is_beta: bool
    edges: Floats

    def phase(self, step: int) -> int:
        return step % (len(self.edges) - 1) if len(self.edges) > 2 else 0

    def interval(self, step: int) -> tuple[float, float]:
        """The low end and the width of the range of this step's calls."""
        phase = self.phase(step)
        return self.edges[phase], self.edges[phase + 1] - self.edges[phase]

    def reward(self, place: float, station: float, distance_to_call: float) -> float:
        return 1 - self.alpha * abs(place - station) - (1 - self.alpha) * distance_to_call

    def start(self, noise: int, state: Point) -> None:
        state[0] = 0.5

    def transition(
        self, step: int, state: Point, action: Point, noise: int, next_state: Point
    ) -> tuple[float, bool]:
        share = uniform(noise, 0)
        if self.is_beta:  # the second largest of six uniform draws
            largest, share = share, 0.0
            for index in range(1, 6):
                draw = uniform(noise, index)
                largest, share = max(largest, draw), max(share, min(largest, draw))
        low, width = self.interval(step)
        station, next_state[0] = clipped(action[0]), low + width * share
        return self.reward(state[0], station, abs(station - next_state[0])), False


@compiled
class Stations(NamedTuple):
    """The solution. The next state ignores the action, so the best action is the greedy one."""

    calls: Calls
    best_range: Floats  # (phases, 2): the best action clips the state to this
    mean_distance: Floats  # coefficients of E|u - call| on the unit interval, highest first
    later: Floats  # (H + 1,): the expected V* of the next state

    def best(self, step: int, place: float) -> float:
        phase = self.calls.phase(step)
        return min(max(place, self.best_range[phase, 0]), self.best_range[phase, 1])

    def mean_reward(self, step: int, place: float, station: float) -> float:
        low, width = self.calls.interval(step)
        share = (station - low) / width
        inside, distance = clipped(share), 0.0
        for power in range(len(self.mean_distance)):
            distance = distance * inside + self.mean_distance[power]
        return self.calls.reward(place, station, width * (distance + abs(share - inside)))

    def best_reward(self, step: int, place: float) -> float:
        return self.mean_reward(step, place, self.best(step, place))

    def v(self, step: int, state: Point) -> float:
        return self.best_reward(step, state[0]) + self.later[step]

    def q(self, step: int, state: Point, action: Point) -> float:
        return self.mean_reward(step, state[0], clipped(action[0])) + self.later[step]

    def gap(self, step: int, state: Point, action: Point) -> float:
        taken = self.mean_reward(step, state[0], clipped(action[0]))
        return max(self.best_reward(step, state[0]) - taken, 0.0)

    def choose(self, step: int, state: Point, action: Point) -> None:
        action[0] = self.best(step, state[0])


class Ambulance(Model):
    """An ambulance picks where to wait, and then drives to the next call.

    **Actions.** The place a in [0, 1] to wait at. A call then arrives at x′, the next state.

    **Rewards.** `1 - α|x - a| - (1 - α)|a - x′|` from the state x.

    **Start and end.** The ambulance starts at 0.5, and answers `horizon` calls.

    | `arrivals` | calls |
    | --- | --- |
    | `beta` | Beta(5, 2) |
    | `uniform` | uniform on [0, 1] |
    | `shifting` | uniform on [0, .25], [.25, .3], [.3, .5], [.5, .6] and [.6, .65], in turn |

    Args:
        arrivals: Where calls come from.
        alpha: α in [0, 1], the weight of moving to wait against driving to the call.
        horizon: Steps in an episode.
    """

    def __init__(self, arrivals: str = "beta", alpha: float = 0.25, horizon: int = 5) -> None:
        self.arrivals = checks.choice("arrivals", arrivals, EDGES)
        self.alpha = checks.number("alpha", alpha, 0, 1)
        is_beta, edges = self.arrivals == "beta", np.array(EDGES[self.arrivals], np.float64)
        self.calls = self.dynamics = Calls(self.alpha, is_beta, edges)
        self.density = Polynomial([0, 0, 0, 0, 30, -30] if is_beta else [1])
        self.problem = box_problem(
            checks.horizon(horizon), 1 + self.alpha, stationary=len(edges) == 2
        )

    def solve(self) -> Oracle:
        """The best action clips the state to two quantiles of the calls."""
        horizon, phases = self.horizon, len(self.calls.edges) - 1
        cumulative = self.density.integ()
        mean = 1 - cumulative.integ()(1)
        distance = 2 * cumulative.integ() + Polynomial([mean, -1])
        later = np.zeros(horizon + 1)
        stations = Stations(
            self.calls, self._best_range(), np.array(distance.coef[::-1], np.float64), later
        )
        earned = [self._next_reward(stations, phase) for phase in range(phases)]
        later[: horizon - 1] = np.cumsum(np.resize(earned, horizon - 1)[::-1])[::-1]
        return Oracle(self, stations)

    def painter(self) -> "Painter":
        from .ambulance_picture import AmbulancePainter

        return AmbulancePainter(self)

    def _best_range(self) -> Floats:
        from scipy.special import betaincinv

        edges = self.calls.edges
        if self.alpha >= 0.5:  # moving costs at least what it saves
            return np.tile([0.0, 1.0], (len(edges) - 1, 1))
        levels = 0.5 + np.array([-0.5, 0.5]) * self.alpha / (1 - self.alpha)
        shares = betaincinv(5, 2, levels) if self.calls.is_beta else levels
        return edges[:-1, None] + np.diff(edges)[:, None] * shares

    def _next_reward(self, stations: Stations, step: int) -> float:
        """The best mean reward of the next step, averaged over this step's call."""
        low, width = self.calls.interval(step)
        kinks = np.append(stations.best_range, self.calls.edges)
        ends = np.unique(np.clip((kinks - low) / width, 0, 1))
        halves = np.diff(ends)[:, None] / 2
        shares = (ends[:-1, None] + halves * (1 + _NODES)).ravel()
        rewards = [stations.best_reward(step + 1, low + width * share) for share in shares]
        return float((halves * _WEIGHTS).ravel() @ (self.density(shares) * rewards))

"""The learned partition, drawn over the true Q*."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ...core import points
from ...core.arrays import Floats
from ...core.problem import Problem

if TYPE_CHECKING:
    from .box_agent import BoxQLearningAgent, Cells

_PAPER, _INK, _BEST = "#f8f9fb", "#101622", "#e8402a"


class Plane(NamedTuple):
    """The two coordinates that are shown, and the point through which the others are held."""

    shown: list[int]
    through: Floats
    low: Floats
    high: Floats

    def grid(self, across: Floats, up: Floats) -> Floats:
        """Whole (state, action) points, with shape (len(up), len(across), coordinates)."""
        grid = np.tile(self.through, (len(up), len(across), 1))
        grid[..., self.shown[0]], grid[..., self.shown[1]] = np.meshgrid(across, up)
        return grid

    def samples(self, axis: int, count: int) -> Floats:
        """The centres of `count` equal slots along one of the two coordinates."""
        return (
            self.low[axis] + (self.high[axis] - self.low[axis]) * (np.arange(count) + 0.5) / count
        )


def plot_partition(
    agent: "BoxQLearningAgent", best: Any, step: int | None, ax: Axes | None
) -> Axes:
    """The work of `plot`."""
    problem = agent.problem
    step = problem.horizon // 2 if step is None else step
    cells = agent.cells(step)
    if best is not None:
        _check_oracle(best, problem)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(5.6, 4.6), layout="constrained")[1]

    plane = _plane(problem, cells)
    is_held = (cells.low <= plane.through) & (plane.through <= cells.high)
    is_cut = np.delete(is_held, plane.shown, axis=1).all(axis=1)
    boxes = _boxes(cells.low[is_cut][:, plane.shown], cells.high[is_cut][:, plane.shown], plane)
    if best is None:
        boxes.set(array=np.ma.masked_invalid(cells.q[is_cut]), cmap="viridis")
        ax.set_facecolor("0.8")  # shows through cells that were never played
        ax.figure.colorbar(boxes, ax=ax, label="optimistic Q")
    else:
        boxes.set_facecolor("none")
        ax.figure.colorbar(_draw_truth(ax, best, step, plane), ax=ax, label="Q*")
    ax.add_collection(boxes)

    names = _names("state", problem.state_space) + _names("action", problem.action_space)
    in_slice = "" if is_cut.all() else f", {is_cut.sum():,} in this slice"
    ax.set(
        xlim=(plane.low[0], plane.high[0]),
        ylim=(plane.low[1], plane.high[1]),
        xlabel=names[plane.shown[0]],
        ylabel=names[plane.shown[1]],
    )
    ax.set_title(f"step {step}: {len(cells.q):,} cells{in_slice}", fontsize="medium")
    return ax


def partition_image(agent: "BoxQLearningAgent", best: Any) -> NDArray[np.uint8]:
    """The work of `picture`. It leaves pyplot and its windows alone."""
    figure = Figure(figsize=(4.8, 4), dpi=100, facecolor=_PAPER)
    canvas = FigureCanvasAgg(figure)
    figure.subplots_adjust(left=0.17, right=0.93, bottom=0.12, top=0.92)
    plot_partition(agent, best, None, figure.add_subplot())
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def _check_oracle(best: Any, problem: Problem) -> None:
    own = getattr(getattr(best, "model", None), "problem", None)
    if own is None:
        raise TypeError(f"best must be regretgym.oracle(env), not {type(best).__name__}")
    if (own.state_space, own.action_space) != (problem.state_space, problem.action_space):
        raise ValueError("best is the oracle of a problem with other spaces than the agent's")


def _plane(problem: Problem, cells: "Cells") -> Plane:
    state_dim = points.width(problem.state_space)
    shown = [0, 1 if isinstance(problem.action_space, Discrete) else state_dim]
    busiest = np.argmax(cells.visits)
    # Off the centre, which would lie on the edges of smaller cells.
    through = cells.low[busiest] + (cells.high[busiest] - cells.low[busiest]) * (0.5 + 1e-6)
    return Plane(shown, through, cells.low[:, shown].min(axis=0), cells.high[:, shown].max(axis=0))


def _boxes(low: Floats, high: Floats, plane: Plane) -> PolyCollection:
    """Outlines that thin out as cells shrink, so that the finest do not merge into a blot."""
    is_high = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], bool)
    shares = (high - low)[:, 0] / ((plane.high[0] - plane.low[0]) or 1.0)
    corners: Any = np.where(is_high, high[:, None], low[:, None])
    widths = np.minimum(2.5 * np.sqrt(shares), 0.9)
    return PolyCollection(corners, edgecolors=_INK, linewidths=widths, snap=False)


def _draw_truth(ax: Axes, best: Any, step: int, plane: Plane) -> Any:
    """Q* as an image, with the optimal action over it if an action is shown."""
    problem: Problem = best.model.problem
    state_dim = points.width(problem.state_space)
    shows_action = plane.shown[1] == state_dim
    is_discrete = isinstance(problem.action_space, Discrete)
    # Two coordinates of state may cost the oracle a search at every point.
    across = plane.samples(0, 192 if shows_action else 24)
    up = plane.samples(1, problem.n_actions if is_discrete and shows_action else len(across))
    grid = plane.grid(across, up)
    states, actions = grid[..., :state_dim], grid[..., state_dim:]
    values = best.q(step, states, actions[..., 0].round() if is_discrete else actions)
    if shows_action:
        _draw_policy(ax, across, best.action(step, states[0]).reshape(len(across), -1)[:, 0])
    extent = (plane.low[0], plane.high[0], plane.low[1], plane.high[1])
    return ax.imshow(
        values, "viridis", origin="lower", extent=extent, aspect="auto", interpolation="nearest"
    )


def _draw_policy(ax: Axes, states: Floats, actions: Floats) -> None:
    """A line, broken where the optimal action jumps."""
    jumps = 1 + np.flatnonzero(np.abs(np.diff(actions)) > 0.1 * np.ptp(actions))
    line = (np.insert(each.astype(float), jumps, np.nan) for each in (states, actions))
    ax.plot(*line, color=_BEST, linewidth=1.6, dashes=(3, 1.5), label="optimal action", zorder=3)
    ax.legend(loc="lower right", fontsize="small", framealpha=0.85)


def _names(name: str, space: Any) -> list[str]:
    width = points.width(space)
    return [name] if width == 1 else [f"{name}[{axis}]" for axis in range(width)]

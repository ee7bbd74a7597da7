"""Figures. Lines differ in dashes as well as in colour, and every band says what it is."""

import textwrap
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from . import statistics
from .manifest import Arm, with_point
from .outputs import log_axes

if TYPE_CHECKING:
    from .study import Study

# Okabe and Ito's palette, without its yellow, which is faint on white.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_MARKERS = "os^Dv"
_SIZE = (7.5, 4.4)
_MOST_TICKS, _LEGEND_ROWS = 12, 18


def axes(given: Axes | None) -> Axes:
    """The axes to draw on: a new pyplot figure's, unless some were given."""
    if given is not None:
        return given
    from matplotlib import pyplot

    return pyplot.figure(figsize=_SIZE, layout="constrained").add_subplot()


def file_axes(size: tuple[float, float] = _SIZE) -> Axes:
    """Axes for a file, which need no display and leave pyplot alone."""
    return Figure(figsize=size, layout="constrained").add_subplot()


def curves(study: "Study", ax: Axes, log: Any, order: list[str] | None = None) -> Axes:
    """Each arm's mean cumulative regret. `order` fixes the styles, to match them across figures."""
    lines = {}
    for name, arm in study.arms.items():
        runs, style = study.runs(arm), _style((order or list(study.arms)).index(name))
        value, low, high = statistics.mean(runs.cumulative)
        lines[_legend(name, [arm], study)] = ax.plot(runs.episodes, value, **style)[0]
        ax.fill_between(runs.episodes, low, high, color=style["color"], alpha=0.18, linewidth=0)
    ax.set(xlabel="Episodes", ylabel=f"Mean cumulative {study.quantity}")
    ax.margins(x=0)
    return _finish(study, ax, lines, log, "Bands: pointwise")


def sweep(
    study: "Study", ax: Axes, measure: str, log: Any, reference: dict[str, Any] | None = None
) -> Axes:
    """A measure against the first swept setting. An agent that it does not move is a level line."""
    setting, values = study.swept[0], first_axis(study.manifest.arms)
    is_numeric = all(type(each) in (int, float) for each in values)
    places = np.array(values if is_numeric else range(len(values)), np.float64)
    lines, unsolved = {}, False
    for index, (name, arms) in enumerate(_series(study, setting).items()):
        style = _style(index)
        found = np.array([statistics.MEASURES[measure].of(study.runs(arm)) for arm in arms])
        if setting in arms[0].point:
            x = places[[values.index(arm.point[setting]) for arm in arms]]
            x, found = np.sort(x), found[np.argsort(x)]
            marker = _MARKERS[index % len(_MARKERS)]
        else:
            x, found, marker = np.array([places.min(), places.max()]), found[[0, 0]], ""
        value, low, high = np.where(np.isinf(found), study.manifest.episodes, found).T
        never = np.isinf(found[:, 0])
        line = ax.plot(x, np.where(never, np.nan, value), marker=marker, markersize=4, **style)
        ax.plot(x[never], value[never], "x", color=style["color"])
        ax.fill_between(x, low, high, color=style["color"], alpha=0.18, linewidth=0)
        lines[_legend(name, arms, study)], unsolved = line[0], unsolved or never.any()
    if unsolved:
        lines["not solved in time"] = ax.plot([], [], "x", color="0.3")[0]
    for name, heights in (reference or {}).items():
        lines[_plain(name)] = ax.plot(places, heights, color="0.5", linestyle=":", marker="_")[0]
    title = statistics.MEASURES[measure].title.format(study.quantity)
    ax.set(xlabel=_plain(setting), ylabel=title)
    _finish(study, ax, lines, log, "Bands:")
    if "x" in log_axes(log) and places.min() <= 0 < places.max():  # keep a value such as ε = 0
        ax.set_xscale("symlog", linthresh=places[places > 0].min())
    if len(values) <= _MOST_TICKS or not is_numeric:
        ax.set_xticks(places, [_plain(str(each)) for each in values])
        ax.xaxis.set_minor_locator(NullLocator())
    return ax


def first_axis(arms: list[Arm]) -> list[Any]:
    """The values of the first swept setting, in the order given."""
    setting = next((name for arm in arms for name in arm.point), None)
    values = (arm.point[setting] for arm in arms if setting in arm.point)
    return list({repr(value): value for value in values}.values())


def _series(study: "Study", setting: str) -> dict[str, list[Arm]]:
    """The arms of each line. Settings that only move with the first one make no new lines."""
    series = defaultdict(list)
    for arm in study.manifest.arms:
        beside = [
            other.point
            for other in study.manifest.arms
            if other.label == arm.label and other.point.get(setting) == arm.point.get(setting)
        ]
        apart = {k: v for k, v in arm.point.items() if any(each.get(k) != v for each in beside)}
        series[with_point(arm.label, apart)].append(arm)
    return series


def _style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}


def _plain(text: str) -> str:
    return text.replace("$", r"\$")


def _legend(name: str, arms: list[Arm], study: "Study") -> str:
    failed = sum(len(study.runs(arm).failures) for arm in arms)
    knows = f" (knows {arms[0].knows})" if arms[0].knows else ""
    return textwrap.fill(_plain(name) + knows + (f" ({failed} failed)" if failed else ""), 28)


def _finish(study: "Study", ax: Axes, lines: dict[str, Any], log: Any, bands: str) -> Axes:
    counts = sorted({len(arm.seeds) for arm in study.manifest.arms})
    interval = statistics.INTERVAL.replace("seeds", f"{' or '.join(map(str, counts))} seeds")
    caption = "One seed, so no bands" if counts == [1] else f"{bands} {interval}"
    ax.set_title(textwrap.fill(_plain(study.title), 70), loc="left", fontsize=11, pad=18)
    ax.annotate(caption, (0, 1), (0, 5), "axes fraction", "offset points", fontsize=8, color="0.35")
    for axis in log_axes(log):
        ax.set(**{f"{axis}scale": "log"})
    for name, line in lines.items():
        line.set_label(name)
    ax.legend(
        list(lines.values()),
        # Matplotlib hides a label that starts with an underscore.
        [f" {name}" if name.startswith("_") else name for name in lines],
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        frameon=False,
        fontsize=9 if len(lines) <= _LEGEND_ROWS else 5,
        ncols=1 + len(lines) // (2 * _LEGEND_ROWS),
    )
    ax.grid(alpha=0.25)
    ax.spines[["top", "right"]].set_visible(False)
    return ax

"""LQR's picture: the path over the contours of V*, and each action beside the optimal one."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ..rendering.canvas import (
    BLUE,
    FAINT,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    WHITE,
    Frame,
    Painter,
    disc,
    path,
    pygame,
    text,
)
from .scales import optimal_sizes

_PLANE = pygame.Rect(20, 56, 328, 328)
_CHARTS = pygame.Rect(410, 80, 290, 288)
_MOST_CHARTS = 3
_MOST_CORNERS = 300
_LEVELS = 7
_CIRCLE = np.stack([f(np.linspace(0, 2 * np.pi, 64, endpoint=False)) for f in (np.cos, np.sin)], 1)
_BANDS = np.linspace(WHITE, (176, 207, 230), _LEVELS + 1).astype(int).tolist()
_CONTOUR = (150, 182, 208)


class PlanePainter(Painter):
    """The plane shows the first two states, with any others at zero; the view widens as needed.

    With one state, the plane shows it against the step.
    """

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._best = model.oracle
        n = model.state_dim
        sizes = optimal_sizes(model.system, model.start_moment, model.horizon)
        self._reach = 3 * float(sizes[: min(n, 2)].max()) or 1.0
        self._action_reach = model.problem.action_space.high * 0.6
        count = min(model.action_dim, _MOST_CHARTS)
        height = (_CHARTS.height + 12) // count
        self._charts = [
            pygame.Rect(_CHARTS.left, _CHARTS.top + height * i, _CHARTS.width, height - 12)
            for i in range(count)
        ]

    @property
    def title(self) -> str:
        return f"LQR  {self.model.name}"

    def paint_background(self, surface: pygame.Surface) -> None:
        if self.model.state_dim == 1:
            surface.blit(_bands(self._best.P[:-1, 0, 0]), _PLANE)
        for i, area in enumerate(self._charts):
            surface.fill(WHITE, area)
            pygame.draw.rect(surface, FAINT, area, 1)
            pygame.draw.line(surface, FAINT, area.midleft, (area.right - 1, area.centery))
            text(surface, f"a{i + 1}", (area.left - 8, area.centery), 22, INK, "midright")
        for left, words, color in ((0, "action taken", ORANGE), (140, "optimal action", GREEN)):
            disc(surface, color, (_CHARTS.left + left + 5, 64), 5)
            text(surface, words, (_CHARTS.left + left + 16, 65), 20, INK, "midleft")
        below = _CHARTS.bottom + 5
        text(surface, "0", (_CHARTS.left, below), 17, MUTED, "topleft")
        text(surface, "step", (_CHARTS.centerx, below), 18, MUTED, "midtop")
        text(surface, str(self.model.horizon), (_CHARTS.right, below), 17, MUTED, "topright")

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        stride = 1 + frame.step // _MOST_CORNERS
        steps = np.arange(frame.step % stride, frame.step + 1, stride)
        surface.set_clip(_PLANE)
        self._paint_plane(surface, frame, steps)
        surface.set_clip(None)
        pygame.draw.rect(surface, MUTED, _PLANE, 1)
        if frame.step:
            self._paint_actions(surface, frame, np.minimum(steps, frame.step - 1))

    def _paint_plane(self, surface: pygame.Surface, frame: Frame, steps: Any) -> None:
        shown = frame.states[steps, :2]
        reach = _widened(self._reach, shown)
        pixels = shown / reach * _PLANE.width / 2
        step = min(frame.step, self.model.horizon - 1)
        is_plane = self.model.state_dim > 1
        if is_plane:
            quadratic = self._best.P[step, :2, :2]
            shape = np.round(quadratic / (np.trace(quadratic) or 1.0), 3)
            surface.blit(_ellipses(tuple(shape.ravel().tolist())), _PLANE)
        else:
            across = (steps / self.model.horizon - 0.5) * (_PLANE.width - 16)
            pixels = np.column_stack([across, pixels])
        pygame.draw.line(surface, MUTED, _PLANE.midleft, _PLANE.midright)
        if is_plane:
            pygame.draw.line(surface, MUTED, _PLANE.midtop, _PLANE.midbottom)
        across_name, up_name = (f"s1 = {reach:.3g}", "s2") if is_plane else ("step", "s")
        text(surface, across_name, (_PLANE.right - 5, _PLANE.centery + 4), 18, INK, "topright")
        up_name += f" = {reach:.3g}"
        text(surface, up_name, (_PLANE.centerx + 5, _PLANE.top + 5), 18, INK, "topleft")

        corners = pixels * (1, -1) + _PLANE.center
        path(surface, BLUE, corners)
        for corner in corners[-20:-1].tolist():
            disc(surface, BLUE, corner, 3)
        disc(surface, WHITE, corners[-1], 9)
        disc(surface, ORANGE, corners[-1], 7)
        caption = "contours of V*"
        if frame.show_values:
            caption = f"V* = {self._best.v(frame.step, frame.states[-1]):.4g}"
        text(surface, caption, (_PLANE.left + 6, _PLANE.bottom - 5), 20, INK, "bottomleft")

    def _paint_actions(self, surface: pygame.Surface, frame: Frame, steps: Any) -> None:
        gains = self._best.gains[steps, : len(self._charts)]
        optimal = np.einsum("hij,hj->ih", gains, frame.states[steps])
        across = _CHARTS.left + _CHARTS.width * (steps + 0.5) / self.model.horizon
        for i, area in enumerate(self._charts):
            lines = np.stack([optimal[i], frame.actions[steps, i]])
            reach = _widened(self._action_reach[i], lines)
            text(surface, f"{reach:.2g}", (area.left - 5, area.top), 16, MUTED, "topright")
            text(surface, f"{-reach:.2g}", (area.left - 5, area.bottom), 16, MUTED, "bottomright")
            downs = area.centery - lines / reach * area.height / 2
            for down, color, width in zip(downs, (GREEN, ORANGE), (4, 2), strict=True):
                path(surface, color, np.column_stack([across, down]), width)
                disc(surface, color, (across[-1], down[-1]), width + 1)


def _widened(reach: float, values: Floats) -> float:
    """The reach, doubled until the values fit."""
    return reach * 2.0 ** np.ceil(np.log2(max(1.05 * np.abs(values).max() / reach, 1.0)))


@lru_cache(maxsize=32)
def _ellipses(quadratic: tuple[float, ...]) -> pygame.Surface:
    """Contours of sᵀPs. They look the same at every scale, and P is the same at most steps."""
    values, axes = np.linalg.eigh(np.reshape(quadratic, (2, 2)))
    # A direction that costs nothing has straight contours, which long ellipses stand for.
    radii = 1 / np.sqrt(np.maximum(values / (values[1] or 1.0), 1 / 400))
    outline = (_CIRCLE * radii) @ axes.T * (1, -1) * _PLANE.width / 2 / (_LEVELS - 1)
    return _nested(outline, grows=(True, True))


def _bands(quadratic: Floats) -> pygame.Surface:
    """Contours of Ps² over the steps, for a single state."""
    steps = np.unique(np.linspace(0, len(quadratic) - 1, 40).astype(int))
    weights = np.maximum(quadratic[steps] / (quadratic.max() or 1.0), 1e-3)
    across = (steps / len(quadratic) - 0.5) * (_PLANE.width - 16)
    across = np.concatenate([[-_PLANE.width], across, [_PLANE.width]])
    heights = np.pad(_PLANE.height / 2 / _LEVELS / np.sqrt(weights), 1, "edge")
    upper, lower = np.column_stack([across, -heights]), np.column_stack([across, heights])
    return _nested(np.concatenate([upper, lower[::-1]]), grows=(False, True))


def _nested(outline: Floats, grows: tuple[bool, bool]) -> pygame.Surface:
    """Shaded copies of an outline around the plane's centre, growing along the marked axes."""
    surface = pygame.Surface(_PLANE.size, depth=32)
    surface.fill(_BANDS[-1])
    for level in range(_LEVELS, 0, -1):
        corners = (outline * np.where(grows, level, 1) + surface.get_rect().center).tolist()
        pygame.draw.polygon(surface, _BANDS[level - 1], corners)
        pygame.draw.aalines(surface, _CONTOUR, True, corners)
    return surface

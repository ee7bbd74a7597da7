"""MountainCar's picture: the hill, the car and the flag, and V* over position and velocity."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.binding import call
from ...core.compiled import kernel
from ..rendering.canvas import (
    FAINT,
    HEIGHT,
    INK,
    MUTED,
    ORANGE,
    WHITE,
    WIDTH,
    Frame,
    Painter,
    arrow,
    color_bar,
    disc,
    heat,
    image,
    path,
    pygame,
    text,
)
from .dynamics import COAST, EDGE, GOAL, TOP_SPEED, WALL
from .search import quickest_plan

_MARGIN = 28
_ACROSS = (WIDTH - 2 * _MARGIN) / (EDGE - WALL)  # pixels for a unit of position
_UP = 290  # pixels for a unit of height
_WHEEL, _FLAG = (128, 128, 128), (204, 204, 0)
_CHART = pygame.Rect(196, 72, 224, 128)
_CHART_CELLS = (32, 56)


def _on_road(position: Any) -> Floats:
    height = 0.45 * np.sin(3 * position) + 0.55
    return np.stack([_MARGIN + (position - WALL) * _ACROSS, HEIGHT - 4 - height * _UP], axis=-1)


class CarPainter(Painter):
    """Gymnasium's scene, with an arrow for the last push."""

    def paint_background(self, surface: pygame.Surface) -> None:
        surface.fill(WHITE)
        road = _on_road(WALL + (np.arange(0, WIDTH + 4, 4) - _MARGIN) / _ACROSS).tolist()
        pygame.draw.polygon(surface, FAINT, [*road, (WIDTH, HEIGHT), (0, HEIGHT)])
        for down in (0, 1):
            pygame.draw.aalines(surface, INK, False, [(x, y + down) for x, y in road])
        x, y = _on_road(GOAL).tolist()
        pygame.draw.polygon(surface, _FLAG, [(x, y - 54), (x + 30, y - 46), (x, y - 38)])
        pygame.draw.line(surface, INK, (x, y), (x, y - 54), 2)
        surface.fill(MUTED, (0, road[0][1] - 50, 5, 51))

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        position = frame.states[-1, 0]
        foot = pygame.Vector2(*_on_road(position))
        tilt = -math.atan(1.35 * math.cos(3 * position) * _UP / _ACROSS)

        def at(forward: float, up: float) -> Any:
            return foot + pygame.Vector2(forward, -up).rotate_rad(tilt)

        body = [at(-22, 9), at(-22, 28), at(22, 28), at(22, 9)]
        pygame.draw.polygon(surface, INK, body)
        pygame.draw.aalines(surface, INK, True, body)
        for axle in (-12, 12):
            disc(surface, _WHEEL, at(axle, 8), 8)
        if frame.step and (push := frame.actions[-1, 0] - COAST):
            arrow(surface, ORANGE, at(-14 * push, 39), at(18 * push, 39), 3)
        if frame.show_values:
            self._paint_values(surface, frame)

    def _paint_values(self, surface: pygame.Surface, frame: Frame) -> None:
        chart, corner = self._chart
        surface.blit(chart, corner)
        shares = (frame.states - (WALL, TOP_SPEED)) / (EDGE - WALL, -2 * TOP_SPEED)
        trail = _CHART.topleft + shares * _CHART.size
        path(surface, WHITE, trail, 1)
        disc(surface, WHITE, trail[-1], 5)
        disc(surface, ORANGE, trail[-1], 3)
        value = self.model.oracle.v(frame.step, frame.states[-1])
        text(surface, f"V* = {value + 0:g}", (_CHART.centerx, _CHART.bottom + 34), 24)

    @cached_property
    def _chart(self) -> tuple[pygame.Surface, tuple[int, int]]:
        """The fewest steps to the goal, which decide V* at every step and under both rewards."""
        steps = np.zeros(_CHART_CELLS)
        call(_fill_steps, steps)
        sheet = pygame.Surface(self.size, pygame.SRCALPHA)
        image(sheet, heat(steps, 0, steps.max()), _CHART)
        bar = pygame.Rect(_CHART.right + 8, _CHART.top, 10, _CHART.height)
        color_bar(sheet, bar, 0, steps.max(), "")
        text(
            sheet, "fewest steps to the flag", (_CHART.centerx, _CHART.top - 5), anchor="midbottom"
        )
        text(sheet, "position", (_CHART.centerx, _CHART.bottom + 4), 17, MUTED, "midtop")
        text(sheet, "velocity", (_CHART.left - 6, _CHART.centery), 17, MUTED, "midright")
        used = sheet.get_bounding_rect()
        return sheet.subsurface(used), used.topleft


@kernel
def _fill_steps(steps: Floats) -> None:
    rows, columns = steps.shape
    for row in range(rows):
        for column in range(columns):
            position = WALL + (EDGE - WALL) * (column + 0.5) / columns
            steps[row, column] = quickest_plan(position, TOP_SPEED * (1 - (2 * row + 1) / rows))[0]

"""Ambulance's picture: a street, where the next call is likely, and the journeys so far."""

from functools import cached_property

import numpy as np

from ..rendering.canvas import (
    BLUE,
    FAINT,
    GOLD,
    HEADER,
    INK,
    MUTED,
    WHITE,
    WIDTH,
    Frame,
    Painter,
    arrow,
    disc,
    image,
    pygame,
    text,
)
from .box import clipped
from .drawing import PLACES, Panel, paint_action_values

ROAD = pygame.Rect(0, 222, WIDTH, 36)
STREET = Panel(pygame.Rect(56, ROAD.top - 66, WIDTH - 112, 66))
_SKY = np.linspace((205, 226, 244), (240, 245, 250), 64).astype(np.uint8)[:, None]
_RED, _PALE_RED, _HOUSE, _ASPHALT = (213, 55, 45), (248, 176, 160), (200, 210, 224), (72, 80, 96)
_ROWS = 5


class AmbulancePainter(Painter):
    """Below the street, each step is a row: the move to wait, then the drive to the call."""

    @property
    def title(self) -> str:
        return f"Ambulance: {self.model.arrivals} calls, α = {self.model.alpha:g}"

    def paint_background(self, surface: pygame.Surface) -> None:
        image(surface, _SKY, pygame.Rect(0, HEADER, WIDTH, ROAD.top - HEADER))
        for left in range(4, WIDTH, 42):
            height = 32 + left * 37 % 53
            surface.fill(_HOUSE, (left, ROAD.top - height, 36, height))
            for row in range(ROAD.top - height + 7, ROAD.top - 10, 13):
                for offset in (6, 21):
                    surface.fill(FAINT, (left + offset, row, 9, 6))
        surface.fill(_ASPHALT, ROAD)
        for left in range(8, WIDTH, 40):
            surface.fill(FAINT, (left, ROAD.centery + 4, 20, 2))
        STREET.ticks(surface, ROAD.bottom + 11)
        legend = (("move to wait", BLUE), ("drive to the call", _RED), ("next call", _PALE_RED))
        for left, (words, color) in zip((150, 300, 470), legend, strict=True):
            surface.fill(color, (left, 385, 22, 6))
            text(surface, words, (left + 28, 388), 18, MUTED, "midleft")

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        if frame.step < self.model.horizon:
            surface.blit(self._densities[self.model.calls.phase(frame.step)], STREET.area)
        columns = STREET.x(frame.states[:, 0])
        for line, step in enumerate(range(max(0, frame.step - _ROWS), frame.step)):
            row, station = ROAD.bottom + 30 + 19 * line, STREET.x(clipped(frame.actions[step, 0]))
            arrow(surface, BLUE, (columns[step], row - 3), (station, row - 3))
            arrow(surface, _RED, (station, row + 3), (columns[step + 1], row + 3))
            disc(surface, BLUE, (station, row), 4)
            text(surface, f"+{frame.rewards[step]:.2f}", (WIDTH - 8, row), 18, INK, "midright")
        heading = -1 if frame.step and columns[-1] < STREET.x(frame.actions[-1, 0]) else 1
        _ambulance(surface, columns[-1], heading)
        sky = pygame.Rect(STREET.area.left, HEADER + 32, STREET.area.width, 70)
        paint_action_values(surface, self.model, frame, sky)

    @cached_property
    def _densities(self) -> list[pygame.Surface]:
        """For each phase, a translucent heap where its calls are likely."""
        density, layers = self.model.density(PLACES), []
        for phase in range(len(self.model.calls.edges) - 1):
            low, width = self.model.calls.interval(phase)
            layer = pygame.Surface(STREET.area.size, pygame.SRCALPHA)
            Panel(layer.get_rect()).fill(
                layer, _PALE_RED, low + width * PLACES, density / max(density)
            )
            layer.set_alpha(190)
            layers.append(layer)
        return layers


def _ambulance(surface: pygame.Surface, column: float, heading: int) -> None:
    def shape(*corners: tuple[int, int]) -> list[tuple[float, float]]:
        return [(column + heading * ahead, ROAD.centery + 4 - up) for ahead, up in corners]

    def block(back: int, front: int, bottom: int, top: int) -> list[tuple[float, float]]:
        return shape((back, bottom), (front, bottom), (front, top), (back, top))

    body = shape((-32, 0), (32, 0), (32, 15), (22, 29), (10, 29), (10, 34), (-32, 34))
    pygame.draw.polygon(surface, WHITE, body)
    pygame.draw.polygon(surface, BLUE, shape((13, 16), (28, 16), (21, 26), (13, 26)))
    for part in (block(-32, 32, 6, 9), block(-19, -5, 20, 24), block(-14, -10, 15, 29)):
        pygame.draw.polygon(surface, _RED, part)
    pygame.draw.polygon(surface, GOLD, block(13, 19, 30, 34))
    pygame.draw.aalines(surface, INK, True, body)
    for wheel in shape((-18, 0), (19, 0)):
        disc(surface, INK, wheel, 7)
        disc(surface, FAINT, wheel, 3)

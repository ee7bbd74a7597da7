"""Oil's picture: a derrick above a reservoir that is as thick as the survey is good."""

import numpy as np

from ..rendering.canvas import (
    GOLD,
    HEADER,
    INK,
    ORANGE,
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
from .drawing import PLACES, Panel, paint_action_values

GROUND = 225
RESERVOIR = Panel(pygame.Rect(56, GROUND + 36, WIDTH - 112, 112))
_SKY = np.linspace((198, 223, 243), (251, 241, 222), 64).astype(np.uint8)[:, None]
_ROCK = ((222, 186, 134), (208, 168, 116), (193, 151, 102), (176, 134, 90), (158, 118, 80))
_OIL, _SHEEN, _PIPE = (30, 28, 38), (96, 88, 120), (110, 84, 60)
_MOST_HOLES = 12


class OilPainter(Painter):
    """Each survey leaves a borehole; the part in gold is the reward, after travel."""

    @property
    def title(self) -> str:
        return f"Oil: {self.model.survey}, sharpness {self.model.sharpness:g}"

    def paint_background(self, surface: pygame.Surface) -> None:
        image(surface, _SKY, pygame.Rect(0, HEADER, WIDTH, GROUND - HEADER))
        across = np.linspace(0, WIDTH, 90)
        for layer, color in enumerate(_ROCK):
            top = GROUND + 34 * layer + min(layer, 1) * 6 * np.sin(across / 85 + 2.1 * layer)
            outline = [(0, self.size[1]), *np.column_stack([across, top]).tolist(), self.size]
            pygame.draw.polygon(surface, color, outline)
        surface.fill(_PIPE, (0, GROUND, WIDTH, 3))
        places = np.sort(np.append(PLACES, self.model.well))
        survey = np.array([self._survey(place) for place in places])
        RESERVOIR.fill(surface, _OIL, places, survey)
        RESERVOIR.curve(surface, _SHEEN, places, survey)
        RESERVOIR.ticks(surface, RESERVOIR.area.bottom + 14, WHITE)

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        places = frame.states[:, 0].tolist()
        holes = list(zip(places[1:], frame.rewards.tolist(), strict=True))[-_MOST_HOLES:]
        for place, reward in holes:
            column, floor = round(RESERVOIR.x(place)), RESERVOIR.area.bottom
            surface.fill(_PIPE, (column - 1, GROUND, 2, floor - GROUND))
            height = round(reward * RESERVOIR.area.height)
            surface.fill(GOLD, (column - 2, floor - height, 4, height))
            disc(surface, _PIPE, (column, GROUND + 1), 4)
        here = RESERVOIR.x(places[-1])
        if holes:
            arrow(surface, ORANGE, (RESERVOIR.x(places[-2]), GROUND + 16), (here, GROUND + 16), 3)
            text(surface, f"+{holes[-1][1]:.2f}", (here + 16, GROUND - 52), 22, INK, "midleft")
        _derrick(surface, here)
        sky = pygame.Rect(RESERVOIR.area.left, HEADER + 32, RESERVOIR.area.width, 72)
        paint_action_values(surface, self.model, frame, sky)

    def _survey(self, place: float) -> float:
        return max(self.model.field.survey(place), 0.0)


def _derrick(surface: pygame.Surface, column: float) -> None:
    levels = [(20 - 4.2 * level, GROUND - 4 - 16 * level) for level in range(5)]
    for side in (-1, 1):
        leg = [(column + side * half, row) for half, row in levels]
        pygame.draw.line(surface, INK, leg[0], leg[-1], 3)
        braces = [(column + side * (-1) ** i * half, row) for i, (half, row) in enumerate(levels)]
        pygame.draw.aalines(surface, INK, False, braces)
    pygame.draw.rect(surface, INK, (column - 25, GROUND - 6, 50, 6), border_radius=2)
    pygame.draw.rect(surface, ORANGE, (column - 7, levels[-1][1] - 6, 15, 8), border_radius=2)

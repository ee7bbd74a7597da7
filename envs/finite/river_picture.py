"""RiverSwim's picture: a river, its current, and the swimmer."""

import math

import numpy as np

from ..rendering.canvas import (
    GOLD,
    HEADER,
    HEIGHT,
    INK,
    ORANGE,
    WHITE,
    WIDTH,
    Frame,
    Painter,
    arrow,
    disc,
    heat,
    image,
    path,
    pygame,
    text,
)
from .river_swim import LEFT

_RIVER = pygame.Rect(0, 130, WIDTH, 190)
_LANE = _RIVER.centery
_MARGIN = 64
_MOST_BUOYS = 24
_GRASS, _SAND, _FOAM, _SKIN = (178, 213, 160), (232, 217, 170), (176, 218, 242), (244, 198, 160)


class RiverPainter(Painter):
    """The current runs to the left. With values, bars above the river show V* at this step."""

    def paint_background(self, surface: pygame.Surface) -> None:
        surface.fill(_GRASS)
        depth = np.sin(np.linspace(0, math.pi, 48))[:, None, None]
        image(surface, np.array((96, 176, 224)) + depth * np.array((-52, -52, -34)), _RIVER)
        across = np.linspace(0, WIDTH, 90)
        for edge, phase in ((_RIVER.top, 0.0), (_RIVER.bottom, 2.0)):
            bank = edge + 4 * np.sin(across / 38 + phase)
            path(surface, _SAND, np.column_stack([across, bank]), 13)
        n_states, current = self.model.problem.n_states, self.model.current
        marked = np.linspace(0, n_states - 1, n_states if n_states <= _MOST_BUOYS else 7).round()
        for state in marked:
            disc(surface, WHITE, (self._across(state), _LANE + 44), 4)
            text(surface, f"{state:,.0f}", (self._across(state), _LANE + 60), 18, WHITE)
        prizes = ((0, 8, current.small_reward), (n_states - 1, 19, current.large_reward))
        for state, radius, reward in prizes:
            center = (self._across(state), _RIVER.bottom + 32)
            disc(surface, (176, 124, 20), center, radius + 2)
            disc(surface, GOLD, center, radius)
            text(surface, f"reward {reward:,g}", (center[0], HEIGHT - 14), 19)
        arrow(surface, INK, (WIDTH / 2 - 14, HEIGHT - 40), (WIDTH / 2 - 84, HEIGHT - 40), 3)
        text(surface, "current", (WIDTH / 2, HEIGHT - 40), 24, INK, "midleft")

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        self._paint_current(surface, frame.step)
        if frame.show_values:
            self._paint_values(surface, frame.step)
        heading = -1 if frame.step and frame.actions[-1, 0] == LEFT else 1
        self._paint_swimmer(surface, self._across(frame.states[-1, 0]), heading, frame.step)

    def _across(self, state: float) -> float:
        return _MARGIN + (WIDTH - 2 * _MARGIN) * state / (self.model.problem.n_states - 1)

    def _paint_current(self, surface: pygame.Surface, step: int) -> None:
        for lane, down in enumerate((-72, -48, -24, 22, 78)):
            for place in range(5):
                x = (160 * place + 67 * lane - 17 * step) % 800 - 40
                arrow(surface, _FOAM, (x + 42, _LANE + down), (x, _LANE + down), 1)

    def _paint_values(self, surface: pygame.Surface, step: int) -> None:
        values = self.model.oracle.solution.values
        n_states, top = values.shape[1], values[0].max()
        shown = np.linspace(0, n_states - 1, min(n_states, 100)).round().astype(int)
        width = min(34.0, 0.8 * (WIDTH - 2 * _MARGIN) / len(shown))
        text(surface, "V*", (10, HEADER + 8), 24, INK, "topleft")
        for state, color in zip(shown, heat(values[step, shown], 0, top).tolist(), strict=True):
            x, height = self._across(state), 1 + 56 * values[step, state] / top
            bar = pygame.Rect(x - width / 2, _RIVER.top - 14 - round(height), width, round(height))
            surface.fill(color, bar)
            if n_states <= 14:
                text(surface, f"{values[step, state]:.3g}", bar.midtop, 17, INK, "midbottom")

    def _paint_swimmer(self, surface: pygame.Surface, x: float, heading: int, step: int) -> None:
        def at(forward: float, sideways: float) -> tuple[float, float]:
            return x + heading * forward, _LANE + sideways

        stroke = 1 if step % 2 else -1
        for side in (-1, 1):
            path(surface, _SKIN, [at(-16, 4 * side), at(-44, 7 * side + 3 * stroke)], 6)
            disc(surface, WHITE, at(-50, 7 * side + 3 * stroke), 3)
            hand = at(36, 13 * side) if side == stroke else at(-12, 22 * side)
            path(
                surface,
                _SKIN,
                [at(6, 7 * side), at(14 if side == stroke else 2, 18 * side), hand],
                5,
            )
        pygame.draw.ellipse(surface, ORANGE, (x - 18 - 4 * heading, _LANE - 10, 36, 20))
        disc(surface, _SKIN, at(17, 0), 9)
        disc(surface, (200, 40, 50), at(20, 0), 8)

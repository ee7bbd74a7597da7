"""DeepSea's picture: the sea, the diver's path, and the treasure."""

from functools import cached_property
from typing import Any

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
    color_bar,
    disc,
    heat,
    image,
    path,
    pygame,
    text,
)

_SURFACE, _BED = HEADER + 36, HEIGHT - 30
_GRID = pygame.Rect(120, _SURFACE + 4, 480, _BED - _SURFACE - 8)
_SKY, _SAND, _WOOD, _WEED = (214, 234, 248), (205, 184, 134), (128, 78, 36), (40, 140, 100)


class SeaPainter(Painter):
    """Only cells on or under the diagonal can be reached. With values, each shows its V*."""

    def paint_background(self, surface: pygame.Surface) -> None:
        surface.fill(_SKY)
        depth = np.linspace(0, 1, 96)[:, None, None]
        water = (1 - depth) * np.array((70, 160, 215)) + depth * np.array((10, 36, 84))
        image(surface, water, pygame.Rect(0, _SURFACE, WIDTH, HEIGHT - _SURFACE))
        across = np.linspace(0, WIDTH, 120)
        path(surface, WHITE, np.column_stack([across, _SURFACE + 2 * np.sin(across / 9)]), 3)
        bed = np.column_stack([across, _BED + 12 + 3 * np.sin(across / 31)]).tolist()
        pygame.draw.polygon(surface, _SAND, [*bed, (WIDTH, HEIGHT), (0, HEIGHT)])
        for root, length in ((30, 70), (48, 100), (70, 56), (676, 48), (696, 66)):
            up = np.linspace(0, length, 20)
            path(surface, _WEED, np.column_stack([root + 5 * np.sin(up / 9), _BED + 14 - up]), 4)

        size = self.model.size
        if size <= 50:
            for row, column in zip(*np.tril_indices(size), strict=True):
                pygame.draw.rect(surface, (110, 170, 215), self._cell(row, column), 1)
        else:
            pygame.draw.aalines(
                surface, WHITE, True, [_GRID.topleft, _GRID.bottomleft, _GRID.bottomright]
            )
        x = self._centers(0, 0)[0]
        hull = [(x - 34, -12), (x + 34, -12), (x + 22, 2), (x - 24, 2)]
        pygame.draw.polygon(surface, _WOOD, [(a, _SURFACE + b) for a, b in hull])
        surface.fill(WHITE, (x - 14, _SURFACE - 25, 24, 13))
        self._paint_chest(surface, is_open=False)

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        if frame.show_values:
            surface.blit(self._values, (0, 0))
        size = self.model.size
        trail = np.column_stack(self._centers(np.arange(frame.step + 1), frame.states[:, 0]))
        path(surface, ORANGE, trail[:: max(1, frame.step // 100)], 3)
        if frame.step == size and frame.states[-2, 0] == size - 1:
            self._paint_chest(surface, frame.actions[-1, 0] == self.model.right_action[-1, -1])
        x, y = trail[-1]
        self._paint_diver(surface, x - 22 * (frame.step == size), min(y, _BED + 2))

    def _centers(self, rows: Any, columns: Any) -> tuple[Any, Any]:
        size = self.model.size
        return (
            _GRID.left + _GRID.width * (columns + 0.5) / size,
            _GRID.top + _GRID.height * (rows + 0.5) / size,
        )

    def _cell(self, row: Any, column: Any) -> pygame.Rect:
        left, top = np.round(self._centers(row - 0.5, column - 0.5))
        right, bottom = np.round(self._centers(row + 0.5, column + 0.5))
        return pygame.Rect(left, top, right - left + 1, bottom - top + 1)

    @cached_property
    def _values(self) -> pygame.Surface:
        values = self.model.oracle.solution.values[:-1]
        unreachable = (255, 0, 255)
        colors = heat(values, 0, 1)
        colors[np.triu_indices(self.model.size, 1)] = unreachable
        layer = pygame.Surface(self.size, depth=32)
        layer.fill(unreachable)
        image(layer, colors, _GRID)
        layer.fill(_SKY, (630, 108, 66, 166))
        color_bar(layer, pygame.Rect(644, 138, 16, 124), 0, 1, "V*")
        if self.model.size <= 12:
            for row, column in zip(*np.tril_indices(self.model.size), strict=True):
                value = values[row, column]
                text(
                    layer,
                    f"{value:.2f}",
                    self._centers(row, column),
                    17,
                    INK if value > 0.6 else WHITE,
                )
        layer.set_colorkey(unreachable, pygame.RLEACCEL)
        return layer

    def _paint_chest(self, surface: pygame.Surface, is_open: bool) -> None:
        box = pygame.Rect(0, 0, 42, 24)
        box.midtop = (round(self._centers(0, self.model.size - 1)[0]) + 16, _BED + 1)
        pygame.draw.rect(surface, _WOOD, box, border_radius=4)
        pygame.draw.rect(surface, GOLD, box, 2, border_radius=4)
        surface.fill(GOLD, (box.left, box.top + 8, box.width, 2))
        disc(surface, GOLD, (box.centerx, box.top + 11), 4)
        for across, up in ((-12, 2), (0, 5), (12, 2), (-6, 11), (7, 12)) if is_open else ():
            disc(surface, GOLD, (box.centerx + across, box.top - up), 6)

    def _paint_diver(self, surface: pygame.Surface, x: float, y: float) -> None:
        for fin in (-5, 4):
            path(surface, INK, [(x - 8, y - 3), (x - 20, y - 8 + fin)], 4)
            path(surface, GOLD, [(x - 20, y - 8 + fin), (x - 28, y - 11 + fin)], 5)
        path(surface, (200, 205, 212), [(x - 9, y - 10), (x + 5, y - 6)], 6)
        pygame.draw.ellipse(surface, ORANGE, (x - 13, y - 7, 25, 14))
        disc(surface, INK, (x + 13, y + 3), 7)
        disc(surface, (190, 235, 250), (x + 16, y + 4), 4)
        for across, up, radius in ((20, 10, 2), (24, 18, 3)):
            disc(surface, (200, 230, 250), (x + across, y - up), radius)

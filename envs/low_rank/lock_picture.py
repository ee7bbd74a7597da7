"""LowRankLock's picture: live and jammed states, and a padlock that opens."""

import math
from typing import Any

import numpy as np

from ...core.arrays import Floats, Point
from ..rendering.canvas import FAINT, GOLD, GREEN, INK, MUTED, Frame, disc, pygame, text
from .factors_picture import BOARD, FactorsPainter

_LIVE = (176, 226, 208)


class LockPainter(FactorsPainter):
    """A path that leaves the live states never returns to them."""

    def heights(self, states: Point) -> Floats:
        return 1 - super().heights(states)

    def cells_at(self, heights: Floats) -> Point:
        return super().cells_at(1 - heights)

    def axis_ends(self) -> tuple[str, str]:
        first, last = super().axis_ends()
        return last, first

    def board_colors(self, steps: Point, heights: Floats) -> Any:
        is_live = self.cells_at(heights) < self.model.n_live
        return np.where(is_live[:, None, None], _LIVE, FAINT).astype(np.uint8)

    def paint_background(self, surface: pygame.Surface) -> None:
        super().paint_background(surface)
        text(surface, "live", (BOARD.left, BOARD.top - 8), 18, GREEN, "bottomleft")
        text(surface, "jammed", (BOARD.left + 36, BOARD.top - 8), 18, MUTED, "bottomleft")

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        super().paint(surface, frame)
        is_live = frame.states[-1, 0] < self.model.n_live
        is_open = is_live and frame.step == self.model.horizon
        body = pygame.Rect(0, 0, 36, 26)
        body.midbottom = (592, 394) if self.model.problem.n_actions <= 6 else (698, 394)
        shackle = pygame.Rect(0, 0, 26, 34)
        shackle.center = (body.centerx + 20 * is_open, body.top)
        pygame.draw.arc(surface, INK, shackle, 0, math.pi, 4)
        pygame.draw.rect(surface, GOLD if is_live else MUTED, body, border_radius=5)
        disc(surface, INK, body.center, 4)

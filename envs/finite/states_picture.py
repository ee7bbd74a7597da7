"""The picture of a finite MDP about which nothing else is known."""

import math

import numpy as np

from ...core.arrays import Floats
from ..rendering.canvas import (
    FAINT,
    INK,
    MUTED,
    ORANGE,
    PAPER,
    WHITE,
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

_AREA = pygame.Rect(20, 56, 610, 328)
_MOST_LABELS = 100


class StatesPainter(Painter):
    """States row by row in a square, as toy-text maps number them. Terminal ones are dark."""

    def __init__(self, model: object) -> None:
        super().__init__(model)
        self._n_states = self.model.problem.n_states
        self._columns = math.isqrt(self._n_states - 1) + 1
        self._rows = math.ceil(self._n_states / self._columns)
        self._side = min(_AREA.width / self._columns, _AREA.height / self._rows)
        self._board = pygame.Rect(0, 0, self._side * self._columns, self._side * self._rows)
        self._board.center = (360, _AREA.centery)

    def paint_background(self, surface: pygame.Surface) -> None:
        self._paint_cells(surface, np.full((self._n_states, 3), FAINT), MUTED)

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        if frame.show_values:
            values = self.model.oracle.solution.values
            low, high = min(values[0].min(), 0), max(values[0].max(), 0)
            self._paint_cells(surface, heat(values[frame.step], low, high), WHITE)
            color_bar(surface, pygame.Rect(600, 110, 16, 220), low, high, "V*")
        trail = self._centers(frame.states[-50:, 0])
        path(surface, ORANGE, trail, 2)
        radius = max(4.0, min(16.0, self._side / 4))
        disc(surface, WHITE, trail[-1], radius + 2)
        disc(surface, ORANGE, trail[-1], radius)

    def _centers(self, states: Floats) -> Floats:
        places = np.column_stack([states % self._columns, states // self._columns])
        return np.array(self._board.topleft) + (places + 0.5) * self._side

    def _paint_cells(
        self, surface: pygame.Surface, colors: Floats, ink: tuple[int, int, int]
    ) -> None:
        cells = np.full((self._rows * self._columns, 3), PAPER, np.uint8)
        cells[: self._n_states] = np.where(self.model.terminal[:, None], INK, colors)
        image(surface, cells.reshape(self._rows, self._columns, 3), self._board)
        if self._n_states <= _MOST_LABELS:
            corners = self._centers(np.arange(self._n_states) / 1) - self._side / 2
            for state, (x, y) in enumerate(corners.tolist()):
                pygame.draw.rect(surface, PAPER, (x, y, self._side + 1, self._side + 1), 1)
                text(surface, str(state), (x + 4, y + 4), 16, ink, "topleft")

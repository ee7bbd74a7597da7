"""The picture of a linear MDP: the episode's path through the states, beside its features."""

from functools import cached_property
from typing import Any

import numpy as np

from ...core.arrays import Floats, Point
from ..rendering.canvas import (
    BLUE,
    FAINT,
    GREEN,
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

BOARD = pygame.Rect(52, 76, 372, 288)
PANEL = pygame.Rect(524, 76, 136, 288)
_MOST_ACTIONS, _MOST_COLUMNS, _MOST_DOTS = 10, 124, 40
# Paul Tol's light scheme and one more, which tell neighbouring factors apart.
_FACTOR_COLORS = np.array(
    [
        *[(119, 170, 221), (238, 136, 102), (238, 221, 136), (68, 187, 153), (255, 170, 187)],
        *[(153, 221, 255), (187, 204, 51), (190, 160, 220), (170, 170, 0), (200, 200, 200)],
    ],
    np.uint8,
)


class FactorsPainter(Painter):
    """Steps run to the right and states upwards, each in the colour of the factor that leads there.

    The panel shows each action's features in the current state: a bar that mixes the factors'
    colours or, if features can be negative, one blue or orange cell for each.
    """

    axis = "state"

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._phi = np.zeros((min(model.problem.n_actions, _MOST_ACTIONS), self.finite.rank))
        self._is_signed = model.problem.feature_map.phi.min() < 0
        self._row_height = min(PANEL.height // len(self._phi), 48)
        columns = min(model.horizon + 1, _MOST_COLUMNS)
        self._steps = np.linspace(0, model.horizon, columns).round().astype(np.intp)
        self._heights = (np.arange(BOARD.height)[::-1] + 0.5) / BOARD.height

    @property
    def finite(self) -> Any:
        """The model that holds the factors."""
        return self.model

    def heights(self, states: Point) -> Floats:
        """Where states stand on the axis, from 0 to 1."""
        return (states[:, 0] + 0.5) / self.model.problem.n_states

    def states_at(self, heights: Floats) -> Point:
        """The inverse of `heights`, in the form that the oracle takes."""
        return self.cells_at(heights)

    def cells_at(self, heights: Floats) -> Point:
        """The rows of ψ at these heights."""
        return (heights * self.finite.problem.n_states).astype(np.intp)

    def axis_ends(self) -> tuple[str, str]:
        """The labels at the bottom and the top of the axis."""
        return "0", f"{self.model.problem.n_states - 1}"

    def board_colors(self, steps: Point, heights: Floats) -> Any:
        """The board without values, with shape (heights, steps, 3)."""
        cells = self.cells_at(heights)
        leading = [np.abs(self.finite.psi[max(step - 1, 0), cells]).argmax(1) for step in steps]
        return _FACTOR_COLORS[np.transpose(leading) % len(_FACTOR_COLORS)]

    def paint_background(self, surface: pygame.Surface) -> None:
        self._paint_board(surface, self.board_colors(self._steps, self._heights), BOARD)
        low, high = self.axis_ends()
        text(surface, low, (BOARD.left - 5, BOARD.bottom), 16, MUTED, "bottomright")
        text(surface, high, (BOARD.left - 5, BOARD.top), 16, MUTED, "topright")
        text(surface, self.axis, (BOARD.left - 5, BOARD.centery), 18, INK, "midright")
        for step, words in ((0, "0"), (self.model.horizon, str(self.model.horizon))):
            text(surface, words, (self.across(step), BOARD.bottom + 6), 16, MUTED, "midtop")
        text(surface, "step", (BOARD.centerx, BOARD.bottom + 6), 18, INK, "midtop")
        text(surface, "features of each action", (PANEL.centerx, PANEL.top - 8), anchor="midbottom")

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        if frame.show_values:
            surface.blit(self._values, (BOARD.left, BOARD.top - 24))
        shown = np.arange(0, frame.step + 1)[:: -(frame.step // BOARD.width + 1)][::-1]
        up = BOARD.bottom - BOARD.height * self.heights(frame.states[shown])
        trail = np.column_stack([self.across(shown), up])
        path(surface, WHITE, trail, 5 if self.model.horizon <= _MOST_DOTS else 1)
        path(surface, INK, trail, 2 if self.model.horizon <= _MOST_DOTS else 1)
        if self.model.horizon <= _MOST_DOTS:
            for corner in trail[:-1].tolist():
                disc(surface, INK, corner, 3)
        disc(surface, WHITE, trail[-1], 9)
        disc(surface, ORANGE, trail[-1], 7)
        # After the last step the panel stays with the last choice.
        step = min(frame.step, self.model.horizon - 1)
        self._paint_actions(surface, step, frame.states[step], frame.show_values)

    def across(self, step: Any) -> Any:
        """Where a step stands on the board."""
        return BOARD.left + BOARD.width * (step + 0.5) / (self.model.horizon + 1)

    def _paint_board(self, surface: pygame.Surface, colors: Any, area: pygame.Rect) -> None:
        image(surface, colors, area)
        if self.model.horizon <= _MOST_DOTS:
            for step in range(self.model.horizon):
                x = self.across(step + 0.5) - BOARD.left + area.left
                surface.fill(PAPER, (round(x), area.top, 1, area.height))

    @cached_property
    def _values(self) -> pygame.Surface:
        """V* with its legend. Each step has its own range, or the steps left would swamp it."""
        states = self.states_at(self._heights)
        values = self.model.oracle.v(self._steps, states[:, None])
        losses = values - values.max(axis=0)
        low = float(losses.min())
        picture = pygame.Surface((BOARD.width + 72, BOARD.height + 24), depth=32)
        picture.fill(PAPER)
        area = pygame.Rect(0, 24, *BOARD.size)
        colors = heat(losses, low, 0)
        colors[:, -1] = FAINT
        self._paint_board(picture, colors, area)
        title = "V* less that of the step's best state"
        text(picture, title, (area.centerx, area.top - 8), anchor="midbottom")
        color_bar(picture, pygame.Rect(area.right + 8, area.top, 10, area.height), low, 0, "")
        return picture

    def _paint_actions(
        self, surface: pygame.Surface, step: int, state: Point, show_values: bool
    ) -> None:
        self.fill_features(step, state, self._phi)
        values = self.action_values(step, state) if show_values else None
        for action, colors in enumerate(self._bars()):
            top = PANEL.top + action * self._row_height
            bar = pygame.Rect(PANEL.left, top, PANEL.width, self._row_height * 0.75)
            image(surface, colors[None], bar)
            text(surface, str(action), (bar.left - 8, bar.centery), 18, MUTED, "midright")
            if values is not None:
                is_best = values[action] == values.max()
                pygame.draw.rect(surface, GREEN if is_best else FAINT, bar, 3 if is_best else 1)
                words, color = f"{values[action]:.2f}", GREEN if is_best else INK
                text(surface, words, (bar.right + 8, bar.centery), 19, color, "midleft")
        if show_values:
            text(surface, "Q*", (PANEL.right + 24, PANEL.top - 8), anchor="midbottom")

    def fill_features(self, step: int, state: Point, out: Floats) -> None:
        """φ of the first actions in this state."""
        out[:] = self.model.phi[step, state[0], : len(out)]

    def action_values(self, step: int, state: Point) -> Floats:
        """Q* of every action in this state."""
        return self.model.oracle.solution.action_values[step, state[0]]

    def _bars(self) -> Any:
        """Colours with shape (actions, cells, 3)."""
        phi = self._phi
        if self._is_signed:
            strength = (np.abs(phi) / (np.abs(phi).max() or 1))[..., None]
            hue = np.where(phi[..., None] < 0, ORANGE, BLUE)
            return (strength * hue + (1 - strength) * WHITE).astype(np.uint8)
        along = (np.arange(PANEL.width) + 0.5) / PANEL.width
        factors = [np.searchsorted(row, along * row[-1]) for row in phi.cumsum(axis=1)]
        return _FACTOR_COLORS[np.array(factors) % len(_FACTOR_COLORS)]

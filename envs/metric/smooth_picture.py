"""SmoothMDP's picture: the plane of the first coordinates, and all coordinates against the step."""

import numpy as np

from ..rendering.canvas import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    ORANGE,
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
from .drawing import PLACES, Panel
from .smooth_mdp import SmoothMDP

PLANE = Panel(pygame.Rect(52, 74, 284, 284))
STATES, ACTIONS = (Panel(pygame.Rect(452, top, 246, 116)) for top in (74, 242))
_PIXELS = (np.arange(96) + 0.5) / 96
_MOST_LINES = 8
_MOST_LAYERS = 32


class SmoothPainter(Painter):
    """The plane shows the step just played: its reward, or Q* and the optimal action."""

    def __init__(self, model: SmoothMDP) -> None:
        super().__init__(model)
        # The first coordinates of state and action make a SmoothMDP of their own.
        self._plane = SmoothMDP(horizon=model.horizon)
        for own, whole in zip(self._plane.landscape, model.landscape, strict=True):
            own[...] = whole[:, :1]
        self._layers: dict[tuple[int, bool], pygame.Surface] = {}

    def paint_background(self, surface: pygame.Surface) -> None:
        first = "" if self.model.state_dim == self.model.action_dim == 1 else "[0]"
        PLANE.ticks(surface, PLANE.area.bottom + 11)
        PLANE.side_ticks(surface)
        text(surface, f"state{first}", (PLANE.area.centerx, 388), 20, BLUE)
        text(surface, f"action{first}", (14, PLANE.area.top - 17), 20, ORANGE, "midleft")
        for panel, name, color in ((STATES, "state", BLUE), (ACTIONS, "action", ORANGE)):
            surface.fill(WHITE, panel.area)
            pygame.draw.rect(surface, FAINT, panel.area, 1)
            panel.side_ticks(surface)
            text(surface, name, (panel.area.centerx, panel.area.top - 13), 20, color)
        for place, step in ((0, 0), (1, self.model.horizon)):
            text(surface, str(step), (ACTIONS.x(place), ACTIONS.area.bottom + 11), 17, MUTED)
        text(surface, "step", (ACTIONS.area.centerx, 388), 20, MUTED)

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        step, actions = max(frame.step - 1, 0), np.clip(frame.actions, 0, 1)
        layer = pygame.Rect(PLANE.area.left, PLANE.area.top - 22, 360, PLANE.area.height + 22)
        surface.blit(self._layer(step, frame.show_values), layer, layer)
        place = frame.states[step, 0]
        path(surface, WHITE, [PLANE.at(place, 0), PLANE.at(place, 1)], 1)
        if frame.step:
            for color, radius in ((INK, 9), (WHITE, 8), (ORANGE, 6)):
                disc(surface, color, PLANE.at(place, actions[-1, 0]), radius)
        for panel, rows, color in ((STATES, frame.states, BLUE), (ACTIONS, actions, ORANGE)):
            steps = np.arange(len(rows)) / self.model.horizon
            for line in rows.T[:_MOST_LINES] if len(rows) else ():
                if len(line) > 1:
                    panel.curve(surface, color, steps, line)
                disc(surface, color, panel.at(steps[-1], line[-1]), 4)

    def _layer(self, step: int, show_values: bool) -> pygame.Surface:
        if (step, show_values) not in self._layers:
            if len(self._layers) == _MOST_LAYERS:
                self._layers.popitem()
            self._layers[step, show_values] = self._new_layer(step, show_values)
        return self._layers[step, show_values]

    def _new_layer(self, step: int, show_values: bool) -> pygame.Surface:
        layer, model = self.background.copy(), self._plane
        grid = _PIXELS[None, :, None], _PIXELS[::-1, None, None]
        values = model.oracle.q(step, *grid) if show_values else model.sample(step, *grid, 0)[1]
        low, high = values.min(), values.max()
        image(layer, heat(values, low, high), PLANE.area)
        bar = pygame.Rect(PLANE.area.right + 18, PLANE.area.top, 12, PLANE.area.height)
        color_bar(layer, bar, low, high, "Q*" if show_values else "reward")
        if show_values:
            PLANE.curve(layer, INK, PLACES, model.oracle.action(step, PLACES)[:, 0])
        return layer

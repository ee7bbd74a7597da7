"""What the pictures of the metric families share: axes, and Q* along the line of actions."""

from typing import Any, NamedTuple

import numpy as np

from ..rendering.canvas import GREEN, INK, MUTED, WHITE, Color, Frame, disc, pygame, text

PLACES = np.linspace(0, 1, 321)


class Panel(NamedTuple):
    """A rectangle that shows [0, 1] across and [low, high] upwards."""

    area: pygame.Rect
    low: float = 0.0
    high: float = 1.0

    def x(self, place: Any) -> Any:
        """The pixel column of a place."""
        return self.area.left + self.area.width * place

    def y(self, value: Any) -> Any:
        """The pixel row of a value."""
        share = (value - self.low) / ((self.high - self.low) or 1.0)
        return self.area.bottom - self.area.height * share

    def at(self, place: float, value: float) -> tuple[float, float]:
        """The pixel of a point."""
        return self.x(place), self.y(value)

    def curve(self, surface: pygame.Surface, color: Color, places: Any, values: Any) -> None:
        """A smooth line, about two pixels thick."""
        corners = np.column_stack([self.x(places), self.y(values)])
        for shift in ((0.0, -0.6), (-0.5, 0.3), (0.5, 0.3)):
            pygame.draw.aalines(surface, color, False, (corners + shift).tolist())

    def fill(self, surface: pygame.Surface, color: Color, places: Any, values: Any) -> None:
        """The area between a curve and the value `low`."""
        across, up = np.r_[places[0], places, places[-1]], np.r_[self.low, values, self.low]
        pygame.draw.polygon(surface, color, np.column_stack([self.x(across), self.y(up)]).tolist())

    def ticks(self, surface: pygame.Surface, row: float, color: Color = MUTED) -> None:
        """The numbers of the horizontal axis."""
        for place in (0, 0.25, 0.5, 0.75, 1):
            text(surface, f"{place:g}", (self.x(place), row), 17, color)

    def side_ticks(self, surface: pygame.Surface) -> None:
        """The numbers of the vertical axis."""
        for value in (self.low, (self.low + self.high) / 2, self.high):
            text(surface, f"{value:g}", (self.area.left - 8, self.y(value)), 17, MUTED, "midright")


def paint_action_values(
    surface: pygame.Surface, model: Any, frame: Frame, area: pygame.Rect
) -> None:
    """Q* of every action from the current state, with the best one marked."""
    if not frame.show_values or frame.step == model.horizon:
        return
    best, state = model.oracle, frame.states[-1]
    action = best.action(frame.step, state)[0]
    places = np.sort(np.append(PLACES[::4], action))
    values = best.q(frame.step, state, places)
    panel = Panel(area, values.min(), values.max())
    panel.curve(surface, GREEN, places, values)
    peak = panel.at(action, panel.high)
    disc(surface, WHITE, peak, 7)
    disc(surface, GREEN, peak, 5)
    text(surface, f"V* = {panel.high:.3f}", (peak[0], peak[1] - 9), 19, INK, "midbottom")
    text(surface, "Q*", (area.left - 8, panel.y(values[0])), 20, GREEN, "midright")

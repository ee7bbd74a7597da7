"""The picture of a model that brings none of its own."""

import numpy as np

from .canvas import BLUE, FAINT, GREEN, MUTED, ORANGE, Frame, Painter, disc, path, pygame, text

_MOST_LINES = 8


class TracePainter(Painter):
    """States, actions and rewards against the step."""

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        panels = (
            ("state", frame.states, BLUE),
            ("action", frame.actions, ORANGE),
            ("reward", frame.rewards[:, None], GREEN),
        )
        for place, (name, values, color) in enumerate(panels):
            area = pygame.Rect(130, 60 + 112 * place, 560, 92)
            pygame.draw.rect(surface, FAINT, area.inflate(16, 12), 1)
            text(surface, name, (16, area.centery), 22, color, "midleft")
            if not len(values):
                continue
            low, high = values.min(), values.max()
            text(surface, f"{high:.3g}", (area.left - 14, area.top), 16, MUTED, "topright")
            text(surface, f"{low:.3g}", (area.left - 14, area.bottom), 16, MUTED, "bottomright")
            across = area.left + area.width * np.arange(len(values)) / self.model.horizon
            for line in values.T[:_MOST_LINES]:
                down = area.bottom - area.height * (line - low) / ((high - low) or 1)
                path(surface, color, np.column_stack([across, down]))
                disc(surface, color, (across[-1], down[-1]), 4)

"""SineBandit's picture: the mean reward of every arm, and the last pull."""

import numpy as np

from ..rendering.canvas import (
    BLUE,
    FAINT,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    WHITE,
    Frame,
    Painter,
    disc,
    path,
    pygame,
    text,
)
from .box import clipped
from .drawing import PLACES, Panel
from .sine_bandit import mean_reward

PLOT = Panel(pygame.Rect(64, 96, 620, 236))
_NOISE = (208, 227, 241)
# Rewards beyond these are drawn at the edge.
_LOWEST, _HIGHEST = -0.13, 1.17


class SinePainter(Painter):
    """The band is one standard deviation of the noise to each side."""

    def paint_background(self, surface: pygame.Surface) -> None:
        means = np.array([mean_reward(arm) for arm in PLACES])
        edges = np.r_[means + self.model.noise, means[::-1] - self.model.noise]
        band = PLOT.x(np.r_[PLACES, PLACES[::-1]]), PLOT.y(np.clip(edges, _LOWEST, _HIGHEST))
        for value in (0, 0.5, 1):
            path(surface, FAINT, [PLOT.at(0, value), PLOT.at(1, value)], 1)
        pygame.draw.polygon(surface, _NOISE, np.column_stack(band).tolist())
        PLOT.curve(surface, BLUE, PLACES, means)
        PLOT.side_ticks(surface)
        PLOT.ticks(surface, PLOT.y(_LOWEST) + 10)
        text(surface, "arm", (PLOT.area.centerx, 390), 19, MUTED)
        text(surface, "reward", (14, PLOT.area.top - 24), 19, MUTED, "midleft")

    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        if frame.show_values:
            best = self.model.oracle.solution.best_arm
            value = mean_reward(best)
            path(surface, GREEN, [PLOT.at(0, value), PLOT.at(1, value)], 1)
            disc(surface, GREEN, PLOT.at(best, value), 6)
            text(surface, f"V* = {value:.4f}", (PLOT.x(best), PLOT.y(_HIGHEST)), 19, GREEN)
        if frame.step:
            arm, reward = clipped(frame.actions[0, 0]), frame.rewards[0]
            tip = PLOT.at(arm, min(max(reward, _LOWEST), _HIGHEST))
            path(surface, ORANGE, [PLOT.at(arm, _LOWEST), tip])
            disc(surface, WHITE, tip, 9)
            disc(surface, ORANGE, tip, 7)
            side, anchor = (-13, "midright") if arm > 0.9 else (13, "midleft")
            text(surface, f"{reward:.2f}", (tip[0] + side, tip[1]), 22, INK, anchor)

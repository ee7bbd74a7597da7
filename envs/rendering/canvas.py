"""What every family's picture is made from: a size, a palette, text, and the painter's frame."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Point

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
import pygame

__all__ = ["pygame"]

WIDTH, HEIGHT = 720, 400
HEADER = 40

Color = tuple[int, int, int]
INK: Color = (28, 37, 54)
MUTED: Color = (110, 122, 140)
FAINT: Color = (220, 226, 234)
PAPER: Color = (248, 249, 251)
WHITE: Color = (255, 255, 255)
BLUE: Color = (0, 114, 178)
ORANGE: Color = (230, 120, 20)
GREEN: Color = (0, 158, 115)
GOLD: Color = (250, 200, 50)

_HEAT = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])


class Frame(NamedTuple):
    """The episode so far. `states` has one more row than `actions` and `rewards`."""

    step: int
    states: Point
    actions: Point
    rewards: Floats
    show_values: bool


class Painter(ABC):
    """Draws a model: a background made once, and each frame on top of it."""

    size = (WIDTH, HEIGHT)

    def __init__(self, model: Any) -> None:
        self.model = model

    @property
    def title(self) -> str:
        """The name in the header."""
        return type(self.model).__name__

    def paint_background(self, surface: pygame.Surface) -> None:  # noqa: B027
        """Draw what never changes."""

    @abstractmethod
    def paint(self, surface: pygame.Surface, frame: Frame) -> None:
        """Draw the episode so far, and the optimal values if the frame asks for them."""

    def paint_header(self, surface: pygame.Surface, frame: Frame) -> None:
        """Draw the title, the step and the return."""
        width = surface.get_width()
        surface.fill(INK, (0, 0, width, HEADER))
        text(surface, self.title, (16, HEADER / 2), 26, WHITE, "midleft")
        status = f"step {frame.step} / {self.model.horizon}     return {frame.rewards.sum():.4g}"
        text(surface, status, (width - 16, HEADER / 2), 22, FAINT, "midright")

    @cached_property
    def background(self) -> pygame.Surface:
        """The background, drawn once."""
        surface = pygame.Surface(self.size, depth=32)
        surface.fill(PAPER)
        self.paint_background(surface)
        return surface


@cache
def _font(size: int) -> pygame.font.Font:
    return pygame.font.Font(None, size)


@lru_cache(maxsize=2048)
def _label(words: str, size: int, color: Color) -> pygame.Surface:
    # `pygame.quit()`, which other environments call when they close, invalidates loaded fonts.
    try:
        return _font(size).render(words, True, color)
    except pygame.error:
        pygame.font.init()
        _font.cache_clear()
        return _font(size).render(words, True, color)


def text(
    surface: pygame.Surface,
    words: str,
    position: Sequence[float],
    size: int = 18,
    color: Color = INK,
    anchor: str = "center",
) -> None:
    """Write words with this anchor of their rectangle (`"midleft"`, ...) at the position."""
    label = _label(words, size, color)
    surface.blit(label, label.get_rect(**{anchor: (round(position[0]), round(position[1]))}))


def disc(surface: pygame.Surface, color: Color, center: Sequence[float], radius: float) -> None:
    """A smooth filled circle."""
    pygame.draw.aacircle(surface, color, (round(center[0]), round(center[1])), radius)


def path(surface: pygame.Surface, color: Color, corners: Any, width: int = 2) -> None:
    """A line through the corners, if there are at least two."""
    corners = np.asarray(corners, np.float64).tolist()
    if len(corners) > 1:
        pygame.draw.lines(surface, color, False, corners, width)


def arrow(
    surface: pygame.Surface,
    color: Color,
    tail: Sequence[float],
    tip: Sequence[float],
    width: int = 2,
) -> None:
    """A straight arrow."""
    start, end = pygame.Vector2(*tail), pygame.Vector2(*tip)
    if start != end:
        back = (start - end).normalize() * (3 + 2.5 * width)
        pygame.draw.line(surface, color, start, end + back * 0.7, width)
        pygame.draw.polygon(surface, color, [end, end + back.rotate(28), end + back.rotate(-28)])


def heat(values: Any, low: float, high: float) -> Any:
    """Colours, safe for colour-blind readers, along a new last axis."""
    position = (np.asarray(values) - low) / ((high - low) or 1.0) * (len(_HEAT) - 1)
    channels = [np.interp(position, np.arange(len(_HEAT)), channel) for channel in _HEAT.T]
    return np.stack(channels, axis=-1).astype(np.uint8)


def surface_of(colors: Any) -> pygame.Surface:
    """The surface of an array of colours with shape (rows, columns, 3)."""
    return pygame.surfarray.make_surface(np.swapaxes(colors, 0, 1).astype(np.uint8))


def image(surface: pygame.Surface, colors: Any, area: pygame.Rect) -> None:
    """Stretch an array of colours with shape (rows, columns, 3) over an area."""
    surface.blit(pygame.transform.scale(surface_of(colors), area.size), area)


def color_bar(
    surface: pygame.Surface, area: pygame.Rect, low: float, high: float, name: str
) -> None:
    """The upright legend of `heat`, with its numbers to the right."""
    image(surface, heat(np.linspace(1, 0, 64)[:, None], 0, 1), area)
    text(surface, name, (area.centerx, area.top - 6), anchor="midbottom")
    text(surface, f"{high:.3g}", (area.right + 5, area.top), 17, anchor="topleft")
    text(surface, f"{low:.3g}", (area.right + 5, area.bottom), 17, anchor="bottomleft")

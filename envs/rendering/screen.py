"""Turns a model's painter into arrays or a window."""

import time
from typing import Any

import numpy as np

from ...core.episodes import Episodes
from ..model import Model
from .canvas import Frame, pygame


class WindowClosed(Exception):
    """The user closed the window, or pressed Escape."""


class Window:
    """A window for surfaces. With no display, SDL draws off screen."""

    def __init__(self, size: tuple[int, int], title: str) -> None:
        pygame.display.init()
        pygame.display.set_caption(title)
        self._surface = pygame.display.set_mode(size)
        self._free_at = 0.0

    def show(self, picture: pygame.Surface, seconds: float) -> None:
        """Wait until the last picture has had its time, then show this one for `seconds`."""
        time.sleep(max(0.0, self._free_at - time.monotonic()))
        self._surface.blit(picture, (0, 0))
        pygame.event.pump()
        pygame.display.flip()
        self._free_at = time.monotonic() + seconds

    def poll_keys(self) -> list[str]:
        """The names of the keys pressed since the last call. Raises `WindowClosed`."""
        events = pygame.event.get()
        keys = [pygame.key.name(event.key) for event in events if event.type == pygame.KEYDOWN]
        if "escape" in keys or any(event.type == pygame.QUIT for event in events):
            raise WindowClosed
        return keys

    def close(self) -> None:
        """Close the window."""
        pygame.display.quit()


class Screen:
    """Draws one model's frames."""

    def __init__(self, model: Model) -> None:
        self._painter = model.painter()
        self._surface = self._painter.background.copy()
        self._fps = model.render_fps
        self._window: Window | None = None

    def draw(self, episodes: Episodes, row: int, show_values: bool, in_window: bool) -> Any:
        """Draw a row's episode: into the window, or as a new array of shape (height, width, 3)."""
        step = int(episodes.steps[row])
        frame = Frame(
            step,
            episodes.states[row, : step + 1],
            episodes.actions[row, :step],
            episodes.rewards[row, :step],
            show_values,
        )
        self._surface.blit(self._painter.background, (0, 0))
        self._painter.paint(self._surface, frame)
        self._painter.paint_header(self._surface, frame)
        width, height = self._painter.size
        if not in_window:
            pixels = np.empty((height, width, 3), np.uint8)
            pygame.image.frombuffer(pixels.data, (width, height), "RGB").blit(self._surface, (0, 0))
            return pixels
        if self._window is None or not pygame.display.get_init():
            self._window = Window((width, height), self._painter.title)
        self._window.show(self._surface, 1 / self._fps)
        return None

    def key_codes(self, keys: dict[str, Any]) -> dict[tuple[int], Any]:
        """A key map with pygame's codes in place of names."""
        pygame.display.init()
        return {(pygame.key.key_code(name),): action for name, action in keys.items()}

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window is not None:
            self._window.close()

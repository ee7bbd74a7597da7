"""Show some of the episodes of a run, in a window or as a GIF."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import WrapperSpec
from PIL import Image

from ..core.describe import problem
from ..envs.lookup import has_oracle, oracle
from ..envs.record import RecordRegret
from ..envs.rendering.canvas import FAINT, INK, pygame, surface_of, text
from ..envs.rendering.screen import Window, WindowClosed
from . import env_ids, makers
from .single_run import Result, check_fit, run

_CAPTION_HEIGHT = 28
_MOST_FRAMES_AN_EPISODE = 50
_PAUSE_SECONDS = 0.8

# Takes a picture, and the seconds for which it should stay.
Sink = Callable[[pygame.Surface, float], None]


class Spectator(gym.Wrapper[Any, Any, Any, Any]):
    """Sends the frames of the chosen episodes to a sink, beside the agent's own picture."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        self._has_oracle = has_oracle(env)
        super().__init__(RecordRegret(env) if self._has_oracle else env)
        self._stride = -(-problem(env).horizon // _MOST_FRAMES_AN_EPISODE)
        self._episode, self._step = 0, 0
        self._shown: set[int] = set()
        self._beside: Any = None
        self.agent: Any = None

    def tune_in(self, sink: Sink, shown: set[int], label: str, fps: float | None) -> None:
        """Choose where frames go, and which episodes, counted from 1."""
        self._sink, self._shown, self._label = sink, shown, label
        self._seconds = self._stride / (fps or self.metadata.get("render_fps") or 30)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        started = self.env.reset(seed=seed, options=options)
        self._episode += bool(self._step) or not self._episode
        self._step = 0
        if self._episode in self._shown:
            if self._has_oracle and hasattr(self.agent, "picture"):
                self._beside = surface_of(self.agent.picture(oracle(self.env)))
            self._show("", self._seconds)
        return started

    def step(self, action: Any) -> Any:
        result = *_, terminated, truncated, info = self.env.step(action)
        self._step += 1
        if self._episode in self._shown:
            if terminated or truncated:
                verdict = f": regret {info['regret']:.3g}" if "regret" in info else ""
                self._show(verdict, _PAUSE_SECONDS)
            elif self._step % self._stride == 0:
                self._show("", self._seconds)
        return result

    def _show(self, verdict: str, seconds: float) -> None:
        parts = [surface_of(self.env.render()), *([self._beside] if self._beside else [])]
        height = max(part.get_height() for part in parts) + _CAPTION_HEIGHT
        picture = pygame.Surface((sum(part.get_width() for part in parts), height), depth=32)
        picture.fill(INK)
        picture.blit(parts[0], (0, 0))
        picture.blits([(part, (parts[0].get_width(), 0)) for part in parts[1:]])
        caption = f"{self._label}, episode {self._episode:,}{verdict}"
        text(picture, caption, (16, height - _CAPTION_HEIGHT / 2), 22, FAINT, "midleft")
        self._sink(picture, seconds)


class GifSink:
    """Collects frames, and writes them as one GIF."""

    def __init__(self) -> None:
        self._frames: list[Image.Image] = []
        self._milliseconds: list[int] = []

    def __call__(self, picture: pygame.Surface, seconds: float) -> None:
        frame = Image.frombytes("RGB", picture.get_size(), pygame.image.tobytes(picture, "RGB"))
        self._frames.append(frame.quantize(255, Image.Quantize.FASTOCTREE))
        self._milliseconds.append(max(20, round(1000 * seconds)))  # browsers slow anything shorter

    def write(self, path: Path) -> None:
        """Save the frames so far."""
        first, *others = self._frames
        first.save(
            path, "GIF", save_all=True, append_images=others, duration=self._milliseconds, loop=0
        )


class WindowSink:
    """Shows frames in a window, which opens at the first one."""

    def __init__(self) -> None:
        self._window: Window | None = None

    def __call__(self, picture: pygame.Surface, seconds: float) -> None:
        self._window = self._window or Window(picture.get_size(), "regretgym")
        self._window.show(picture, seconds)
        self._window.poll_keys()

    def close(self) -> None:
        """Close the window."""
        if self._window:
            self._window.close()


def watch(
    agent: str,
    env_id: str,
    episodes: int,
    show: int,
    seed: int,
    env_kwargs: dict[str, Any],
    agent_kwargs: dict[str, Any],
    fps: float | None,
    gif: Path | None,
) -> Result | None:
    """`run`, showing a few episodes from the first to the last. None if the window is closed."""
    shown = {episodes, *np.geomspace(episodes, 1, show).round().astype(int).tolist()}
    source, spec = makers.agent_source(agent), env_ids.env_spec(env_id)
    wrapper = WrapperSpec("Spectator", f"{__name__}:Spectator", {})
    spec = replace(spec, additional_wrappers=(*spec.additional_wrappers, wrapper))
    recording, window = GifSink(), WindowSink()

    def watched(env: Any, seed: int) -> Any:
        check_fit(source.load(), env, agent_kwargs)
        env.get_wrapper_attr("tune_in")(recording if gif else window, shown, source.name, fps)
        learner = makers.make_agent(source, env, seed, agent_kwargs, episodes)
        env.set_wrapper_attr("agent", learner)
        return learner

    with source.bundle.importable(), closing(window), suppress(WindowClosed):
        result = run(watched, spec, episodes, seed, env_kwargs | {"render_mode": "rgb_array"})
        if gif:
            recording.write(gif)
        return result
    return None

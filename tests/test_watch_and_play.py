"""`regretgym list`, `watch` and `play`."""

import numpy as np
import pygame
import pytest
from PIL import Image
from typer.testing import CliRunner

import regretgym
from regretgym.envs.rendering.screen import Window
from regretgym.experiments.cli.app import app
from regretgym.registry import AGENTS, ENVIRONMENTS


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).output


def press(monkeypatch, *keys):
    """Each frame of a window is followed by the next key."""
    waiting, show = list(keys), Window.show

    def show_then_press(self, picture, seconds):
        show(self, picture, 0)
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=waiting.pop(0)))

    monkeypatch.setattr(Window, "show", show_then_press)
    return waiting


def test_list_names_everything_and_pairs_agents_with_environments():
    printed = command("list")
    assert all(name in printed for name in (*ENVIRONMENTS, *AGENTS))
    beside_lqr = printed.partition("LQR-v0")[2].partition("Agents")[0]
    assert "lqr-ts" in beside_lqr
    assert "rlsvi" not in beside_lqr


def test_a_gif_shows_the_very_run_that_run_would_make(tmp_path):
    gif = tmp_path / "new" / "sea.gif"
    printed = command(
        "watch", "deepsea", "rlsvi", "--set", "size=4", "--episodes", 50, "--show", 3, "--gif", gif
    )
    regret = regretgym.run("rlsvi", "DeepSea-v0", episodes=50, env_kwargs={"size": 4}).regret
    assert f"{regret.sum():,.4g}" in printed
    assert Image.open(gif).n_frames == 3 * 5


def test_watch_shows_an_agents_own_picture_beside_the_environment(tmp_path):
    command(
        "watch", "Oil-v0", "adopt-ql", "--episodes", 200, "--show", 2, "--gif", tmp_path / "a.gif"
    )
    gif = Image.open(tmp_path / "a.gif")
    first = np.array(gif.convert("RGB"))[:400, 720:]
    gif.seek(gif.n_frames - 1)
    assert np.mean(first != np.array(gif.convert("RGB"))[:400, 720:]) > 0.01


def test_escape_ends_watching(monkeypatch):
    waiting = press(monkeypatch, pygame.K_a, pygame.K_ESCAPE, pygame.K_a)
    assert command("watch", "RiverSwim-v0", "random") == ""
    assert len(waiting) == 1


def test_play_reports_the_regret_of_the_keys_pressed(monkeypatch):
    left, right = pygame.K_LEFT, pygame.K_RIGHT
    press(monkeypatch, left, left, pygame.K_RETURN, right, pygame.K_ESCAPE)
    printed = command("play", "RiverSwim-v0", "--set", "horizon=1")
    assert "Episode 1: regret 0, return 0.005" in printed
    assert "Episode 2: regret 0.005, return 0." in printed


def test_watch_refuses_a_pair_that_cannot_work():
    with pytest.raises(ValueError, match="lqr-ts needs"):
        command("watch", "RiverSwim-v0", "lqr-ts")

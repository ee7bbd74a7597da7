"""`regretgym play`."""

from contextlib import closing, suppress

from ..settings import parse_settings
from .options import Environment, Seed, Settings, Values

_POLL_SECONDS = 1 / 60


def play(
    env: Environment, settings: Settings = None, seed: Seed = 0, values: Values = False
) -> None:
    """Play with the keyboard, one step for each key press, and see your regret."""
    from ...envs.lookup import oracle
    from ...envs.record import RecordRegret
    from ...envs.rendering.canvas import pygame, surface_of
    from ...envs.rendering.screen import Window, WindowClosed
    from ..env_ids import make_env

    arguments, _ = parse_settings(settings or [], [])
    game = RecordRegret(make_env(env, render_mode="rgb_array", show_values=values, **arguments))
    keys = oracle(game).model.keys()
    game.reset(seed=seed)
    picture, is_over = surface_of(game.render()), False
    window = Window(picture.get_size(), f"Keys: {', '.join(keys)}; Escape quits")
    if pygame.display.get_driver() == "offscreen":
        raise OSError("play needs a display. Without one, use: regretgym watch ... --gif FILE")
    pygame.key.set_repeat(300, 1000 // game.metadata["render_fps"])
    print(f"Keys: {', '.join(keys)}. Hold one to repeat it. Escape quits.")

    with closing(window), closing(game), suppress(WindowClosed):
        while True:
            window.show(picture, _POLL_SECONDS)
            for key in window.poll_keys():
                if is_over and key == "return":
                    game.reset()
                    is_over = False
                elif not is_over and key in keys:
                    _, _, is_over, _, info = game.step(keys[key])
                    if is_over:
                        print(
                            f"Episode {len(game.episode_regrets)}: regret {info['regret']:.4g}, "
                            f"return {game.episode_returns[-1]:.4g}. Enter starts the next.",
                            flush=True,
                        )
                picture = surface_of(game.render())

"""`regretgym watch`."""

from pathlib import Path
from typing import Annotated

import typer

from ...core import checks
from ..settings import parse_settings
from .options import Environment, Seed, Settings, Values

_MOST_SHOWN = 100


def watch(
    env: Environment,
    agent: Annotated[str, typer.Argument(help="A name from `regretgym list`, or FILE.py:CLASS.")],
    settings: Settings = None,
    episodes: Annotated[int, typer.Option(help="Episodes that the agent learns for.")] = 1000,
    show: Annotated[int, typer.Option(help="How many of them to show, first to last.")] = 8,
    seed: Seed = 0,
    values: Values = False,
    fps: Annotated[float | None, typer.Option(help="Steps a second.")] = None,
    gif: Annotated[Path | None, typer.Option(help="Write this GIF and open no window.")] = None,
) -> None:
    """Watch an agent learn, in a window or as a GIF."""
    from .. import makers, spectator

    label = makers.agent_source(agent).name
    env_kwargs, agent_kwargs = parse_settings(settings or [], [label])
    if gif is not None:
        if gif.suffix.lower() != ".gif":
            raise ValueError(f"--gif must name a .gif file, not {gif}")
        gif.parent.mkdir(parents=True, exist_ok=True)
    result = spectator.watch(
        agent,
        env,
        checks.integer("--episodes", episodes),
        checks.integer("--show", show, 1, _MOST_SHOWN),
        seed,
        env_kwargs | ({"show_values": True} if values else {}),
        agent_kwargs[label],
        None if fps is None else checks.positive("--fps", fps),
        gif,
    )
    if result is not None and result.regret is not None:
        print(f"Regret over {episodes:,} episodes: {result.regret.sum():,.4g}")
    if gif is not None:
        print(f"Wrote {gif}")

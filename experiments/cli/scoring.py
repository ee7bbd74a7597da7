"""The commands `check` and `suite`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..settings import parse_settings
from . import options
from .comparing import exit_on_failures


def check(
    agent: Annotated[str, Argument(help="FILE.py:CLASS or MODULE:CLASS.")],
    env: Annotated[
        str | None, Argument(help="An environment with the spaces that it is meant for.")
    ] = None,
    settings: options.Settings = None,
) -> None:
    """Try an agent briefly, and say what is wrong with it."""
    from ..checking import check_agent
    from ..plan import labelled

    [(label, source)] = labelled(agent).items()
    env_kwargs, agent_kwargs = parse_settings(settings or [], [label])
    check_agent(source, env, env_kwargs=env_kwargs, agent_kwargs=agent_kwargs[label])
    typer.echo(f"{label} passed every check.")


def suite(
    agents: options.Agents,
    full: Annotated[bool, Option("--full", help="More seeds and longer runs.")] = False,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="LABEL.NAME=VALUE", help="Set an agent, for every task."),
    ] = None,
    baselines: Annotated[bool, Option(help="Run our five companion agents beside these.")] = True,
    out: Annotated[
        Path | None, Option(help="The results folder; by default runs/suite-quick or -full.")
    ] = None,
    replace: options.Replace = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score agents on a fixed set of tasks from every family, and write report.html."""
    from ..plan import labelled
    from ..suite import run_suite

    sources, size = labelled(agents), "full" if full else "quick"
    env_kwargs, agent_kwargs = parse_settings(settings or [], list(sources))
    if env_kwargs:
        raise ValueError(f"The suite's tasks are fixed: write --set LABEL.{min(env_kwargs)}=...")
    out = out or Path("runs", f"suite-{size}")
    scores = run_suite(
        sources,
        out,
        size,
        agent_kwargs=agent_kwargs,
        baselines=baselines,
        replace=replace,
        workers=workers,
        scheduler=scheduler,
    )
    typer.echo(f"The report is {out / 'report.html'}\n", err=True)
    typer.echo(scores.table(), nl=False)
    exit_on_failures(list(scores.studies.values()))

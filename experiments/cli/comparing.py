"""The commands `compare`, `run` and `show`."""

import warnings
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ...core import checks
from ..settings import parse_settings, parse_value, parse_values, split_pair
from . import options

if TYPE_CHECKING:
    from ..study import Study

_MOST_PRINTED_DIFFERENCES = 15


def compare(
    env: Annotated[str, Argument(help="An id from `regretgym list`, or any Gymnasium id.")],
    agents: options.Agents,
    episodes: Annotated[str, Option(metavar="N", help="The length of each run.")] = "1000",
    seeds: Annotated[str, Option(metavar="N", help="How many seeds, or a list: [3,7].")] = "10",
    settings: options.Settings = None,
    sweep: Annotated[
        list[str] | None,
        Option(metavar="[LABEL.]NAME=A,B", help="Run each of these values of a setting."),
    ] = None,
    tune: Annotated[
        bool, Option("--tune", help="First search each agent's grid, on held-out seeds.")
    ] = False,
    grid: Annotated[
        list[str] | None,
        Option(metavar="LABEL.NAME=A,B", help="Tune over these values, not the agent's own."),
    ] = None,
    tune_seeds: Annotated[int, Option(help="Seeds for each candidate of the largest grid.")] = 5,
    tune_episodes: Annotated[
        str | None, Option(metavar="N", help="The length of runs in tuning, if not --episodes.")
    ] = None,
    out: options.Out = None,
    replace: options.Replace = False,
    log: options.Log = None,
    measure: options.Measure = None,
    style: options.Style = "text",
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run agents on many seeds of one environment, and tabulate and plot their regret."""
    from ..plan import labelled

    sources = labelled(agents)
    env_kwargs, agent_kwargs = parse_settings(settings or [], list(sources))
    swept, grids = {}, defaultdict(dict)
    for label, name, text in (split_pair(pair, sources) for pair in sweep or []):
        swept[name if label is None else f"{label}.{name}"] = parse_values(text)
    for label, name, text in (split_pair(pair, sources) for pair in grid or []):
        if label is None:
            raise ValueError(f"A grid belongs to an agent: write --grid LABEL.{name}={text}")
        grids[label][name] = parse_values(text)
    _compare_and_print(
        style,
        agents=sources,
        env=env,
        episodes=parse_value(episodes),
        seeds=parse_value(seeds),
        env_kwargs=env_kwargs,
        agent_kwargs=agent_kwargs,
        sweep=swept,
        tune=tune,
        grids=grids,
        tune_seeds=tune_seeds,
        tune_episodes=tune_episodes and parse_value(tune_episodes),
        out=out,
        replace=replace,
        figure=_given(log=log, measure=measure),
        workers=workers,
        scheduler=scheduler,
    )


def run(
    experiment: Annotated[str, Argument(help="A TOML file, or the name of one that ships.")],
    out: Annotated[
        Path | None, Option(help="The results folder; by default the file's, or runs/NAME.")
    ] = None,
    episodes: Annotated[str | None, Option(metavar="N", help="In place of the file's.")] = None,
    seeds: Annotated[str | None, Option(metavar="N", help="In place of the file's.")] = None,
    replace: options.Replace = False,
    style: options.Style = "text",
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run the comparison that a TOML file describes."""
    from ..experiment_file import read_experiment

    arguments = read_experiment(experiment) | _given(out=out)
    if episodes:
        arguments |= {"episodes": parse_value(episodes), "tune_episodes": None}
    if seeds:
        arguments |= {"seeds": parse_value(seeds), "agent_seeds": None}
    _compare_and_print(style, **arguments, replace=replace, workers=workers, scheduler=scheduler)


def show(
    folder: Annotated[Path, Argument(help="The --out of a comparison.")],
    log: options.Log = None,
    measure: options.Measure = None,
    style: options.Style = "text",
) -> None:
    """Print a results folder's tables. With --log or --measure, draw its figures again."""
    from ..outputs import redraw
    from ..study import load

    study = load(folder)
    if changes := _given(log=log, measure=measure):
        study = redraw(study, changes)
    _print(study, style)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _compare_and_print(style: str, **arguments: Any) -> None:
    from .. import comparison
    from ..tables import SUFFIXES

    style = checks.choice("format", style, SUFFIXES)
    warnings.simplefilter("ignore", comparison.FailedRunsWarning)  # the table's notes say it
    out = arguments["out"]
    try:
        study = comparison.compare(**arguments)
    except KeyboardInterrupt:
        if out:
            typer.echo(f"\nFinished runs are in {out}: the same command resumes.", err=True)
        raise
    if out:
        typer.echo(f"Tables and figures are in {out}\n", err=True)
    _print(study, style)


def _print(study: "Study", style: str) -> None:
    """The tables, and then a failure's traceback and exit status."""
    typer.echo(study.table(style), nl=False)
    if style == "text":
        if 0 < len(study.differences()) <= _MOST_PRINTED_DIFFERENCES:
            typer.echo(f"\n{study.differences(style)}", nl=False)
        if (measure := study.manifest.figure.get("measure", "total")) != "total":
            typer.echo(f"\n{study.measure(measure, style)}", nl=False)
    exit_on_failures([study])


def exit_on_failures(studies: "list[Study]") -> None:
    """If runs have failed, show the first traceback of each agent and exit with status 1."""
    count, details = 0, {}
    for study in studies:
        for name, failures in study.failures.items():
            count += len(failures)
            seed, first = next(iter(failures.items()))
            detail = f"{name} on {study.title}, seed {seed}:\n{first.detail or first.cause}"
            details.setdefault(study.arms[name].label, detail.rstrip())
    if count:
        summary = f"{count:,} run{'s have' if count > 1 else ' has'} no result."
        typer.echo("\n\n".join(["", *details.values(), summary]), err=True)
        raise typer.Exit(1)

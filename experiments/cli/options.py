"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Agents = Annotated[
    list[str],
    Argument(
        help="Names from `regretgym list`, FILE.py:CLASS or MODULE:CLASS. LABEL=AGENT renames one.",
        show_default=False,
    ),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="[LABEL.]NAME=VALUE", help="Set the environment, or an agent."),
]
Out = Annotated[
    Path | None,
    Option(help="A folder for runs, tables and figures. Runs that it holds are reused."),
]
Replace = Annotated[
    bool, Option("--replace", help="Redo agents that --out holds with other settings or code.")
]
Workers = Annotated[
    int | None, Option(help="Local processes: one a core by default, 0 to run in this one.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
]
Log = Annotated[str | None, Option(metavar="x|y|xy", help="The figures' logarithmic axes.")]
Measure = Annotated[
    str | None, Option(help="What a sweep shows: total, final, exponent, solve or seconds.")
]
Style = Annotated[
    str, Option("--format", help="The printed table's: text, csv, markdown or latex.")
]
Environment = Annotated[str, Argument(help="An id from `regretgym list`.", show_default=False)]
Seed = Annotated[int, Option(help="Seeds the noise.")]
Values = Annotated[bool, Option("--values", help="Overlay the optimal values.")]

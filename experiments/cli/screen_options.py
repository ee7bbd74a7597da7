"""Options that `watch` and `play` both take."""

from typing import Annotated

from typer import Argument, Option

Environment = Annotated[str, Argument(help="An id from `regretgym list`.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="An argument of the environment, or AGENT.NAME."),
]
Seed = Annotated[int, Option(help="Seeds the noise.")]
Values = Annotated[bool, Option("--values", help="Overlay the optimal values.")]

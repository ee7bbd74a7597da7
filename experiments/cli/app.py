"""The `regretgym` command."""

import typer

from . import comparing, listing, play, scoring, watch

app = typer.Typer(
    help="Measure the regret of reinforcement-learning agents.",
    no_args_is_help=True,
    add_completion=False,
    # Plain help loads in a fraction of the time.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command("list")(listing.list_all)
app.command()(comparing.compare)
app.command()(comparing.run)
app.command()(comparing.show)
app.command()(scoring.check)
app.command()(scoring.suite)
app.command()(watch.watch)
app.command()(play.play)

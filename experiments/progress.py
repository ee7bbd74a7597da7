"""Progress on standard error: a bar in a terminal or notebook, and a few lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def counter(title: str | None, total: int, stored: int) -> Iterator[Callable[[], None]]:
    """A function to call after each run. With no title, nothing is shown."""
    if title is None or not total:
        yield lambda: None
        return
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    if stored:
        console.print(f"{title}: reusing {stored:,} of {total:,} runs")
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("runs"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        refresh_per_second=2,
        speed_estimate_period=3600,
        redirect_stdout=False,
        disable=stored == total,
    )
    task = bar.add_task(title, total=total, completed=stored)
    last_line = time.monotonic()

    def advance() -> None:
        nonlocal last_line
        bar.advance(task)
        is_log = not (console.is_terminal or console.is_jupyter)
        if is_log and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            console.print(f"{title}: {bar.tasks[0].completed:,.0f} of {total:,} runs")

    with bar:
        yield advance

"""`regretgym list`."""

from rich.console import Console
from rich.table import Table

from ...registry import AGENTS, ENVIRONMENTS, agents_for


def list_all() -> None:
    """List the environments, the agents, and which agents run on which."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for name, row in ENVIRONMENTS.items():
        groups.setdefault(tuple(agents_for(row.traits)), []).append(name)

    console = Console(highlight=False, markup=False)
    console.print("Environments, under regretgym/\n", style="bold")
    for agents, names in groups.items():
        table = _columns()
        for name in names:
            table.add_row(name, ENVIRONMENTS[name].summary)
        table.add_row("  agents:", " ".join(agents), style="not bold cyan")
        console.print(table, "")

    console.print("Agents\n", style="bold")
    table = _columns()
    for name, agent in AGENTS.items():
        told = f"; is given {agent.knows}" if agent.knows else ""
        table.add_row(name, agent.summary + told)
    console.print(table)


def _columns() -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", min_width=max(map(len, ENVIRONMENTS)))
    table.add_column()
    return table

"""Rows as Markdown tables."""

import os
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from .sizes import SIZES
from .timing import Row


def machine() -> str:
    """The hardware and the versions behind a run."""
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    versions = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "gymnasium"))
    return (
        f"Measured on {os.cpu_count()} cores of an {named[1] if named else platform.machine()}, "
        f"{platform.system()}, Python {platform.python_version()}, {versions}."
    )


def tables(rows: Iterable[Row]) -> str:
    """Rows named "group: case, size" form a table for each group; the others share one."""
    grids: dict[str, dict[str, dict[str, Row]]] = {}
    plain = []
    for row in rows:
        group, _, rest = row.what.partition(": ")
        case, _, size = rest.rpartition(", ")
        if size in SIZES:
            grids.setdefault(group, {}).setdefault(case, {})[size] = row
        else:
            plain.append([row.what, _value(row), _target(row), row.detail])
    found = [_table(["", "measured", "target", "behind it"], plain)] if plain else []
    for group, cases in grids.items():
        lines = [
            [
                case,
                *(_value(sizes[size]) if size in sizes else "" for size in SIZES),
                _target(sizes["default"]),
                sizes["default"].detail,
            ]
            for case, sizes in cases.items()
        ]
        found.append(_table([group, *SIZES, "target", "times, default size"], lines))
    return "\n\n".join(found)


def _table(header: list[str], lines: list[list[str]]) -> str:
    used = [i for i in range(len(header)) if any(line[i] for line in lines)]
    every = [header, ["---"] * len(header), *lines]
    return "\n".join("| " + " | ".join(line[i] for i in used) + " |" for line in every)


def _value(row: Row) -> str:
    shown = f"{row.value:,.0f}{row.unit}" if row.value >= 100 else f"{row.value:.3g}{row.unit}"
    too_low = row.at_least is not None and row.value < row.at_least
    too_high = row.at_most is not None and row.value > row.at_most
    return f"**{shown}, a miss**" if too_low or too_high else shown


def _target(row: Row) -> str:
    if row.at_least is not None:
        return f"≥ {row.at_least:,g}{row.unit}"
    return "" if row.at_most is None else f"≤ {row.at_most:,g}{row.unit}"

"""Time everything: `python -m benchmarks [SECTION ...] [--write]`."""

import argparse
import os
import pkgutil
from importlib import import_module
from pathlib import Path

# One thread each, for us and for the peers, before NumPy loads.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ["SDL_VIDEODRIVER"] = "dummy"

from .report import machine, tables  # noqa: E402

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"
MARK = "<!-- `python -m benchmarks --write` rewrites everything below. -->"

modules = (each.name for each in pkgutil.iter_modules([str(HERE)]) if each.name != "__main__")
sections = {name: import_module(f".{name}", __package__) for name in modules}
sections = {name: module for name, module in sections.items() if hasattr(module, "measure")}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; by default all")
parser.add_argument("--write", action="store_true", help=f"put the tables into {PAGE.name}")
options = parser.parse_args()
if unknown := set(options.sections) - set(sections):
    parser.error(f"unknown sections: {', '.join(unknown)}")
if options.write and options.sections:
    parser.error("--write takes every section, so that the page holds one run")

parts = [machine()]
for name in options.sections or sections:
    module = sections[name]
    heading = f"## `{name}`\n\n{module.__doc__}"
    parts.append(f"{heading}\n\n{tables(module.measure())}")
    print(parts[-1], end="\n\n", flush=True)
if options.write:
    introduction = PAGE.read_text("utf-8").partition(MARK)[0]
    PAGE.write_text("\n\n".join([introduction + MARK, *parts]) + "\n", "utf-8")

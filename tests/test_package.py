"""The package as a whole: its layers, what importing costs, the wheel, and the code cache."""

import ast
import os
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ("core", "envs", "agents", "experiments")
SOURCES = [*ROOT.glob("*.py"), *(path for layer in LAYERS for path in (ROOT / layer).rglob("*.py"))]


def python(code, **options):
    command = [sys.executable, "-c", code]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def output(process):
    printed, _ = process.communicate()
    assert process.returncode == 0
    return printed.strip()


def copy_package(target):
    for path in (*SOURCES, *(ROOT / "assets").rglob("*"), ROOT / "py.typed"):
        if path.is_file():
            (target / path.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target / path.relative_to(ROOT))


def imported_layers(path):
    package = path.relative_to(ROOT).parent.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level == len(package) + 1:
            yield from [node.module.split(".")[0]] if node.module else (n.name for n in node.names)


@pytest.mark.parametrize(
    ("layer", "allowed"), [("core", set()), ("envs", {"core"}), ("agents", {"core"})]
)
def test_layers_import_only_downwards(layer, allowed):
    used = {name for path in (ROOT / layer).rglob("*.py") for name in imported_layers(path)}
    assert used & set(LAYERS) == allowed


def test_compiled_classes_have_distinct_names():
    # Saved agents and the code cache both know a class by its name.
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES)
    names = Counter(
        node.name
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef) and "compiled" in map(ast.unparse, node.decorator_list)
    )
    assert names.most_common(1)[0][1] == 1


def test_importing_loads_nothing_heavy():
    heavy = "{'numba', 'pygame', 'torch', 'scipy', 'pandas', 'matplotlib', 'joblib'}"
    code = f"import sys, regretgym, regretgym.agents; print({heavy} & set(sys.modules))"
    assert output(python(code)) == "set()"


def test_the_wheel_holds_every_module_and_asset(tmp_path):
    copy_package(tmp_path)
    expected = {path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    output(python("from setuptools import build_meta as b; b.build_wheel('dist')", cwd=tmp_path))
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        held = {Path(name) for name in wheel.namelist() if name.startswith("regretgym/")}
    assert held == {"regretgym" / path for path in expected}


def test_compiled_code_is_made_once_never_stale_and_needs_no_writable_folder(tmp_path):
    copy_package(tmp_path / "regretgym")
    # Only our functions count: numba's first compilation also calls `njit` on its own.
    code = (
        "from regretgym.core import binding, random; import numba, numpy\n"
        "njit, made = numba.njit, []\n"
        "numba.njit = lambda f=None, **k: (\n"
        "    (made.append(f.__module__) or njit(f, **k)) if f else lambda g: numba.njit(g, **k))\n"
        "key = binding.call(random.next_key, numpy.zeros(1, 'i8'))\n"
        "print(key, sum(module.startswith('regretgym') for module in made))"
    )

    def start(cache):
        return python(code, cwd=tmp_path, env=os.environ | {"REGRETGYM_CACHE": str(cache)})

    together = [start(tmp_path / "cache") for _ in range(2)]
    (key, loader), (same_key, compiler) = sorted(output(each).split() for each in together)
    assert (key, loader, compiler) == (same_key, "0", "1")

    (tmp_path / "file").touch()
    assert output(start(tmp_path / "file" / "cache")).split() == [key, "1"]

    source = tmp_path / "regretgym/core/random.py"
    source.write_text(source.read_text("utf-8").replace("uint64(31)", "uint64(32)"), "utf-8")
    assert output(start(tmp_path / "cache")).split()[0] != key

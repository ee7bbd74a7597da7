"""A user's own modules as text, so that the code that was hashed is the code that workers run."""

import ast
import hashlib
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

_PACKAGE = __name__.partition(".")[0]
_ROOT = Path(__file__).parent.parent
_PARTS = ("core", "envs", "agents", "experiments", "registry.py", "__main__.py")
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
# Groups of bundles that agree on the file and text of every name, and the modules that they share.
_IMPORTED: list[tuple[dict[str, tuple[str, bytes]], dict[str, ModuleType]]] = []


@dataclass(eq=False)
class Bundle(SourceLoader):
    """Modules that are not installed, and the importer that serves them on any machine."""

    paths: dict[str, str] = field(default_factory=dict)
    sources: dict[str, bytes] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """A hash of every module's name and text."""
        texts = sorted((name, self.sources[path]) for name, path in self.paths.items())
        return hashlib.sha256(repr(texts).encode()).hexdigest()

    def add_file(self, name: str, path: Path, folders: list[str]) -> None:
        """Add a file as this module, with whatever it imports from `folders` that is the user's."""
        self.paths[name], self.sources[str(path)] = str(path), path.read_bytes()
        self.add_modules(_imports(name, path, self.sources[str(path)]), folders)

    def add_modules(self, names: Iterable[str], folders: list[str]) -> None:
        """Add those of these modules that are the user's, with their packages and imports."""
        for name in names:
            for module, path in _own_files(name, folders):
                if module not in self.paths:
                    self.add_file(module, path, folders)

    def extended(self, names: Iterable[str]) -> "Bundle":
        """A copy with these modules too, and any that its files' changes to `sys.path` reveal."""
        wider = Bundle(dict(self.paths), dict(self.sources))
        for name, path in self.paths.items():
            wider.add_modules(_imports(name, Path(path), self.sources[path]), sys.path)
        wider.add_modules(sorted(names), sys.path)
        return wider

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Serve these modules for a while. Another bundle may use the same names afterwards."""
        imported = self._imported()
        absent = self._names() - sys.modules.keys()
        sys.modules.update({name: imported[name] for name in absent & imported.keys()})
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            imported.update({name: sys.modules.pop(name) for name in absent & sys.modules.keys()})

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self.paths:
            return spec_from_file_location(name, self.paths[name], loader=self)
        if name in self._names():  # a folder with no __init__.py
            return PathFinder.find_spec(name, path) or ModuleSpec(name, None, is_package=True)
        return None

    def get_filename(self, fullname: str) -> str:
        return self.paths[fullname]

    def get_data(self, path: str) -> bytes:
        return self.sources[path] if path in self.sources else Path(path).read_bytes()

    def _imported(self) -> dict[str, ModuleType]:
        """What this process has imported already, so that no module runs twice without need."""
        files = {name: (path, self.sources[path]) for name, path in self.paths.items()}
        for known, modules in _IMPORTED:
            if all(known.get(name, file) == file for name, file in files.items()):
                known.update(files)
                return modules
        _IMPORTED.append((files, {}))
        return _IMPORTED[-1][1]

    def _names(self) -> set[str]:
        return {each for name in self.paths for each in _with_packages(name)}


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python or to a package that was installed by copying it."""
    return any(Path(path).is_relative_to(folder) for folder in _INSTALLED)


def is_the_users(path: str) -> bool:
    """Whether this is a source file that is neither installed nor one of regretgym's."""
    is_ours = any(Path(path).is_relative_to(_ROOT / part) for part in _PARTS)
    return path.endswith(".py") and not (is_ours or is_installed(path))


def search_here() -> None:
    """Let imports find modules in the current folder, as they do under `python -m`."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def _with_packages(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[: length + 1]) for length in range(len(parts))]


def _own_files(name: str, folders: list[str]) -> Iterator[tuple[str, Path]]:
    """The files of a module and its packages, found without running any of them."""
    if name.partition(".")[0] in (_PACKAGE, "__main__", *sys.stdlib_module_names):
        return
    for module in _with_packages(name):
        # The loaded module covers editable installs, which are on no search path.
        spec = PathFinder.find_spec(module.rpartition(".")[2], folders)
        spec = spec or getattr(sys.modules.get(module), "__spec__", None)
        if spec is None or (spec.origin and is_installed(spec.origin)):
            return
        if spec.origin and spec.origin.endswith(".py"):
            yield module, Path(spec.origin)
        folders = list(spec.submodule_search_locations or ())


@cache
def _imports(name: str, path: Path, source: bytes) -> list[str]:
    """What a module's `import` statements name, wherever in it they stand."""
    package, found = name if path.stem == "__init__" else name.rpartition(".")[0], []
    for node in ast.walk(ast.parse(source, path)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # the import itself will say so, if it is ever reached
                module = resolve_name("." * node.level + (node.module or ""), package)
                found += [f"{module}.{alias.name}" for alias in node.names]
    return found

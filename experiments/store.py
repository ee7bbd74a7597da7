"""Where runs are kept: a results folder that survives any interruption, or memory."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..core.arrays import Floats
from . import run_file
from .run_file import Failure

FORMAT_VERSION = 1
MANIFEST = "study.json"


class Store:
    """Named files in a folder, or in memory where there is no folder."""

    def __init__(self, folder: str | os.PathLike[str] | None) -> None:
        self.folder = None if folder is None else Path(folder).expanduser().absolute()
        self._memory: dict[str, bytes] = {}

    @contextmanager
    def locked(self, manifest: str = MANIFEST) -> Iterator[None]:
        """Be the folder's only writer. A folder that holds other people's files is refused."""
        if self.folder is None:
            yield
            return
        if self.folder.exists() and not self.folder.is_dir():
            raise FileExistsError(f"{self.folder} is a file; results need a folder.")
        names = [each.name for each in self.folder.glob("[!.]*")]
        if names and not (self.folder / manifest).exists():
            raise FileExistsError(
                f"{self.folder} already holds other files, such as {min(names)}. "
                "Choose a new or an empty folder."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print(f"Waiting for another command that is using {self.folder}", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def write(self, name: str, data: bytes) -> None:
        """Write a file so that it is either whole or as it was."""
        if self.folder is None:
            self._memory[name] = data
            return
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.folder / ".draft"  # the lock allows one writer, so one name is enough
        draft.write_bytes(data)
        draft.replace(path)

    def read(self, name: str) -> bytes | None:
        """A file's content, if it exists."""
        if self.folder is None:
            return self._memory.get(name)
        path = self.folder / name
        return path.read_bytes() if path.is_file() else None

    def write_manifest(self, content: dict[str, Any], name: str = MANIFEST) -> None:
        """Record what the folder holds."""
        text = json.dumps({"format": FORMAT_VERSION} | content, indent=1)
        self.write(name, text.encode())

    def read_manifest(self, name: str = MANIFEST) -> dict[str, Any] | None:
        """What the folder holds, if anything."""
        if (data := self.read(name)) is None:
            return None
        try:
            content = json.loads(data)
            version = content.pop("format")
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ValueError(f"{name} in {self.folder} is damaged, or not regretgym's.") from None
        if version != FORMAT_VERSION:
            raise ValueError(
                f"{self.folder} has format {version}; this release reads {FORMAT_VERSION}."
            )
        return content

    def put(self, key: str, seed: int, outcome: bytes | Failure) -> None:
        """Keep a run's file, or the cause of its failure."""
        if isinstance(outcome, Failure):
            self.write(_run_name(key, seed, "failed.json"), json.dumps(outcome._asdict()).encode())
            return
        self.write(_run_name(key, seed, "npz"), outcome)
        if self.folder is not None:
            (self.folder / _run_name(key, seed, "failed.json")).unlink(missing_ok=True)

    def get(self, key: str, seed: int, *names: str) -> list[Floats] | Failure:
        """These arrays of a run, or why there are none."""
        if (data := self.read(_run_name(key, seed, "npz"))) is not None:
            return run_file.decode(data, *names) or Failure("Its file is damaged")
        if (data := self.read(_run_name(key, seed, "failed.json"))) is not None:
            return Failure(**json.loads(data))
        return Failure("It has not run yet")

    def has(self, key: str, seed: int) -> bool:
        """Whether a run is stored, and whole."""
        return not isinstance(self.get(key, seed, *run_file.ARRAYS), Failure)


def _run_name(key: str, seed: int, suffix: str) -> str:
    if not str(key).isalnum():
        raise ValueError(f"{MANIFEST} is damaged: {key!r} is not the key of a run.")
    return f"runs/{key}/{seed:d}.{suffix}"

"""A run's arguments on their way to a worker, with any code that has no file."""

import copy
import io
import pickle
from types import FunctionType
from typing import Any

import cloudpickle

from ..core.compiled import decorator_of
from .fingerprint import has_no_file


class Parcel:
    """Stays packed until it is opened, which is once the user's modules can be imported."""

    def __init__(self, content: Any) -> None:
        buffer = io.BytesIO()
        packer = _Packer(buffer)
        packer.dump(content)
        packer.dump(packer.decorated[::-1])  # methods before their classes, as in the source
        self._packed, self._content = buffer.getvalue(), content

    def __getstate__(self) -> dict[str, Any]:
        return {"_packed": self._packed, "_content": None}

    def open(self) -> Any:
        """A fresh copy of the content."""
        if self._content is not None:
            # Unpickling at home would tie a notebook's class to a snapshot of its globals.
            return copy.deepcopy(self._content)
        unpacker = pickle.Unpickler(io.BytesIO(self._packed))
        content = unpacker.load()
        for decorator, definition in unpacker.load():
            decorator(definition)
        return content


class _Packer(cloudpickle.Pickler):
    """Notes the kernels and compiled classes that it copies, since copies are not registered."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.decorated: list[tuple[Any, Any]] = []

    def reducer_override(self, obj: Any) -> Any:
        is_copied = isinstance(obj, FunctionType | type) and has_no_file(obj)
        if is_copied and (decorator := decorator_of(obj)):
            self.decorated.append((decorator, obj))
        return super().reducer_override(obj)

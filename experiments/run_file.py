"""The file of one run: a NumPy `.npz` of plain arrays, which opens without running code."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats

ARRAYS = ("returns", "regret", "realized_regret", "seconds")


class Failure(NamedTuple):
    """Why a run has no result: in short, and with the traceback if it `raised` an exception."""

    cause: str
    detail: str = ""
    raised: bool = False


def encode(values: Mapping[str, Any]) -> bytes:
    """The file for those of `ARRAYS` that the run has."""
    buffer = io.BytesIO()
    # At savez_compressed's level, compressing takes longer than some runs do.
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ARRAYS:
            if values.get(name) is not None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, np.asarray(values[name], np.float64))
    return buffer.getvalue()


def decode(data: bytes, *names: str) -> list[Floats] | None:
    """These arrays of a file, or None if it is damaged. One that was not recorded is NaN."""
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            return [file.get(name, np.array(np.nan)) for name in names]
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError):
        return None

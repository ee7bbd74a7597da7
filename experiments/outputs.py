"""The tables and figures in a results folder. They always cover everything that it holds."""

import io
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ..core import checks
from .manifest import Manifest
from .study import Study, checked_measure
from .tables import SUFFIXES

# Without dates, the same results give the same files.
_IMAGES: dict[str, Any] = {"png": None, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
# Journals refuse matplotlib's default Type 3 fonts.
_FILE_STYLE: Any = {"pdf.fonttype": 42, "svg.hashsalt": "regretgym"}


@dataclass
class Figure:
    """How a folder's figures are drawn.

    Attributes:
        title: In place of the environment and its arguments.
        log: The logarithmic axes: `"x"`, `"y"`, or `"xy"`, for which True also stands.
        measure: What a sweep's figure shows: total, final, exponent, solve or seconds.
        reference: Lines to draw on it, such as a theory's: a height for each swept value, by name.
    """

    title: str = ""
    log: str = ""
    measure: str = "total"
    reference: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def checked(cls, given: Mapping[str, Any], manifest: Manifest) -> Self:
        """A user's choices for this study."""
        checks.keywords("figure", given, cls)
        chosen = cls(**given)
        reference = {}
        for name, heights in dict(chosen.reference).items():
            from .plots import first_axis

            line = checks.finite_array(f"The reference {name!r}", heights)
            if line.shape != (count := len(first_axis(manifest.arms)),):
                raise ValueError(f"The reference {name!r} needs {count} values, as the sweep has.")
            reference[name] = line.tolist()
        measure = checked_measure(chosen.measure, manifest.has_regret)
        return cls(str(chosen.title), log_axes(chosen.log), measure, reference)


def log_axes(log: Any) -> str:
    """Which of "x" and "y" are logarithmic."""
    if isinstance(log, str):
        return log and checks.choice("log", log, ("x", "y", "xy"))
    return "xy" if checks.flag("log", log) else ""


def write_outputs(study: Study) -> None:
    """Write the tables and figures of the study's whole folder. The caller holds the lock."""
    if study.store.folder is None:
        return
    from . import plots

    study = study.whole()
    store, manifest, figure = study.store, study.manifest, Figure(**study.manifest.figure)
    # A table that an earlier command wrote is written again, so that none goes stale.
    has_measure = study.swept or figure.measure != "total" or store.read("measure.csv")
    for style, suffix in SUFFIXES.items():
        store.write(f"summary.{suffix}", study.table(style).encode())
        if len(manifest.arms) > 1:
            store.write(f"differences.{suffix}", study.differences(style).encode())
        if has_measure:
            store.write(f"measure.{suffix}", study.measure(figure.measure, style).encode())
    if any(arm.tuning for arm in manifest.arms) or store.read("tuning.csv"):
        store.write("tuning.csv", study.tuning("csv").encode())

    drawn = {study.quantity: plots.curves(study, plots.file_axes(), figure.log)}
    if study.swept:
        count = len(plots.first_axis(manifest.arms))  # a later command may have added values
        reference = {name: line for name, line in figure.reference.items() if len(line) == count}
        ax = plots.file_axes()
        drawn["sweep"] = plots.sweep(study, ax, figure.measure, figure.log, reference)
    for name, ax in drawn.items():
        if figure.title:
            ax.set_title(figure.title, loc="left", fontsize=11, pad=18, parse_math=False)
        for suffix in _IMAGES:
            store.write(f"{name}.{suffix}", image(ax, suffix))


def image(ax: Any, suffix: str) -> bytes:
    """The figure of these axes as a file."""
    from matplotlib import rc_context

    buffer = io.BytesIO()
    with rc_context(_FILE_STYLE):
        ax.figure.savefig(buffer, format=suffix, dpi=150, metadata=_IMAGES[suffix])
    ax.figure.set_layout_engine("none")  # the next format keeps this layout, and saves a drawing
    return buffer.getvalue()


def redraw(study: Study, changes: Mapping[str, Any]) -> Study:
    """Change how a folder's figures are drawn, and write them again."""
    with study.store.locked():
        manifest = study.whole().manifest
        manifest.figure = asdict(Figure.checked({**manifest.figure, **changes}, manifest))
        manifest.write(study.store)
        write_outputs(study)
    return study.whole()

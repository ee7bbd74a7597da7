"""Tables as text, CSV, Markdown and LaTeX. In each of them, a user's label stays text."""

import math
import re
import textwrap
from typing import Any

import pandas as pd

from ..core import checks

SUFFIXES = {"text": "txt", "csv": "csv", "markdown": "md", "latex": "tex"}
_MEASURED = ("mean", "median", "worst", "total", "final", "exponent", "seconds")
_NOTE_WIDTH = 100
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the \\ that ends a row, these two would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
}
# pdflatex stops at a Greek letter, and labels such as ε-greedy are common.
_GREEK = (
    "α alpha, β beta, γ gamma, δ delta, ε varepsilon, ζ zeta, η eta, θ theta, ι iota, κ kappa, "
    "λ lambda, μ mu, ν nu, ξ xi, π pi, ρ rho, σ sigma, τ tau, υ upsilon, φ phi, χ chi, ψ psi, "
    "ω omega, Γ Gamma, Δ Delta, Θ Theta, Λ Lambda, Ξ Xi, Π Pi, Σ Sigma, Φ Phi, Ψ Psi, Ω Omega"
)
_LATEX |= {pair[0]: f"$\\{pair[2:]}$" for pair in _GREEK.split(", ")}


def render(frame: pd.DataFrame, style: str | None, notes: list[str]) -> Any:
    """The frame itself if there is no style, and otherwise a string."""
    if style is None:
        return frame
    style = checks.choice("style", style, SUFFIXES)
    if style == "csv":
        return frame.map(_spreadsheet_text).to_csv(index=False, lineterminator="\n")
    is_text = [not pd.api.types.is_numeric_dtype(frame[name]) for name in _shown(frame)]
    return layout(cells(frame), is_text, style, notes)


def layout(rows: list[list[str]], is_text: list[bool], style: str, notes: list[str]) -> str:
    """A header and rows, with text to the left and numbers to the right, and notes beneath."""
    styles = {"text": _text, "markdown": _markdown, "latex": _latex}
    notes = [" ".join(note.split()) for note in notes]
    return styles[checks.choice("style", style, styles)](rows, is_text, notes)


def cells(frame: pd.DataFrame) -> list[list[str]]:
    """The header and the rows as people read them, with intervals beside their values."""
    names, columns = _shown(frame), list(frame)
    estimated = columns[columns.index("low") - 1] if "low" in columns else None
    rows = [[name.replace("worst_seed", "at seed") for name in names]]
    for row in frame.to_dict("records"):
        shown = {name: _cell(name, row[name]) for name in names}
        if estimated and not math.isnan(row["low"]):
            shown[estimated] += f" [{number(row['low'])}, {number(row['high'])}]"
        if row.get("knows"):
            shown["agent"] += " *"
        rows.append(list(shown.values()))
    return rows


def number(value: float) -> str:
    """A measured number, to about three figures."""
    if math.isnan(value):
        return "-"
    if math.isinf(value):
        return "never"
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e7 else f"{value + 0.0:.3g}"


def _shown(frame: pd.DataFrame) -> list[str]:
    quiet = [name for name in ("failed", "failure") if name in frame and not any(frame[name])]
    return [name for name in frame if name not in ("low", "high", "knows", *quiet)]


def _cell(name: str, value: Any) -> str:
    if not isinstance(value, float):
        return " ".join(str(value).split())
    return number(value) if name in _MEASURED or not math.isfinite(value) else f"{value:.12g}"


def _spreadsheet_text(value: Any) -> Any:
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _aligned(rows: list[list[str]], is_text: list[bool]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust if left else str.rjust for left in is_text]
    return [
        [pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)]
        for row in rows
    ]


def _text(rows: list[list[str]], is_text: list[bool], notes: list[str]) -> str:
    lines = ["  ".join(row).rstrip() for row in _aligned(rows, is_text)]
    wrapped = [textwrap.fill(note, _NOTE_WIDTH, break_on_hyphens=False) for note in notes]
    return "\n".join([*lines, "", *wrapped]).rstrip() + "\n"


def _markdown(rows: list[list[str]], is_text: list[bool], notes: list[str]) -> str:
    def escape(text: str) -> str:
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return re.sub(r"[\\`*_|~$#]|\](?=[(\[:])", lambda found: f"\\{found[0]}", text)

    escaped = [[escape(cell) for cell in row] for row in rows]
    escaped.insert(1, [":--" if left else "--:" for left in is_text])
    table = "\n".join(f"| {' | '.join(row)} |" for row in _aligned(escaped, is_text))
    return "\n\n".join([table, *map(escape, notes)]) + "\n"


def _latex(rows: list[list[str]], is_text: list[bool], notes: list[str]) -> str:
    escapes = str.maketrans(_LATEX)
    escaped = _aligned([[cell.translate(escapes) for cell in row] for row in rows], is_text)
    header, *body = (" & ".join(row) + r" \\" for row in escaped)
    columns = "".join("l" if left else "r" for left in is_text)
    lines = [r"% Needs \usepackage{booktabs}.", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    lines += [header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    lines += [rf"\par{{\footnotesize {note.translate(escapes)}\par}}" for note in notes]
    return "\n".join(lines) + "\n"

"""Settings as they are typed: `size=20` for the environment, `rlsvi.scale=0.1` for an agent."""

import ast
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from ..core import checks

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def parse_settings(
    pairs: list[str], labels: list[str]
) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The environment's arguments, and each label's settings, from `NAME=VALUE` pairs."""
    env: dict[str, Any] = {}
    agents: dict[str, dict[str, Any]] = {label: {} for label in labels}
    for pair in pairs:
        label, name, text = split_pair(pair, labels)
        (env if label is None else agents[label])[name] = parse_value(text)
    return env, agents


def split_pair(pair: str, labels: Collection[str]) -> tuple[str | None, str, str]:
    """The label, if any, the setting and the text of its value. A label may hold `=` or `.`."""
    start = max((len(each) for each in labels if _starts_with(pair, each)), default=0)
    rest, equals, text = pair[start:].partition("=")
    if not equals or not rest.strip(". "):
        raise ValueError(f"Write a setting as NAME=VALUE or LABEL.NAME=VALUE, not {pair!r}")
    return *split_setting(pair[:start] + rest, labels), text


def split_setting(name: str, labels: Collection[str]) -> tuple[str | None, str]:
    """The label, or None for the environment, and the setting's own name."""
    label, dot, setting = name.strip().rpartition(".")
    setting = setting.replace("-", "_")
    if not dot:
        return None, setting
    return label if label in labels else checks.choice("agent label", label, labels), setting


def parse_value(text: str) -> Any:
    """A number, true, false, none, a list or mapping, the array in a `.npy` file, or text."""
    text = text.strip()
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    if not text.startswith(("[", "(", "{", "'", '"')):
        return _WORDS.get(text.lower(), text) if not text.endswith(".npy") else load_array(text)
    try:
        return ast.literal_eval(_BareWords().visit(ast.parse(text, mode="eval")))
    except (SyntaxError, ValueError):
        raise ValueError(
            f"Cannot read {text!r}: write a list as [1, 2], a mapping as {{a: 1}}."
        ) from None


def parse_values(text: str) -> list[Any]:
    """The values of a sweep or a grid: `1,2,4`, `[1, 2, 4]` or `[64],[64,64]`."""
    if not any(bracket in text for bracket in "[({"):
        return [parse_value(each) for each in text.split(",") if each.strip()]
    values = parse_value(f"[{text}]")
    return list(values[0]) if len(values) == 1 and isinstance(values[0], list) else values


def load_array(path: str | Path) -> Any:
    """The array in a `.npy` file."""
    return np.load(Path(path).expanduser(), allow_pickle=False)


def _starts_with(pair: str, label: str) -> bool:
    return pair.lower().startswith(f"{label.lower()}.")


class _BareWords(ast.NodeTransformer):
    """Lets words stand without the quotes that a shell strips."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(_WORDS.get(node.id.lower(), node.id))

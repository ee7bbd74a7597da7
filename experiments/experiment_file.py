"""A TOML file that describes a comparison."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..core import checks
from .settings import load_array

ASSETS = Path(__file__).parent.parent / "assets"
_PASSED_ON = ("env", "episodes", "seeds", "tune", "tune_seeds", "tune_episodes")
_KEYS = (*_PASSED_ON, "agents", "settings", "sweep", "figure", "out")
_AGENT_KEYS = ("agent", "settings", "seeds", "sweep", "grid")


def read_experiment(name: str | Path) -> dict[str, Any]:
    """The arguments of `compare`, from a file's path or the name of one that ships."""
    path = _find(name)
    content = _table(str(path), read_toml(path), _KEYS)
    for required in ("env", "agents"):
        if required not in content:
            raise ValueError(f"{path} does not say {required} = ...")
    here, agents = path.parent, _agents(content["agents"])
    sweep = _flat(_table("sweep", content.get("sweep", {})))
    for label, agent in agents.items():
        own = _table(f"agents.{label}.sweep", agent.get("sweep", {}))
        sweep |= {f"{label}.{setting}": values for setting, values in own.items()}
    return {key: content[key] for key in _PASSED_ON if key in content} | {
        "agents": {
            label: _beside(here, each.get("agent", label)) for label, each in agents.items()
        },
        "env_kwargs": _settings(here, "settings", content.get("settings", {})),
        "agent_kwargs": {
            label: _settings(here, f"agents.{label}.settings", each.get("settings", {}))
            for label, each in agents.items()
        },
        "agent_seeds": {label: each["seeds"] for label, each in agents.items() if "seeds" in each},
        "grids": {
            label: _table(f"agents.{label}.grid", each["grid"])
            for label, each in agents.items()
            if "grid" in each
        },
        "sweep": sweep,
        "figure": _table("figure", content.get("figure", {})),
        "out": here / Path(content["out"]).expanduser()
        if "out" in content
        else Path("runs", path.stem),
    }


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file's content."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"{path} is not TOML in UTF-8: {error}") from None


def _find(name: str | Path) -> Path:
    if (path := Path(name).expanduser()).is_file():
        return path
    shipped = {each.stem: each for each in sorted(ASSETS.glob("experiments/*.toml"))}
    if found := shipped.get(str(name).lower().removesuffix(".toml")):
        return found
    raise FileNotFoundError(
        f"{name} is neither a file nor an experiment that ships. {checks.suggestion(name, shipped)}"
    )


def _table(name: str, value: Any, keys: Collection[str] = ()) -> dict[str, Any]:
    """A table. With `keys`, it may hold no others, in whatever letter case they are written."""
    if not isinstance(value, dict):
        raise ValueError(f"{name} must be a table of name = value, not {value!r}")
    if not keys:
        return value
    return {
        checks.choice(f"key in {name}:", key.replace("-", "_"), keys): each
        for key, each in value.items()
    }


def _agents(given: Any) -> dict[str, dict[str, Any]]:
    """Each label's table, from a list of names, or a table of names or of tables."""
    if isinstance(given, list | str):
        names = [given] if isinstance(given, str) else given
        if not all(isinstance(each, str) for each in names):
            raise ValueError("agents must list names, or have a table [agents.LABEL] for each.")
        pairs = [(each.rpartition("=")[0], each.rpartition("=")[2]) for each in names]
        given = {label or agent.rpartition(":")[2]: agent for label, agent in pairs}
        if len(given) < len(names):
            raise ValueError('Two agents have the same label. Name them, as in "mine=rlsvi".')
    return {
        label: {"agent": each}
        if isinstance(each, str)
        else _table(f"agents.{label}", each, _AGENT_KEYS)
        for label, each in _table("agents", given).items()
    }


def _flat(sweep: dict[str, Any]) -> dict[str, Any]:
    """TOML reads `rlsvi.scale = [...]` as a table within the table."""
    flat = {}
    for name, value in sweep.items():
        inner = value.items() if isinstance(value, dict) else [(None, value)]
        flat |= {name if key is None else f"{name}.{key}": values for key, values in inner}
    return flat


def _beside(folder: Path, agent: Any) -> Any:
    """An agent's file is found from the experiment's folder."""
    place, _, name = str(agent).rpartition(":")
    return f"{folder / Path(place).expanduser()}:{name}" if place.endswith(".py") else agent


def _settings(folder: Path, name: str, given: Any) -> dict[str, Any]:
    return {
        key: load_array(folder / value) if str(value).endswith(".npy") else value
        for key, value in _table(name, given).items()
    }

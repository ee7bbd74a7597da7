"""Runs of a loop that the user owns, joined to a study after checking that they are comparable."""

from dataclasses import replace
from typing import Any

import gymnasium as gym

from ..core import checks
from ..core.code_cache import short_hash
from ..envs.ledger import Ledger
from ..envs.record import RecordRegret
from . import env_ids, run_file
from .fingerprint import as_json
from .manifest import Arm, Manifest, with_point
from .outputs import write_outputs
from .plan import check_label
from .seeds import FIRST_TUNING_SEED
from .single_run import env_for_seed, kwargs_for_seed
from .study import Study

_OWN_LOOP = "a loop of the user's own"


def make_env(manifest: Manifest, seed: int, kwargs: dict[str, Any]) -> gym.Env[Any, Any]:
    """The study's environment for this seed. `kwargs` adds a sweep's point, or large arrays."""
    seed = checks.integer("seed", seed, 0, FIRST_TUNING_SEED - 1)
    # Only an id that is already registered, since "module:id" in a manifest would import code.
    return RecordRegret(env_for_seed(gym.spec(manifest.env), seed, manifest.env_kwargs | kwargs))


def add(study: Study, label: str, env: Any, seed: int) -> None:
    """Store the first episodes that `env` recorded as the label's run with this seed."""
    check_label(label)
    seed = checks.integer("seed", seed, 0, FIRST_TUNING_SEED - 1)
    manifest, store, ledger = study.manifest, study.store, _ledger(env)
    if (played := len(ledger.episode_regrets)) < manifest.episodes:
        raise ValueError(
            f"This run has {played:,} episodes; the study's have {manifest.episodes:,}."
        )
    peer = _peer(manifest, env.unwrapped.spec, seed)
    lists = {
        "regret": ledger.episode_regrets,
        "realized_regret": ledger.episode_realized_regrets,
        "returns": ledger.episode_returns,
    }
    arrays = {
        key: checks.finite_array(key, each[: manifest.episodes]) for key, each in lists.items()
    }
    point = {name: value for name, value in peer.point.items() if name in peer.env_kwargs}
    name = with_point(label, point)
    key = short_hash(name, manifest.env, peer.env_kwargs, manifest.episodes)
    arm = Arm(label, _OWN_LOOP, point, peer.env_kwargs, {}, [seed], key, key)
    with store.locked():
        stored = Manifest.read(store) or manifest
        if any(each.name == name and each.key != key for each in stored.arms):
            raise FileExistsError(f"{name} is another agent of this study: choose another label.")
        joined = replace(manifest, arms=[arm]).joined(store)
        if store.has(key, seed):
            raise FileExistsError(f"The study already has seed {seed} of {name}.")
        joined.write(store)
        store.put(key, seed, run_file.encode(arrays))
        whole = next(each for each in joined.arms if each.name == name)
        manifest.arms = list((study.arms | {name: whole}).values())
        write_outputs(study)


def _ledger(env: Any) -> Ledger:
    while not isinstance(env, Ledger):
        if not isinstance(env, gym.Wrapper | gym.vector.VectorWrapper):
            raise TypeError("add needs the environment that you wrapped in RecordRegret.")
        env = env.env
    return env


def _peer(manifest: Manifest, spec: Any, seed: int) -> Arm:
    """An arm that faced the same problem at this seed."""
    if spec is None or spec.id != manifest.env:
        raise ValueError(f"This run was on {spec and spec.id}; the study is on {manifest.env}.")
    defaults = env_ids.model_settings(spec)
    given = {name: spec.kwargs.get(name, default) for name, default in defaults.items()}
    mismatches = []
    for arm in manifest.arms:
        expected = defaults | kwargs_for_seed(spec, seed, arm.env_kwargs)
        pairs = {name: (as_json(given[name]), as_json(expected[name])) for name in given}
        mismatches.append({name: pair for name, pair in pairs.items() if pair[0] != pair[1]})
        if not mismatches[-1]:
            return arm
    name, (found, wanted) = next(iter(min(mismatches, key=len).items()))
    raise ValueError(
        f"This run had {name}={found}, where the study's seed {seed} has {name}={wanted}. "
        f"study.make_env({seed}) makes the same problem."
    )

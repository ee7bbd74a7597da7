"""A run in a form that can be named, sent to any worker, and answered with data alone."""

import threading
import traceback
from dataclasses import dataclass
from typing import Any, NamedTuple

from gymnasium.envs.registration import EnvSpec

from ..core.code_cache import SOURCE_DIGEST, short_hash
from . import run_file
from .fingerprint import Fingerprint, installed_code
from .makers import AgentSource
from .parcel import Parcel
from .run_file import Failure
from .single_run import run
from .user_code import Bundle

# A run seeds its process's global generators, so a worker's threads must take turns.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """Everything about a run but its seed.

    Attributes:
        key: A hash of all that the numbers depend on, code included.
        parcel: The arguments of `run`.
        bundle: The user's modules that they need.
        source_digest: The code of regretgym that the key stands for.
    """

    key: str
    parcel: Parcel
    bundle: Bundle
    source_digest: str = SOURCE_DIGEST


class Job(NamedTuple):
    """One run."""

    recipe: Recipe
    seed: int


def recipe(
    agent: AgentSource,
    spec: EnvSpec,
    episodes: int,
    env_kwargs: dict[str, Any],
    agent_kwargs: dict[str, Any],
) -> Recipe:
    """Freeze a run's arguments, and the text of the user's code as it is now."""
    env_parts = (spec.id, spec.entry_point, spec.max_episode_steps, spec.kwargs, env_kwargs)
    seen = Fingerprint((agent.load(), agent_kwargs, env_parts, episodes))
    paths = (spec.entry_point, spec.kwargs.get("model"))
    modules = seen.modules | {path.partition(":")[0] for path in paths if isinstance(path, str)}
    bundle = agent.bundle.extended(modules)
    arguments = {
        "agent": AgentSource(agent.name, agent.target, bundle),
        "env": spec,
        "episodes": episodes,
        "env_kwargs": env_kwargs,
        "agent_kwargs": agent_kwargs,
    }
    key = short_hash(seen.digest, bundle.digest, installed_code(modules), SOURCE_DIGEST)
    return Recipe(key, Parcel(arguments), bundle)


def execute(job: Job) -> bytes | Failure:
    """The run's file, or why there is none."""
    try:
        if job.recipe.source_digest != SOURCE_DIGEST:
            raise RuntimeError("This worker has another version of regretgym than the command.")
        with _ONE_AT_A_TIME, job.recipe.bundle.importable():
            result = run(**job.recipe.parcel.open(), seed=job.seed)
        return run_file.encode(vars(result))
    except (Exception, SystemExit) as error:
        return Failure(f"{type(error).__name__}: {error}", traceback.format_exc(), raised=True)

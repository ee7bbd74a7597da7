"""Gymnasium environments that know their optimal values, so that any agent's regret is measured.

Importing the package registers the ids. Everything else loads when it is first used.
"""

from typing import TYPE_CHECKING

from .registry import lazy_attributes, register, register_built_in

if TYPE_CHECKING:
    from .core.describe import problem
    from .envs.lookup import oracle
    from .envs.record import RecordRegret
    from .envs.sb3_vector import SB3VecEnv as SB3VecEnv
    from .experiments.checking import check_agent
    from .experiments.comparison import compare
    from .experiments.single_run import run
    from .experiments.study import load

__all__ = ["RecordRegret", "check_agent", "compare", "load", "oracle", "problem", "register", "run"]

__getattr__ = lazy_attributes(
    __name__,
    {
        "problem": ".core.describe",
        "oracle": ".envs.lookup",
        "RecordRegret": ".envs.record",
        "SB3VecEnv": ".envs.sb3_vector",
        "run": ".experiments.single_run",
        "compare": ".experiments.comparison",
        "load": ".experiments.study",
        "check_agent": ".experiments.checking",
    },
)

register_built_in()

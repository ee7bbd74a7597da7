"""The agents. Each class loads when it is first used."""

from typing import TYPE_CHECKING

from ..registry import AGENTS, lazy_attributes

if TYPE_CHECKING:
    from .api import API as API
    from .base import Agent as Agent
    from .boot_dqn import BootDQN as BootDQN
    from .counted.net_ucbvi import NetUCBVI as NetUCBVI
    from .counted.psrl import PSRL as PSRL
    from .counted.ucbvi import UCBVI as UCBVI
    from .hoo import HOO as HOO
    from .least_squares.lsvi import LSVI as LSVI
    from .least_squares.lsvi_phe import LSVIPHE as LSVIPHE
    from .least_squares.opt_rlsvi import OptRLSVI as OptRLSVI
    from .least_squares.optlsvi import OptLSVI as OptLSVI
    from .least_squares.rlsvi import RLSVI as RLSVI
    from .lqr.lqr_ce import LQRCE as LQRCE
    from .lqr.lqr_ofu import LQROFU as LQROFU
    from .lqr.lqr_ts import LQRTS as LQRTS
    from .matrix_rl import MatrixRL as MatrixRL
    from .optimal import Optimal as Optimal
    from .q_learning.adopt_ql import AdOptQL as AdOptQL
    from .q_learning.net_ql import NetQL as NetQL
    from .q_learning.opt_ql import OptQL as OptQL
    from .uniform import Random as Random

_PATHS = [row.path.split(":") for row in AGENTS.values() if row.path.startswith(__name__)]

__getattr__ = lazy_attributes(
    __name__, {"Agent": ".base"} | {name: module for module, name in _PATHS}
)

"""Our five rules as one type, so that the linear learner is compiled once for all of them."""

from typing import NamedTuple

from ...core.compiled import compiled
from .lsvi_phe import BestOfDraws
from .opt_rlsvi import DrawOrDefault
from .optlsvi import UpperConfidence
from .rlsvi import OneDraw
from .rule import Greedy, Rule

_TYPES = (Greedy, UpperConfidence, OneDraw, DrawOrDefault, BestOfDraws)


@compiled
class AnyRule(NamedTuple):
    """The rule of type `_TYPES[kind]`."""

    kind: int
    draws: int
    cutoff: float

    def samples(self) -> int:
        return self.draws

    def q(self, fit: float, width: float, scale: float, ceiling: float) -> float:
        if self.kind == 0:
            return Greedy().q(fit, width, scale, ceiling)
        if self.kind == 1:
            return UpperConfidence().q(fit, width, scale, ceiling)
        if self.kind == 2:
            return OneDraw().q(fit, width, scale, ceiling)
        if self.kind == 3:
            return DrawOrDefault(self.cutoff).q(fit, width, scale, ceiling)
        return BestOfDraws(self.draws).q(fit, width, scale, ceiling)

    def v(self, best_q: float, ceiling: float) -> float:
        if self.kind == 0:
            return Greedy().v(best_q, ceiling)
        if self.kind == 1:
            return UpperConfidence().v(best_q, ceiling)
        if self.kind == 2:
            return OneDraw().v(best_q, ceiling)
        if self.kind == 3:
            return DrawOrDefault(self.cutoff).v(best_q, ceiling)
        return BestOfDraws(self.draws).v(best_q, ceiling)


def as_any_rule(rule: Rule) -> Rule:
    """One of our rules as an `AnyRule`. A rule of your own stays as it is."""
    if type(rule) not in _TYPES:
        return rule
    return AnyRule(_TYPES.index(type(rule)), rule.samples(), getattr(rule, "cutoff", 1.0))

"""RiverSwim."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...core import checks
from .table import BYTES_PER_OUTCOME, Outcomes, TableModel, one_list_each

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

LEFT, RIGHT = 0, 1


class Current(NamedTuple):
    """The chances that "right" goes back, stays or goes on, and the rewards at the two ends."""

    left_end: tuple[float, float, float]
    middle: tuple[float, float, float]
    right_end: tuple[float, float, float]
    small_reward: float
    large_reward: float
    paid_on_staying: bool


VARIANTS = {
    "tabularl": Current((0, 0.4, 0.6), (0.05, 0.6, 0.35), (0.4, 0.6, 0), 0.005, 1, False),
    "osband": Current((0, 0.4, 0.6), (0.05, 0.6, 0.35), (0.4, 0.6, 0), 0.005, 1, True),
    "strehl": Current((0, 0.7, 0.3), (0.1, 0.6, 0.3), (0.7, 0.3, 0), 5, 10_000, True),
    "ayoub": Current((0, 0.3, 0.7), (0.1, 0.6, 0.3), (0.1, 0.9, 0), 0.005, 1, False),
}


class RiverSwim(TableModel):
    """A chain of states with a current that pushes the swimmer away from the large reward.

    **Actions.** 0 swims left and always succeeds. 1 swims right, and may stay or drift back.

    **Rewards.** A small one for "left" at the left end, a large one for "right" at the right end.

    **Start and end.** The swimmer starts at the left end, and swims for `horizon` steps.

    | `variant` | "right": left end (stay, go) | middle (back, stay, go) | right end (back, stay) \
| rewards |
    | --- | --- | --- | --- | --- |
    | `tabularl` | .4, .6 | .05, .6, .35 | .4, .6 | 0.005; 1 |
    | `osband` | .4, .6 | .05, .6, .35 | .4, .6 | 0.005; 1, only on staying |
    | `strehl` | .7, .3 | .1, .6, .3 | .7, .3 | 5; 10,000, only on staying |
    | `ayoub` | .3, .7 | .1, .6, .3 | .1, .9 | 0.005; 1 |

    Args:
        n_states: The length of the river, at least 2.
        horizon: Steps in an episode.
        variant: Which of the literature's RiverSwims this is.
    """

    def __init__(self, n_states: int = 6, horizon: int = 20, variant: str = "tabularl") -> None:
        n_states = checks.integer("n_states", n_states, 2)
        checks.memory(f"n_states={n_states:,}", 6 * n_states * BYTES_PER_OUTCOME)
        self.variant = checks.choice("variant", variant, VARIANTS)
        self.current = current = VARIANTS[self.variant]

        # Axes: state, action, and the move back, nowhere or on.
        probability, reward = np.zeros((2, n_states, 2, 3))
        probability[:, LEFT, 0] = 1
        probability[:, RIGHT] = current.middle
        probability[0, RIGHT], probability[-1, RIGHT] = current.left_end, current.right_end
        reward[0, LEFT] = current.small_reward
        reward[-1, RIGHT, 1 if current.paid_on_staying else slice(None)] = current.large_reward
        reached = np.clip(np.arange(n_states)[:, None, None] + [-1, 0, 1], 0, n_states - 1)

        lists = one_list_each(1, n_states, 2)
        outcomes = Outcomes(lists[0, :, :, None], probability, reached, reward)
        super().__init__(lists, outcomes, checks.horizon(horizon), np.eye(1, n_states)[0])

    def painter(self) -> "Painter":
        from .river_picture import RiverPainter

        return RiverPainter(self)

    def keys(self) -> dict[str, Any]:
        return {"left": LEFT, "right": RIGHT}

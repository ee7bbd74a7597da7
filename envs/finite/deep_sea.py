"""DeepSea, as bsuite defines it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.spaces import Discrete

from ...core import checks, encodings
from .table import Outcomes, TableModel, one_list_each

if TYPE_CHECKING:
    from ..rendering.canvas import Painter

LEFT, RIGHT = 0, 1
TOTAL_MOVE_COST = 0.01


class DeepSea(TableModel):
    """An N×N grid in which only N moves to the right in a row find the treasure.

    The step is the row and the state is the column.

    **Actions.** 0 and 1. Each cell has its own map from them to left and right.

    **Rewards.** "Right" costs 0.01/N, and "right" in the last column pays 1.

    **Start and end.** The diver starts at the top left and sinks one row a step, for N steps.

    Args:
        size: N, which is also the horizon.
        stochastic: Whether "right" fails with probability 1/N, and the two bottom corners add
            standard normal noise to the reward.
        instance: Picks the action map, exactly as bsuite's `mapping_seed` does.
        observation: `"index"` for (row, column), or `"grid"` for bsuite's one-hot N×N picture.
    """

    def __init__(
        self,
        size: int = 10,
        stochastic: bool = False,
        instance: int = 0,
        observation: str = "index",
    ) -> None:
        self.size = size = checks.integer("size", size)
        checks.memory(f"size={size:,}", 64 * size**2)
        self.stochastic = checks.flag("stochastic", stochastic)
        shows_grid = checks.choice("observation", observation, ("index", "grid")) == "grid"
        shuffler = np.random.RandomState(checks.instance(instance))
        self.right_action = shuffler.binomial(1, 0.5, (size, size))

        # Axes: upper rows or the bottom one, column, direction, and success or failure.
        lists = one_list_each(2, size, 2)
        probability, reward, noise = np.zeros((3, 2, size, 2, 2))
        reached = np.zeros((size, 2, 2), np.int64)
        columns, slip = np.arange(size), self.stochastic / size
        probability[:, :, LEFT], probability[:, :, RIGHT] = (1, 0), (1 - slip, slip)
        reached[:, LEFT, 0] = np.maximum(columns - 1, 0)
        reached[:, RIGHT, 0], reached[:, RIGHT, 1] = np.minimum(columns + 1, size - 1), columns
        reward[:, -1, RIGHT] = 1
        reward[:, :, RIGHT] -= TOTAL_MOVE_COST / size
        noise[1, [0, -1]] = self.stochastic

        is_bottom = (columns == size - 1).astype(np.intp)
        direction = (self.right_action[:, :, None] == [0, 1]).astype(np.intp)
        states = Discrete(size)
        super().__init__(
            lists[is_bottom[:, None, None], columns[:, None], direction],
            Outcomes(lists[..., None], probability, reached, reward, noise),
            horizon=size,
            initial=np.eye(1, size)[0],
            encoding=(encodings.Grid if shows_grid else encodings.with_step)(states, size),
            # Cells right of the diagonal would pay more, but no episode reaches them.
            return_range=(-TOTAL_MOVE_COST, 1.0),
            reward_noise=is_bottom.astype(np.float64) if self.stochastic else None,
        )

    def painter(self) -> "Painter":
        from .sea_picture import SeaPainter

        return SeaPainter(self)

    def keys(self) -> dict[str, Any]:
        return {"left": 0, "right": 1}

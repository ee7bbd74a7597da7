"""What the Q-learning agents on a box of states share: a Lipschitz constant, and a picture."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core import checks
from ...core.arrays import Floats, Ints
from .agent import QLearningAgent

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Cells(NamedTuple):
    """One step's cells, a row each. Corners hold the state, then the action.

    A Discrete action a spans [a - 1/2, a + 1/2]. A cell that was never played has an infinite Q.
    """

    low: Floats
    high: Floats
    q: Floats
    visits: Ints


class BoxQLearningAgent(QLearningAgent):
    """Optimistic Q-learning on cells of a bounded box.

    Args:
        lipschitz: A Lipschitz constant of Q*, in place of the problem's.
    """

    lipschitz: float | None = None

    def build(self, stream: Ints) -> Any:
        if self.lipschitz is not None:
            self.lipschitz = checks.number("lipschitz", self.lipschitz, 0, 1e100)
        return super().build(stream)

    @abstractmethod
    def _cells(self, step: int) -> Cells: ...

    def cells(self, step: int = 0) -> Cells:
        """The partition of one step: `low` and `high` corners, `q` and `visits`."""
        return self._cells(checks.integer("step", step, 0, self.problem.horizon - 1))

    def variation(self) -> Floats:
        """For each step, the most that Q* can vary over the whole space: d_max · L, or 0."""
        constants = self.problem.lipschitz if self.lipschitz is None else self.lipschitz
        if constants is None and self.theory:
            raise ValueError(
                "theory=True needs a Lipschitz constant of Q*, and this problem states none: "
                "pass lipschitz=..."
            )
        constants = np.full(self.problem.horizon, 0.0 if constants is None else constants)
        return self.problem.diameter * constants

    def plot(self, best: Any = None, step: int | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw one step's partition, over the true Q* if `best` is given, else coloured by Q.

        With more than two coordinates, it shows the slice through the most visited cell: along the
        first of the state and of the action, or the state's first two if actions are Discrete.

        Args:
            best: The environment's oracle. Only the picture uses it.
            step: By default the middle step, since the first may see only one state.
            ax: The matplotlib axes to draw in. By default, those of a new figure.
        """
        from .picture import plot_partition

        return plot_partition(self, best, step, ax)

    def picture(self, best: Any = None) -> NDArray[np.uint8]:
        """`plot` as an image of shape (400, width, 3), for showing beside the environment."""
        from .picture import partition_image

        return partition_image(self, best)

"""The learner for features that are a Python function."""

from collections.abc import Callable
from functools import cached_property
from typing import Self

from ...core.arrays import Point
from ...core.binding import Rebindable, bind
from .features import FunctionFeatures
from .linear import Regression, greedy, larger


class FunctionLSVI(Rebindable):
    """Calls the function in Python, and leaves everything else to the compiled regression."""

    def __init__(self, features: FunctionFeatures, regression: Regression) -> None:
        self.features, self.regression, self.stream = features, regression, regression.stream

    def plan(self) -> None:
        self._plan()

    def act(self, step: int, state: Point, action: Point) -> None:
        self._fill_rows(step, state)
        action[0] = self._act(step)

    def observe(
        self, step: int, state: Point, action: Point, reward: float, next_state: Point, ended: bool
    ) -> bool:
        regression = self.regression
        self.features.fill(step, state, action.item(0), regression.phi)
        if not ended:
            self._fill_rows(min(step + 1, len(regression.fit.weights) - 1), next_state)
        index = next_state.item(0) if self.features.is_finite else 0
        return self._observe(step, reward, index, ended)

    def grown(self) -> Self:
        """This learner with more room."""
        return self.restore(larger(self.regression))

    def exploiter(self) -> Self:
        """A copy that does not explore."""
        return self.restore(greedy(self.regression))

    def export(self) -> Regression:
        """Everything but the function."""
        return self.regression

    def restore(self, data: Regression) -> Self:
        """The inverse of `export`."""
        return type(self)(self.features, data)

    def _fill_rows(self, step: int, state: Point) -> None:
        for action, row in enumerate(self.regression.rows):
            self.features.fill(step, state, action, row)

    @cached_property
    def _plan(self) -> Callable[[], None]:
        return bind(Regression.plan, self.regression)

    @cached_property
    def _act(self) -> Callable[[int], int]:
        return bind(Regression.act, self.regression, later=[0])

    @cached_property
    def _observe(self) -> Callable[[int, float, int, bool], bool]:
        return bind(Regression.observe, self.regression, later=[0, 0.0, 0, False])

"""What the single and the vector environment share: a model, its episodes, and their picture."""

from dataclasses import replace
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from ..core import checks, encodings, points
from ..core.arrays import Point, copy
from ..core.binding import Rebindable
from ..core.compiled import compiled
from ..core.episodes import Episodes, new_episodes
from ..core.traits import Trait
from .model import Model

if TYPE_CHECKING:
    from .rendering.screen import Screen

RENDER_MODES = ["human", "rgb_array"]


@compiled
class RowFormat(NamedTuple):
    """Writes the rows of `core.encodings`."""

    horizon: int  # 0 on finite states, whose rows hold the step itself

    def write(self, episodes: Episodes, row: int, out: Point) -> None:
        step = max(episodes.steps[row], 0)
        state = episodes.states[row, step]
        if self.horizon:
            copy(state, out)
            out[len(state)] = step / self.horizon
        else:
            out[0], out[1] = step, state[0]


class ModelHost(Rebindable):
    """Builds a model from an environment's arguments, and holds its episodes."""

    metadata: dict[str, Any]

    def _host(
        self,
        model: type[Model] | str,
        count: int,
        arguments: dict[str, Any],
        render_mode: str | None,
    ) -> None:
        model_class = resolve_name(model) if isinstance(model, str) else model
        checks.keywords(model_class.__name__, arguments, model_class, _shared_arguments)
        observe_step, self.show_values, arguments = _shared_arguments(**arguments)
        self.render_mode = render_mode and checks.choice("render_mode", render_mode, RENDER_MODES)
        self.model: Model = model_class(**arguments)
        self.metadata = {**self.metadata, "render_fps": self.model.render_fps}

        problem = self.model.problem
        states = problem.state_space
        self.problem = replace(
            problem,
            encoding=problem.encoding if observe_step else encodings.bare(states),
            privileges=problem.privileges | Trait.ORACLE,
        )
        self.episodes = new_episodes(problem, count)
        width = points.width(states)
        self._format = RowFormat(0 if isinstance(states, Discrete) else problem.horizon)
        self._rows = np.zeros((count, width + 1), self.episodes.states.dtype)
        self._n_actions = int(getattr(problem.action_space, "n", 0))
        self._keyed_by: np.random.Generator | None = None

    @cached_property
    def _screen(self) -> "Screen":
        from .rendering.screen import Screen

        return Screen(self.model)

    def _picture(self, row: int) -> Any:
        return self._screen.draw(self.episodes, row, self.show_values, self.render_mode == "human")

    def _close_screen(self) -> None:
        if screen := vars(self).pop("_screen", None):
            screen.close()


def _shared_arguments(
    observe_step: bool = True, show_values: bool = False, **others: Any
) -> tuple[bool, bool, dict[str, Any]]:
    return (
        checks.flag("observe_step", observe_step),
        checks.flag("show_values", show_values),
        others,
    )

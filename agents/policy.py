"""What `Agent.predict` plays: the policy that has been learned so far, without exploration."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..core import checks
from ..core.binding import bind_if_compiled
from ..core.compiled import kernel
from ..core.protocols import Learner
from .stepper import actor, new_tally

if TYPE_CHECKING:
    from .base import Agent


class Policy:
    """An agent's exploiter, planned once."""

    def __init__(self, agent: "Agent") -> None:
        self._problem = problem = agent.problem
        learner = agent.exploiter()
        bind_if_compiled(_plan, learner)()
        self._tally = new_tally(problem, agent.bounds)
        self._act = actor(problem, learner, self._tally, plans=False)
        self._tie_breaker = getattr(learner, "stream", None) if agent.repeats_predictions else None

    def predict(self, observation: Any, state: Any, episode_start: Any) -> tuple[Any, Any]:
        """The actions, and the next steps where observations do not show them."""
        problem = self._problem
        shape = problem.observation_space.shape
        is_batch = shape is not None and np.ndim(observation) > len(shape)
        batch = list(observation) if is_batch else [observation]
        steps = np.zeros(len(batch), np.int64) if state is None else np.ravel(state)
        if episode_start is not None:
            steps = np.where(np.ravel(episode_start), 0, steps)
        steps = checks.indices("state", steps, problem.horizon)
        actions = [self._action(*pair) for pair in zip(batch, steps, strict=True)]
        counted = None if problem.encoding.has_step else (steps + 1) % problem.horizon
        return (np.array(actions) if is_batch else actions[0]), counted

    def _action(self, observation: Any, step: int) -> Any:
        self._tally.step[0] = step
        if self._tie_breaker is not None:
            self._tie_breaker[0] = 0
        return self._act(observation)


@kernel
def _plan(learner: Learner) -> None:
    learner.plan()

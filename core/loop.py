"""The interaction loop for an agent and an environment that are both compiled."""

from collections.abc import Callable

from .arrays import copy
from .compiled import kernel
from .episodes import BAD_ACTION, GOES_ON, TERMINAL, Episodes, advance, begin
from .protocols import Dynamics, Learner

# What an environment offers as its `compiled_loop`: (learner, most steps, most episodes) ->
# (steps taken, episodes finished, whether the learner wants more memory).
CompiledLoop = Callable[[Learner, int, int], tuple[int, int, bool]]


@kernel
def interact(
    dynamics: Dynamics,
    learner: Learner,
    live: Episodes,
    log: Episodes,
    most_steps: int,
    most_episodes: int,
) -> tuple[int, int, bool, int]:
    """Play on in row 0 of `live`, and copy each finished episode into the next row of `log`.

    Returns the steps taken, the episodes finished, whether the learner wants more memory, and the
    outcome of the last step.
    """
    taken, finished, wants_memory, outcome = 0, 0, False, GOES_ON
    while taken < most_steps and finished < most_episodes and not wants_memory:
        if live.over[0]:
            begin(dynamics, live, 0)
        step = live.steps[0]
        if step == 0:
            learner.plan()
        state, action = live.states[0, step], live.actions[0, step]
        learner.act(step, state, action)
        reward, outcome = advance(dynamics, live, 0)
        if outcome >= BAD_ACTION:
            break
        next_state = live.states[0, step + 1]
        wants_memory = learner.observe(step, state, action, reward, next_state, outcome == TERMINAL)
        taken += 1
        if outcome != GOES_ON:
            _keep(live, log, finished)
            finished += 1
    return taken, finished, wants_memory, outcome


@kernel
def _keep(live: Episodes, log: Episodes, row: int) -> None:
    steps = log.steps[row] = live.steps[0]
    for step in range(steps):
        copy(live.states[0, step], log.states[row, step])
        copy(live.actions[0, step], log.actions[row, step])
        log.rewards[row, step] = live.rewards[0, step]
    copy(live.states[0, steps], log.states[row, steps])

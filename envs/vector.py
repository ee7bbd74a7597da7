"""The native `gymnasium.vector.VectorEnv` of every family."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..core import checks
from ..core.arrays import Bools, Floats, Point, copy
from ..core.binding import bind
from ..core.compiled import kernel, large_kernel
from ..core.episodes import BAD_ACTION, DIVERGED, Episodes, advance, begin, failure
from ..core.protocols import Dynamics
from ..core.random import new_stream
from .base import ModelHost, RowFormat
from .model import Model


class ModelVectorEnv(ModelHost, VectorEnv):
    """Steps many copies of one problem in one compiled call, with next-step autoreset.

    One seed gives every copy a stream of its own, which no other seed shares. With a list of seeds,
    each copy equals a single environment that was reset with its seed.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        model: type[Model] | str,
        num_envs: int = 1,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        self.num_envs = checks.integer("num_envs", num_envs)
        if render_mode is not None:
            checks.choice("render_mode", render_mode, self.metadata["render_modes"])
        self._host(model, self.num_envs, arguments, render_mode)
        self.single_observation_space = self.problem.observation_space
        self.single_action_space = self.problem.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Start new episodes: in every copy, or in those that `options["reset_mask"]` marks."""
        mask = self.reset_mask(options)
        seeds: Any = [] if seed is None or np.isscalar(seed) else seed
        if len(seeds) not in (0, self.num_envs):
            raise ValueError(f"seed must be one number or {self.num_envs}, not {len(seeds)}")
        if np.isscalar(seed):
            super().reset(seed=checks.integer("seed", seed, 0))
        if self._keyed_by is not self.np_random:
            self._keyed_by = self.np_random
            self.episodes.streams[mask] = self.np_random.integers(2**63, size=(mask.sum(), 1))
        for row, own_seed in enumerate(seeds):
            if own_seed is not None and mask[row]:
                self.episodes.streams[row] = new_stream(checks.integer("seed", own_seed, 0))
        self._begin(mask)
        return self.problem.encoding.show(self._rows), {}

    def reset_mask(self, options: dict[str, Any] | None) -> Bools:
        """Which copies a reset with these options restarts."""
        mask = np.array((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise ValueError(f"reset_mask must hold {self.num_envs} booleans, not {mask!r}")
        if self._keyed_by is None and not mask.all():
            raise ResetNeeded("The first reset() must restart every copy.")
        return mask

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Step every copy. One whose episode has ended starts the next, and ignores its action."""
        if self._keyed_by is None:
            raise ResetNeeded("No episode is in progress: call reset() before step().")
        count, episodes, n_actions = self.num_envs, self.episodes, self._n_actions
        given = np.asarray(actions)
        if n_actions and given.dtype.kind != "i":
            given = checks.indices("actions", given, n_actions)
        if given.shape[:1] != (count,) or given.size != count * episodes.actions.shape[2]:
            raise ValueError(
                f"actions must have shape {self.action_space.shape}, not {given.shape}"
            )
        actions = np.ascontiguousarray(given, episodes.actions.dtype).reshape(count, -1)
        rewards = np.empty(count)
        outcome, row = self._advance(actions, rewards)
        if outcome == BAD_ACTION:
            allowed = f"from 0 to {n_actions - 1}" if n_actions else "finite"
            raise ValueError(f"actions[{row}] must be {allowed}, not {given[row]}")
        if outcome == DIVERGED:
            raise failure(outcome, episodes, row)
        observations = self.problem.encoding.show(self._rows)
        return observations, rewards, episodes.over.copy(), np.zeros(count, np.bool_), {}

    def render(self) -> Any:
        """One frame for each copy."""
        return tuple(map(self._picture, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        """Free the picture."""
        self._close_screen()

    @cached_property
    def _begin(self) -> Callable[[Bools], None]:
        arguments = (self.model.dynamics, self.episodes, self._format, self._rows)
        return bind(_reset_all, *arguments, later=[self.episodes.over])

    @cached_property
    def _advance(self) -> Callable[[Point, Floats], tuple[int, int]]:
        fixed = (self.model.dynamics, self.episodes, self._format, self._rows, self._n_actions)
        return bind(_step_all, *fixed, later=[self.episodes.actions[:, 0].copy(), np.zeros(0)])


@kernel
def _reset_all(
    dynamics: Dynamics, episodes: Episodes, row_format: RowFormat, rows: Point, mask: Bools
) -> None:
    for row in range(len(rows)):
        if mask[row]:
            begin(dynamics, episodes, row)
        row_format.write(episodes, row, rows[row])


@kernel
def _step_all(
    dynamics: Dynamics,
    episodes: Episodes,
    row_format: RowFormat,
    rows: Point,
    n_actions: int,
    actions: Point,
    rewards: Floats,
) -> tuple[int, int]:
    # All actions are checked first, so that a bad one leaves every copy as it was.
    if not _are_valid(actions, n_actions):
        return BAD_ACTION, _first_fault(actions, n_actions)
    # Three short loops keep their arrays in registers, as one long loop would not.
    for row in range(len(rewards)):
        if not episodes.over[row]:
            copy(actions[row], episodes.actions[row, max(episodes.steps[row], 0)])
    for row in range(len(rewards)):
        if episodes.over[row]:
            begin(dynamics, episodes, row)
            rewards[row] = 0.0
        else:
            rewards[row], outcome = advance(dynamics, episodes, row)
            if outcome == DIVERGED:
                return outcome, row
    for row in range(len(rewards)):
        row_format.write(episodes, row, rows[row])
    return 0, 0


@kernel
def _are_valid(actions: Point, n_actions: int) -> bool:
    """Whether all are discrete choices or, where there are none, finite."""
    valid = True  # with no early exit, the loop uses vector instructions
    for number in actions.flat:
        is_choice = (number >= 0) & (number < n_actions)
        valid &= (number - number == 0) & (is_choice | (n_actions == 0))
    return valid


@large_kernel
def _first_fault(actions: Point, n_actions: int) -> int:
    row = 0
    while _are_valid(actions[row], n_actions):
        row += 1
    return row

"""Turn the `features` setting into a feature map, and check a user's own."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ...core import bases, checks, points
from ...core.arrays import Floats, Point
from ...core.feature_maps import FeatureTable, OneHot, feature_table
from ...core.problem import Problem
from ...core.traits import Trait

NAMES = ("one-hot", *bases.KINDS)
# Sums of squares of larger features could overflow.
_LARGEST = 1e100
# A function is called once for every step, state and action if they are no more than this.
_MOST_TABULATED = 100_000
_PROBED_STEPS = 64


@dataclass(frozen=True)
class FunctionFeatures:
    """A user's `(step, state, action) -> vector`, as a feature map that only Python can call."""

    function: Callable[[int, Any, int], Any]
    is_finite: bool
    dimension: int = 0  # until the first call has shown it

    def __call__(self, step: int, state: Point, action: int) -> Floats:
        shown = state.item(0) if self.is_finite else state.copy()
        given = self.function(step, shown, action)
        if (
            type(given) is np.ndarray
            and given.dtype == np.float64
            and given.shape == (self.dimension or None,)
            and np.abs(given).max() < _LARGEST
        ):
            return given
        name = f"features({step}, {np.asarray(state).squeeze().tolist()}, {action})"
        vector = _checked(name, given)
        if vector.ndim != 1 or not vector.size or self.dimension not in (0, vector.size):
            length = f"length {self.dimension}, as before" if self.dimension else "some numbers"
            raise ValueError(f"{name} has shape {vector.shape}; it must be a vector of {length}")
        return vector

    def fill(self, step: int, state: Point, action: int, out: Floats) -> None:
        out[:] = self(step, state, action)


def feature_map_for(problem: Problem, features: Any, resolution: int | None, tilings: int) -> Any:
    """The features that the settings ask for: by default the problem's, or one-hot, or tiles."""
    if not problem.traits & (Trait.FINITE_STATES | Trait.BOX_STATES):
        raise ValueError(
            f"Least-squares agents need finitely many states or a Box, not {problem.state_space}. "
            "gymnasium.wrappers.FlattenObservation makes a Box."
        )
    is_finite = Trait.FINITE_STATES in problem.traits
    if features is None and problem.feature_map is None:
        features = "one-hot" if is_finite else "tiles"
    if isinstance(features, str):
        features = checks.choice("features", features, NAMES)
        if features in bases.KINDS:
            basis = bases.new_basis(features, problem.state_space, resolution, tilings)
            return bases.per_action(basis, problem.n_actions)
    if resolution is not None or tilings != bases.TILINGS:
        raise ValueError(f"resolution and tilings need features to be one of {bases.KINDS}")
    if features is None:
        return problem.feature_map
    if callable(features):
        return _from_function(problem, FunctionFeatures(features, is_finite))
    if not is_finite:
        raise ValueError(
            "One-hot features and arrays of features need finitely many states. On a Box, "
            f"features must be a function (step, state, action) -> vector, or one of {bases.KINDS}."
        )
    if isinstance(features, str):
        return OneHot(problem.n_states * problem.n_actions, problem.n_actions)
    return _from_array(problem, features)


def pools(problem: Problem, feature_map: Any, pool: bool | None) -> bool:
    """Whether all steps share their data: by default, if nothing changes with the step."""
    if not problem.pools(pool):
        return False
    changes = feature_map is not None and _depends_on_step(problem, feature_map)
    if pool and changes:
        raise ValueError("pool=True needs features that are the same at every step")
    return not changes


def _depends_on_step(problem: Problem, feature_map: Any) -> bool:
    """Whether φ changes with the step. Unless it is a table, sampled states decide."""
    if isinstance(feature_map, OneHot | bases.PerAction):
        return False
    if isinstance(feature_map, FeatureTable):
        return any(not np.array_equal(layer, feature_map.phi[0]) for layer in feature_map.phi[1:])
    steps = np.linspace(0, problem.horizon - 1, _PROBED_STEPS).round().astype(np.int64)
    states, actions = _some_states(problem, len(steps)), np.arange(len(steps)) % problem.n_actions
    if isinstance(feature_map, FunctionFeatures):
        return any(
            not np.array_equal(
                feature_map(0, state, action).copy(), feature_map(step, state, action)
            )
            for step, state, action in zip(steps.tolist(), states, actions.tolist(), strict=True)
        )
    shown = points.present(states, problem.state_space)
    first, later = (problem.features(each, shown, actions) for each in (0, steps))
    return not np.array_equal(first, later)


def _from_function(problem: Problem, function: FunctionFeatures) -> Any:
    function = replace(function, dimension=len(function(0, _some_states(problem, 1)[0], 0)))
    if not function.is_finite:
        return function
    sizes = (problem.horizon, problem.n_states, problem.n_actions)
    if np.prod(sizes, dtype=np.float64) * max(1, function.dimension / 100) > _MOST_TABULATED:
        return function
    phi = np.zeros((*sizes, function.dimension))
    for step, state, action in np.ndindex(sizes):
        function.fill(step, np.array([state]), action, phi[step, state, action])
    return feature_table(phi)


def _from_array(problem: Problem, features: Any) -> FeatureTable:
    phi, pairs = _checked("features", features), (problem.n_states, problem.n_actions)
    if phi.shape[:-1] not in (pairs, (1, *pairs), (problem.horizon, *pairs)) or not phi.size:
        raise ValueError(
            f"features has shape {phi.shape}; it must be (S, A, d) or (H, S, A, d), "
            f"with H={problem.horizon}, S={pairs[0]} and A={pairs[1]}"
        )
    return feature_table(phi.reshape(-1, *phi.shape[-3:]))


def _checked(name: str, value: Any) -> Floats:
    array = checks.finite_array(name, value)
    if (faults := np.abs(array) >= _LARGEST).any():
        raise ValueError(
            f"{checks.place(name, faults)} is {array[faults][0]:g}; "
            f"features must be smaller than {_LARGEST:g}"
        )
    return array


def _some_states(problem: Problem, count: int) -> Point:
    space = copy.deepcopy(problem.state_space)
    space.seed(0)
    dtype = np.int64 if isinstance(space, Discrete) else np.float64
    return np.array([np.ravel(space.sample()) for _ in range(count)], dtype)

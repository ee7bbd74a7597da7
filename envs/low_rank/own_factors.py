"""Check that a user's factors make a linear MDP."""

from typing import Any

import numpy as np

from ...core import checks
from ...core.arrays import Floats
from .factors import Factors, require_memory

# Signed factors are checked one probability at a time, which takes about a minute at this size.
_MOST_PRODUCTS = 5e11
_BLOCK = 2**20


def checked_factors(phi: Any, psi: Any, theta: Any, horizon: int | None) -> tuple[Factors, int]:
    """A user's factors, and the horizon: 0 if neither they nor `horizon` state one."""
    given = {"phi": (phi, "S, A, d"), "psi": (psi, "S, d"), "theta": (theta, "d")}
    sizes: dict[str, int] = {} if horizon is None else {"H": horizon}
    factors = Factors(*(_layered(name, *given[name], sizes) for name in given))
    is_timed = np.ndim(phi) == 4, np.ndim(psi) == 3

    layers = max(len(factors.phi), len(factors.psi))
    require_memory(layers, sizes["S"], sizes["A"], sizes["d"])
    checks.memory("The rewards", 32 * factors.layers() * sizes["S"] * sizes["A"])
    totals = (factors.phi @ factors.psi.sum(axis=1)[:, None, :, None])[..., 0]
    if (faults := ~(np.abs(totals - 1) <= checks.ROUNDING)).any():
        step, state, action = np.argwhere(faults)[0]
        raise ValueError(
            f"{_product(is_timed, step, state, action, ':')} sums to {totals[faults][0]:.7g} over "
            "the next states; probabilities must sum to 1"
        )
    if factors.are_signed():
        _require_no_negative_chance(factors, layers, is_timed)
    if np.abs(totals - 1).max() > 1e-12:
        factors = factors._replace(phi=factors.phi / totals[..., None])
    return factors, sizes.get("H", 0)


def _layered(name: str, value: Any, axes: str, sizes: dict[str, int]) -> Floats:
    """The array with a first axis of layers. Its sizes must agree with `sizes`, and join them."""
    if value is None:
        raise ValueError(f"{name} is missing: give phi, psi and theta together, or none of them")
    array = checks.finite_array(name, value)
    names = axes.split(", ")
    is_timed = array.ndim == len(names) + 1
    shape = dict(zip(["H"] * is_timed + names, array.shape, strict=False))
    fits = all(size > 0 and size == sizes.get(axis, size) for axis, size in shape.items())
    if not (fits and array.ndim - is_timed == len(names)):
        known = ", ".join(f"{axis}={sizes[axis]}" for axis in ["H", *names] if axis in sizes)
        raise ValueError(
            f"{name} must have shape ({axes}) or (H, {axes}){known and f' with {known}'}, "
            f"not {array.shape}"
        )
    sizes.update(shape)
    return array if is_timed else array[None]


def _require_no_negative_chance(factors: Factors, layers: int, is_timed: tuple[bool, bool]) -> None:
    _, n_states, n_actions, rank = factors.phi.shape
    if (products := layers * n_states**2 * n_actions * max(rank, 20)) > _MOST_PRODUCTS:
        raise ValueError(
            f"phi or psi has negative entries, so every probability must be checked: that takes "
            f"{products:.1g} products for {n_states:,} states, and the limit is "
            f"{_MOST_PRODUCTS:g}. Factors without negative entries have no such limit."
        )
    rows = max(_BLOCK // n_states, 16)
    for step in range(layers):
        phi, psi, _ = factors.at(step)
        for first in range(0, n_states * n_actions, rows):
            chances = phi.reshape(-1, rank)[first : first + rows] @ psi.T
            # Rounding may leave a true zero slightly negative, but not by much in all.
            if chances.min() < -checks.ROUNDING / n_states and (
                np.minimum(chances, 0).sum(axis=1).min() < -checks.ROUNDING
            ):
                row, reached = np.unravel_index(chances.argmin(), chances.shape)
                where = _product(is_timed, step, *divmod(first + int(row), n_actions), reached)
                raise ValueError(f"{where} is {chances.min():g}; a probability must be at least 0")


def _product(is_timed: tuple[bool, bool], step: int, state: int, action: int, reached: Any) -> str:
    """`phi[s, a] · psi[s']`, with the step wherever the user's array has one."""
    in_phi, in_psi = (f"{step}, " if timed else "" for timed in is_timed)
    return f"phi[{in_phi}{state}, {action}] · psi[{in_psi}{reached}]"

"""Baird's counter-example: fitted value iteration diverges on features that can fit the answer.

Six outer states and one hub all lead to the hub, and nothing pays, so V = 0: weights of zero are
exact. Each sweep fits the features to the targets γ·V(hub). The backup shrinks the largest error
and the fit shrinks the mean square error, but the two together shrink neither.

Run it with `python examples/baird.py`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
# (features, weight of each state, targets, current weights) -> new weights
Fit = Callable[[Floats, Floats, Floats, Floats], Floats]

DISCOUNT = 0.99
STEP_SIZE = 0.1
HUB = 6
# V(outer i) = 2·w_i + w_shared, and V(hub) = w_hub + 2·w_shared.
FEATURES = np.column_stack([np.diag([2.0] * 6 + [1.0]), [1.0] * 6 + [2.0]])
SHARED = FEATURES[:, -1:]
UNIFORM = np.full(7, 1 / 7)
ON_POLICY = np.eye(7)[HUB]


def gradient_step(features: Floats, shares: Floats, targets: Floats, weights: Floats) -> Floats:
    """One step down the gradient of the weighted squared error."""
    return weights + STEP_SIZE * features.T @ (shares * (targets - features @ weights))


def least_squares(features: Floats, shares: Floats, targets: Floats, weights: Floats) -> Floats:
    """The weights with the least weighted squared error."""
    root = np.sqrt(shares)
    return np.linalg.lstsq(features * root[:, None], targets * root)[0]


def errors(features: Floats, shares: Floats, fit: Fit, sweeps: int) -> Floats:
    """The largest |V| before each sweep and after the last, from weights of 1."""
    weights = np.ones(features.shape[1])
    history = [features @ weights]
    for _ in range(sweeps):
        targets = np.full(len(features), DISCOUNT * history[-1][HUB])
        weights = fit(features, shares, targets, weights)
        history.append(features @ weights)
    return np.abs(history).max(axis=1)


CASES: dict[str, tuple[Floats, Floats, Fit]] = {
    "Baird's 8 features, one gradient step a sweep": (FEATURES, UNIFORM, gradient_step),
    "the shared feature alone, least squares": (SHARED, UNIFORM, least_squares),
    # Eight features fit any values of seven states, so this is plain value iteration.
    "Baird's 8 features, least squares": (FEATURES, UNIFORM, least_squares),
    "the shared feature, weighted as the policy visits": (SHARED, ON_POLICY, least_squares),
}


def main() -> None:
    """Print how each case's error grows or shrinks."""
    shown = [0, 10, 100, 1000]
    print(f"{'largest error after this many sweeps':<50}", *(f"{n:>10}" for n in shown))
    for name, case in CASES.items():
        print(f"{name:<50}", *(f"{error:>10.3g}" for error in errors(*case, shown[-1])[shown]))


if __name__ == "__main__":
    main()

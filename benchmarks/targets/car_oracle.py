"""MountainCar's oracle beside a lower bound that holds for every sequence of actions."""

import gymnasium as gym
import numpy as np

import regretgym
from tests.literal.car_bound import can_arrive, fewest_possible_steps, regions, states_near_edges


def main() -> None:
    """Print at how many states the two meet, which proves the oracle's value there."""
    best, rng = regretgym.oracle(gym.make("regretgym/MountainCar-v0")), np.random.default_rng(0)
    groups = {
        "evenly spaced starts": np.linspace((-0.6, 0), (-0.4, 0), 10_001),
        "uniform states": rng.uniform((-1.2, -0.07), (0.6, 0.07), (50_000, 2)),
        "states 2e-6 inside an edge": states_near_edges(200, 2e-6, rng),
        "states 1e-7 inside an edge": states_near_edges(50, 1e-7, rng),
    }
    print(f"The bound is at most {len(regions()) - 1} steps.")
    for name, states in groups.items():
        steps = -best.v(0, states)
        excess = steps - fewest_possible_steps(states)
        open_cases = np.flatnonzero(excess)
        beaten = sum(can_arrive(states[i], int(steps[i]) - 1) for i in open_cases)
        print(
            f"{len(states):,} {name}: {np.sum(excess == 0):,} meet the bound, "
            f"a full search settles {len(open_cases) - beaten:,} and beats {beaten:,}; "
            f"excess from {excess.min():g} to {excess.max():g} (tolerance {best.tolerance:g}); "
            f"mean {steps.mean():.2f} steps, most {steps.max():g}"
        )


if __name__ == "__main__":
    main()

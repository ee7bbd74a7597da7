"""MountainCar's steps to the goal by a forward search over all three actions at every step."""

import numpy as np


def successors(x, v):
    """The positions and velocities that these states lead to, under each action."""
    v = np.clip(v + (np.array([[-0.001], [0], [0.001]]) - 0.0025 * np.cos(3 * x)), -0.07, 0.07)
    x, v = np.clip(x + v, -1.2, 0.6).ravel(), v.ravel()
    v[(x == -1.2) & (v < 0)] = 0
    return x, v


def steps_found(position, velocity, cell=(0.01, 0.001)):
    """The length of a real plan. Of the states in a cell, the slowest and the fastest go on."""
    x, v = np.array([position]), np.array([velocity])
    for steps in range(200):
        if ((x >= 0.5) & (v >= 0)).any():
            return steps
        x, v = successors(x, v)
        cells = np.floor(x / cell[0]) * 1000 + np.floor(v / cell[1])
        order = np.lexsort((v, cells))
        changes = np.diff(cells[order]) != 0
        kept = order[np.append(True, changes) | np.append(changes, True)]
        x, v = x[kept], v[kept]
    raise AssertionError("no plan found")

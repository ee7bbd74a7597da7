"""The least-squares agents as their pseudocode reads: every fit goes through the whole history.

A transition is (step, state, action, reward, next state, whether that state is terminal).
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class LiteralLSVI:
    name: str
    phi: Any  # (step, state, action) -> vector
    n_actions: int
    ceilings: Any  # one for each step
    pool: bool
    scale: float
    regularization: float = 0.01
    cutoff: float = 2.0
    discount: float = 1.0
    floors: Any = None  # if given, V is clipped to [floor, ceiling]
    thetas: dict = field(default_factory=dict)
    inverses: dict = field(default_factory=dict)

    def q(self, step, state):
        values = []
        for action in range(self.n_actions):
            phi = self.phi(step, state, action)
            fit = max(phi @ theta for theta in self.thetas[step])
            width = np.sqrt(phi @ self.inverses[step] @ phi) if "opt" in self.name else None
            if self.name == "optlsvi":
                fit += self.scale * width
            elif self.name == "lsvi-phe":
                fit = min(fit, self.ceilings[step])
            elif self.name == "opt-rlsvi":
                rho = np.clip((self.cutoff - width) / (self.cutoff / 2), 0, 1)
                fit = rho * fit + (1 - rho) * self.ceilings[step]
            values.append(fit)
        return np.array(values)

    def v(self, step, state):
        if step == len(self.ceilings):
            return 0.0
        best = self.q(step, state).max()
        if self.floors is not None:
            return np.clip(best, self.floors[step], self.ceilings[step])
        return min(best, self.ceilings[step]) if self.name == "optlsvi" else best

    def target(self, step, transition):
        *_, reward, reached, ended = transition
        return reward + (0.0 if ended else self.discount * self.v(step + 1, reached))

    def design(self, step, history):
        data = [each for each in history if self.pool or each[0] == step]
        return data, np.array([self.phi(step, state, action) for _, state, action, *_ in data])

    def fit(self, step, design, targets, unit_noise):
        gram = design.T @ design + self.regularization * np.eye(design.shape[1])
        self.inverses[step] = np.linalg.inv(gram)
        theta = self.inverses[step] @ design.T @ targets
        draws = unit_noise[0 if self.pool else step]
        self.thetas[step] = [theta + self.scale * draw for draw in draws] or [theta]

    def plan(self, history, unit_noise):
        """`unit_noise[layer]` holds the draws from N(0, Σ⁻¹), if the agent has any."""
        for step in reversed(range(len(self.ceilings))):
            data, design = self.design(step, history)
            self.fit(step, design, [self.target(step, each) for each in data], unit_noise)

    def plan_incrementally(self, history, unit_noise, targets):
        """Keep the targets in `targets[step]`, and add those of the newer transitions."""
        for step in reversed(range(len(self.ceilings))):
            data, design = self.design(step, history)
            kept = targets.setdefault(step, [])
            kept += [self.target(step, each) for each in data[len(kept) :]]
            self.fit(step, design, kept, unit_noise)

    def plan_on_perturbed_data(self, history, samples, rng):
        """No posterior here: noise goes on each target, and on the regulariser's centre."""
        noises = {}
        for step in reversed(range(len(self.ceilings))):
            data, design = self.design(step, history)
            root = np.sqrt(self.regularization) * np.eye(design.shape[1])
            stacked = np.vstack([design, root])
            layer = 0 if self.pool else step
            noise = noises.setdefault(layer, rng.normal(0, self.scale, (len(stacked), samples)))
            targets = np.append([self.target(step, each) for each in data], np.zeros(len(root)))
            self.thetas[step] = np.linalg.lstsq(stacked, targets[:, None] + noise)[0].T

"""UCBVI and PSRL with dense arrays, refitted from the whole history."""

import numpy as np


class History:
    """Every transition, by (layer, state, action). The state numbered S stands for the end."""

    def __init__(self, horizon, n_states, n_actions, pool):
        self.horizon, self.n_states, self.n_actions, self.pool = horizon, n_states, n_actions, pool
        self.seen = {}

    def add(self, step, state, action, reward, reached):
        self.seen.setdefault((0 if self.pool else step, state, action), []).append(
            (reward, reached)
        )

    def of(self, step, state, action):
        rows = np.reshape(self.seen.get((0 if self.pool else step, state, action), []), (-1, 2))
        return rows[:, 0], rows[:, 1].astype(int)


def backward_induction(history, backup, floors, ceilings):
    q = np.zeros((history.horizon, history.n_states, history.n_actions))
    values = np.zeros(history.n_states + 1)
    for step in reversed(range(history.horizon)):
        for state, action in np.ndindex(q.shape[1:]):
            q[step, state, action] = backup(step, state, action, values)
        values[:-1] = np.clip(q[step].max(axis=1), floors[step], ceilings[step])
    return q


def ucbvi(history, bonus, floors, ceilings):
    """Q, where `bonus(n, spread)` gets the visits and the summed standard deviations."""

    def backup(step, state, action, values):
        rewards, reached = history.of(step, state, action)
        if not len(rewards):
            return np.inf
        spread = rewards.std() + values[reached].std()
        return rewards.mean() + values[reached].mean() + bonus(len(rewards), spread)

    return backward_induction(history, backup, floors, ceilings)


def psrl(history, rng, concentration, prior_mean, prior_spread, floors, ceilings):
    """Q of one MDP from the Dirichlet and normal-gamma posteriors."""
    drawn, n_states = {}, history.n_states

    def draw(rewards, reached):
        n, mean = len(rewards), rewards.mean() if len(rewards) else 0.0
        weight = 0.1 + n
        rate = prior_spread**2 + np.sum((rewards - mean) ** 2) / 2
        rate += 0.1 * n * (mean - prior_mean) ** 2 / (2 * weight)
        precision = rng.gamma(1 + n / 2, 1 / rate)
        reward = rng.normal((0.1 * prior_mean + n * mean) / weight, (weight * precision) ** -0.5)
        prior = np.append(np.full(n_states, concentration / n_states), 0)
        return reward, rng.dirichlet(prior + np.bincount(reached, minlength=n_states + 1))

    def backup(step, state, action, values):
        key = (0 if history.pool else step, state, action)
        if key not in drawn:
            drawn[key] = draw(*history.of(step, state, action))
        reward, chances = drawn[key]
        return reward + chances @ values

    return backward_induction(history, backup, floors, ceilings)

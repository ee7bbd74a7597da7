"""MatrixRL and approximate policy iteration as their pseudocode has them."""

import numpy as np


def matrix_rl(phi, psi, history, pooled, ridge, beta):
    """Q and the core matrices, from a history of (h, s, a, r, s') with rewards in [0, 1]."""
    horizon, n_states, n_actions, rank = phi.shape
    q, cores, values = np.zeros((horizon, n_states, n_actions)), {}, np.zeros(n_states)
    for step in reversed(range(horizon)):
        k_inverse = np.linalg.inv(psi[step].T @ psi[step])
        gram, moments, paid = ridge * np.eye(rank), np.zeros((rank, psi.shape[2])), np.zeros(rank)
        for h, s, a, r, reached in history:
            if pooled or h == step:
                gram += np.outer(phi[h, s, a], phi[h, s, a])
                moments += np.outer(phi[h, s, a], psi[h, reached]) @ k_inverse
                paid += phi[h, s, a] * r
        inverse = np.linalg.inv(gram)
        cores[step], theta = inverse @ moments, inverse @ paid
        for s, a in np.ndindex(n_states, n_actions):
            x = phi[step, s, a]
            chances = x @ cores[step] @ psi[step].T
            q[step, s, a] = x @ theta + chances @ values + beta * np.sqrt(x @ inverse @ x)
        values = q[step].max(axis=1).clip(0, horizon - step)
    return q, cores


def policy_iteration(model, designs, rollouts, rng):
    """H rounds, each of which evaluates the policy at every step and then improves all of them."""
    phi = model.phi
    horizon, n_states, n_actions, rank = phi.shape
    policy, weights = np.zeros((horizon, n_states), int), np.zeros((horizon, rank))
    for _ in range(horizon):
        for step, (core, shares) in enumerate(designs):
            gram, moments = np.zeros((rank, rank)), np.zeros(rank)
            for pair, share in zip(core, shares, strict=True):
                s, a = divmod(pair, n_actions)
                states, earned, _ = model.sample(step, np.full(rollouts, s), a, rng)
                for later in range(step + 1, horizon):
                    states, rewards, _ = model.sample(later, states, policy[later, states], rng)
                    earned = earned + rewards
                gram += share * np.outer(phi[step, s, a], phi[step, s, a])
                moments += share * earned.mean() * phi[step, s, a]
            weights[step] = np.linalg.solve(gram, moments)
        policy = np.einsum("hsad,hd->hsa", phi, weights).argmax(axis=2)
    return policy, weights

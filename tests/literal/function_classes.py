"""LSVI-PHE with a linear class, and Bootstrapped DQN's update, as their pseudocode reads."""

import numpy as np
import torch


def lsvi_phe(history, phi, ceilings, samples, sigma, ridge, pool, rng):
    """One episode's Q, of shape (H, S, A). `history` holds (h, s, a, r, s'); `phi` is (S, A, d)."""
    horizon, dimension = len(ceilings), phi.shape[-1]
    q = np.zeros((horizon + 1, *phi.shape[:2]))
    for h in reversed(range(horizon)):
        data = [row for row in history if pool or row[0] == h]
        x = np.array([phi[s, a] for _, s, a, _, _ in data]).reshape(-1, dimension)
        y = np.array([r + q[h + 1, reached].max() for *_, r, reached in data])
        fits = []
        for _ in range(samples):
            # The regulariser is d more rows, √λ θ_j ≈ 0, whose targets are perturbed like the rest.
            rows = np.vstack([x, np.sqrt(ridge) * np.eye(dimension)])
            targets = np.append(y, np.zeros(dimension)) + rng.normal(0, sigma, len(rows))
            fits.append(phi @ np.linalg.lstsq(rows, targets)[0])
        q[h] = np.minimum(np.max(fits, axis=0), ceilings[h])
    return q[:-1]


def network(weights, member):
    """One member of a batch of weights, as a network of its own."""
    layers = []
    for matrix, bias in zip(weights[::2], weights[1::2], strict=True):
        layer = torch.nn.Linear(*matrix.shape[1:])
        layer.weight.data, layer.bias.data = matrix[member].T.clone(), bias[member, 0].clone()
        layers += [layer, torch.nn.ReLU()]
    return torch.nn.Sequential(*layers[:-1])


def dqn_sweep(trained, prior, batches, discount, limits, learning_rate):
    """Adam steps on one member, against a frozen copy of itself. A batch is (x, a, r, x', mask)."""
    with torch.no_grad():
        targets = [
            r + discount * (trained(reached) + prior(reached)).amax(dim=1).clamp(*limits)
            for _, _, r, reached, _ in batches
        ]
    optimizer = torch.optim.Adam(trained.parameters(), learning_rate)
    for (x, a, _, _, mask), target in zip(batches, targets, strict=True):
        q = (trained(x) + prior(x).detach())[range(len(a)), a]
        optimizer.zero_grad()
        (mask * (q - target) ** 2 / 2).mean().backward()
        optimizer.step()

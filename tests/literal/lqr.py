"""The LQR agents in plain NumPy, from the normal equations and the textbook Riccati recursion."""

import numpy as np


def riccati(thetas, noises, doubts, Q, R, terminal):
    """Gains, P and the noise's cost, for lists with one entry a step."""
    n = len(terminal)
    gains, costs, noise_cost = [], [terminal], 0.0
    for h in reversed(range(len(Q))):
        P = costs[0]
        price = np.trace(P @ noises[h])
        joint = thetas[h].T @ P @ thetas[h] + price * doubts[h]
        gain = -np.linalg.solve(R[h] + joint[n:, n:], joint[n:, :n])
        earlier = Q[h] + joint[:n, :n] + joint[:n, n:] @ gain
        gains.insert(0, gain)
        costs.insert(0, (earlier + earlier.T) / 2)
        noise_cost += price
    return gains, costs, noise_cost


class Controller:
    """`offsets(controller)` gives U for each regression, and the model is Θ̂ + √W U L⁻¹."""

    def __init__(self, Q, R, terminal, offsets, pool=True, safe=True):
        self.Q, self.R, self.terminal, self.offsets, self.safe = Q, R, terminal, offsets, safe
        self.horizon, self.n, self.m = len(Q), len(terminal), R.shape[1]
        self.layers, self.d = 1 if pool else self.horizon, self.n + self.m
        self.samples = np.zeros(self.layers)
        self.gains = np.zeros((self.horizon, self.m, self.n))
        self.units, self.first_states = None, []
        self.planned_determinant = 0.0

    def is_ready(self, step):
        return not self.safe or self.samples[min(step, self.layers - 1)] >= self.d + 6

    def take_units(self, state):
        cost = state @ (self.Q.mean(axis=0) + self.terminal / self.horizon) @ state
        if cost > 0:
            of_state = np.full(self.n, np.sqrt(np.mean(state**2)))
            self.units = np.sqrt(cost / self.m / np.diag(self.R.mean(axis=0)))
            prior = np.diag(np.concatenate([of_state, self.units, of_state]) ** 2)
            self.grams = np.array([(1e-8 if self.safe else 1) * prior] * self.layers)

    def solve(self, offsets):
        """Gains and expected cost of the model at these offsets."""
        n, d, models = self.n, self.d, []
        for layer, gram in enumerate(self.grams):
            if not self.is_ready(layer):
                models.append((np.zeros((n, d)), np.zeros((n, n)), np.zeros((d, d))))
                continue
            design, cross = gram[:d, :d], gram[d:, :d]
            inverse = np.linalg.inv(design)
            estimate = cross @ inverse
            noise = (gram[d:, d:] - estimate @ cross.T) / max(self.samples[layer] - d, 1)
            whitening = np.linalg.inv(np.linalg.cholesky(design))
            theta = estimate + np.linalg.cholesky(noise) @ offsets[layer] @ whitening
            models.append((theta, noise, inverse * self.safe))
        each_step = zip(*models * (self.horizon // self.layers), strict=True)
        gains, costs, noise_cost = riccati(*each_step, self.Q, self.R, self.terminal)
        return gains, costs[0], noise_cost

    def cost(self, offsets):
        _, P, noise_cost = self.solve(offsets)
        return np.mean([s @ P @ s for s in self.first_states] or [0]) + noise_cost

    def plan(self):
        self.gains = self.solve(self.offsets(self))[0]
        if self.is_ready(0):
            self.planned_determinant = np.linalg.det(self.grams[0, : self.d, : self.d])

    def mean_action(self, step, state):
        if self.units is None:
            self.take_units(state)
            if self.units is not None:
                self.plan()
        elif step == 0:
            self.plan()
        return self.gains[step] @ state

    def observe(self, step, state, action, reached):
        if step == 0:
            self.first_states.append(state)
        if self.units is None:
            return
        row, layer = np.concatenate([state, action, reached]), min(step, self.layers - 1)
        self.grams[layer] += np.outer(row, row)
        self.samples[layer] += 1
        may_replan = self.safe and self.layers == 1 and self.is_ready(0) and step + 1 < self.horizon
        design = self.grams[0, : self.d, : self.d]
        if may_replan and np.linalg.det(design) > 2 * self.planned_determinant:
            self.plan()


def optimistic_offsets(controller, radius, iterations):
    """Frank-Wolfe steps on the optimal cost, with its gradient from finite differences."""
    shape = (controller.layers, controller.n, controller.d)
    best, stride = np.zeros(shape), 1.0
    for _ in range(iterations):
        nudges = 1e-4 * np.eye(best.size).reshape(-1, *shape)
        slopes = [controller.cost(best + each) - controller.cost(best - each) for each in nudges]
        gradient = np.reshape(slopes, shape)
        lengths = np.linalg.norm(gradient, axis=(1, 2), keepdims=True)
        target = -radius * gradient / np.where(lengths > 0, lengths, 1)
        trial = (1 - stride) * best + stride * target
        if controller.cost(trial) < controller.cost(best):
            best = trial
        else:
            stride /= 2
    return best


def thompson_sampling(model, episodes, seed):
    """The returns of a whole run on a constant system with unit noise that starts at the origin."""
    rng = np.random.default_rng(seed)
    A, B, Q, R = model.A[0], model.B[0], model.Q, model.R
    n, m = B.shape
    agent = Controller(Q, R, np.zeros((n, n)), lambda _: rng.standard_normal((1, n, n + m)))
    returns = np.zeros(episodes)
    for episode in range(episodes):
        state = np.zeros(n)
        for step in range(len(Q)):
            action = agent.mean_action(step, state)
            if agent.units is not None and not agent.is_ready(step):
                action = action + 0.3 * agent.units * rng.standard_normal(m)
            reached = A @ state + B @ action + rng.standard_normal(n)
            returns[episode] -= state @ Q[step] @ state + action @ R[step] @ action
            agent.observe(step, state, action, reached)
            state = reached
    return returns

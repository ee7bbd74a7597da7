"""The pseudocode of Opt-QL, AdOpt-QL and truncated HOO, line by line, in plain Python."""

import itertools
import math
import random
from collections import defaultdict
from dataclasses import dataclass, field


class OptQL:
    """`bonus(step, t)` is b_t, and `ceiling(step)` the most that can be earned from a step."""

    def __init__(self, horizon, n_actions, bonus, ceiling):
        self.horizon, self.n_actions, self.bonus, self.ceiling = horizon, n_actions, bonus, ceiling
        self.q = defaultdict(lambda: math.inf)
        self.visits = defaultdict(int)

    def best_actions(self, step, state):
        values = [self.q[step, state, action] for action in range(self.n_actions)]
        return [action for action, value in enumerate(values) if value == max(values)]

    def v(self, step, state):
        if step == self.horizon:
            return 0.0
        return min(self.ceiling(step), self.q[step, state, self.best_actions(step, state)[0]])

    def update(self, step, state, action, reward, next_state, ended=False):
        key = step, state, action
        self.visits[key] += 1
        t = self.visits[key]
        later = 0.0 if ended else self.v(step + 1, next_state)
        self.q[key] = mixed(self.q[key], reward + later + self.bonus(step, t), self.horizon, t)


def mixed(q, target, horizon, t):
    alpha = (horizon + 1) / (horizon + t)
    return target if t == 1 else (1 - alpha) * q + alpha * target


@dataclass(eq=False)
class Ball:
    """A ball of the max norm in the unit box. `choice` is its action, if actions are discrete."""

    center: tuple
    radius: float
    q: float
    visits: int
    choice: int | None = None

    def meets(self, point):
        """Whether it holds the point, or some point that begins with these coordinates."""
        return all(
            middle - self.radius <= x < middle + self.radius or x == middle + self.radius == 1
            for x, middle in zip(point, self.center, strict=False)
        )

    def halves(self):
        radius = self.radius / 2
        for signs in itertools.product((-1, 1), repeat=len(self.center)):
            center = tuple(x + radius * s for x, s in zip(self.center, signs[::-1], strict=True))
            yield Ball(center, radius, self.q, self.visits, self.choice)


class AdOptQL:
    """States and actions are tuples in the unit box."""

    def __init__(self, horizon, dimensions, bonus, ceiling, choices=(None,), initial_depth=0):
        self.horizon, self.bonus, self.ceiling = horizon, bonus, ceiling
        self.d_max = 0.5 / 2**initial_depth
        self.partitions = []
        for _ in range(horizon):
            balls = [Ball((0.5,) * dimensions, 0.5, math.inf, 0, choice) for choice in choices]
            for _ in range(initial_depth):
                balls = [half for ball in balls for half in ball.halves()]
            self.partitions.append(balls)

    def select(self, step, state):
        relevant = [ball for ball in self.partitions[step] if ball.meets(state)]
        return max(relevant, key=lambda ball: ball.q)

    def v(self, step, state):
        return 0.0 if step == self.horizon else min(self.ceiling(step), self.select(step, state).q)

    def update(self, step, ball, reward, next_state):
        ball.visits += 1
        target = reward + self.v(step + 1, next_state) + self.bonus(step, ball.visits)
        ball.q = mixed(ball.q, target, self.horizon, ball.visits)
        if ball.visits >= (self.d_max / ball.radius) ** 2:
            self.partitions[step].remove(ball)
            self.partitions[step].extend(ball.halves())

    def play_episode(self, state, transition):
        """`transition(state, action)` gives the reward and the next state."""
        for step in range(self.horizon):
            ball = self.select(step, state)
            action = tuple(
                random.uniform(middle - ball.radius, middle + ball.radius)
                for middle in ball.center[len(state) :]
            )
            reward, state = transition(state, action)
            self.update(step, ball, reward, state)


@dataclass
class Node:
    low: list
    high: list
    depth: int = 0
    rewards: list = field(default_factory=list)
    children: list = field(default_factory=list)

    def holds(self, arm):
        return all(low <= x < high for low, x, high in zip(self.low, arm, self.high, strict=True))


class HOO:
    """It works out every B afresh from the rewards, whenever it needs one."""

    def __init__(self, dimensions, confidence, nu, rho, episodes):
        self.root = Node([0.0] * dimensions, [1.0] * dimensions)
        self.confidence, self.nu, self.rho, self.episodes = confidence, nu, rho, episodes
        self.deepest = math.ceil((math.log(episodes) / 2 - math.log(1 / nu)) / math.log(1 / rho))

    def b(self, node):
        if not node.rewards:
            return math.inf
        pulls = len(node.rewards)
        width = self.confidence * math.sqrt(2 * math.log(self.episodes) / pulls)
        u = sum(node.rewards) / pulls + width + self.nu * self.rho**node.depth
        return min(u, max(map(self.b, node.children), default=math.inf))

    def path(self, arm):
        """The nodes down to the arm's first new one, or to the deepest level."""
        nodes = [self.root]
        while nodes[-1].children:
            nodes += [child for child in nodes[-1].children if child.holds(arm)]
        return nodes

    def update(self, arm, reward):
        nodes = self.path(arm)
        for node in nodes:
            node.rewards.append(reward)
        leaf = nodes[-1]
        if leaf.depth < self.deepest:
            axis = leaf.depth % len(arm)
            leaf.children = [Node([*leaf.low], [*leaf.high], leaf.depth + 1) for _ in range(2)]
            middle = (leaf.low[axis] + leaf.high[axis]) / 2
            leaf.children[0].high[axis] = leaf.children[1].low[axis] = middle

"""Optimistic Q-learning and HOO against their pseudocode, and what they promise users."""

import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from literal import q_learning as literal
from matplotlib import pyplot

import regretgym
from regretgym.agents import HOO, AdOptQL, NetQL, OptQL, Random
from regretgym.agents.net import new_net


def make(name, **arguments):
    return gym.make(f"regretgym/{name}-v0", **arguments)


def regrets(agent_class, name, episodes, seed=0, arguments=(), **settings):
    env = regretgym.RecordRegret(make(name, **dict(arguments)))
    agent_class(env, seed=seed, **settings).learn(episodes=episodes)
    return np.array(env.episode_regrets)


def transitions(agent, env, episodes, stray=0.0):
    """Plays step by step, now and then with a stray action; yields before the agent observes."""
    rng = np.random.default_rng(0)
    env.action_space.seed(0)
    for episode in range(episodes):
        observation, _ = env.reset(seed=episode)
        for step in range(agent.problem.horizon):
            is_own = rng.random() >= stray
            action = agent.act(observation) if is_own else env.action_space.sample()
            reached, reward, terminated, _, _ = env.step(action)
            yield step, observation, action, reward, reached, is_own
            agent.observe(observation, action, reward, reached, terminated)
            observation = reached
            if terminated:
                break


def in_unit_box(point, space):
    low, high = space.low.astype(float), space.high.astype(float)
    return tuple(((point - low) / (high - low)).tolist())


class Spaces(gym.Env):
    """Only spaces, for agents to accept or refuse."""

    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space


def test_opt_ql_follows_its_pseudocode():
    env = make("RiverSwim", n_states=4, horizon=7, observe_step=False)
    agent = OptQL(env, seed=0, scale=0.4)
    slow = literal.OptQL(7, 2, lambda _, t: 0.4 / math.sqrt(t), lambda step: 7 - step)
    for step, state, action, reward, reached, _ in transitions(agent, env, 300):
        assert action in slow.best_actions(step, state)
        slow.update(step, state, action, reward, reached)
    expected = [slow.q[key] for key in np.ndindex(7, 4, 2)]
    assert agent.learner.partition.values == pytest.approx(expected, rel=1e-12)
    assert agent.n_cells == 56


def test_a_terminal_state_is_worth_nothing():
    env = gym.make("FrozenLake-v1", max_episode_steps=12)
    agent = OptQL(env, seed=0, reward_range=(0, 1))
    slow = literal.OptQL(12, 4, lambda _, t: 0.3 / math.sqrt(t), lambda step: 12 - step)
    for step, state, action, reward, reached, _ in transitions(agent, env, 200):
        slow.update(step, state, action, reward, reached, ended=reached in (5, 7, 11, 12, 15))
    expected = [slow.q[key] for key in np.ndindex(12, 16, 4)]
    assert agent.learner.partition.values == pytest.approx(expected, rel=1e-12)


def test_net_ql_with_the_proofs_bonus_is_opt_ql_on_the_cells():
    env = make("Ambulance", observe_step=False)
    agent = NetQL(env, seed=0, epsilon=0.25, theory=True, episodes=200, delta=0.1)

    def bonus(_, t):
        return 2 * math.sqrt(5**3 * math.log(4 * 5 * 200 / 0.1) / t) + 1.25 * 0.25

    slow = literal.OptQL(5, 4, bonus, lambda step: 5 - step)
    for step, state, action, reward, reached, _ in transitions(agent, env, 200):
        assert action[0] in (0.125, 0.375, 0.625, 0.875)
        state, action, reached = (int(4 * point[0]) for point in (state, action, reached))
        assert action in slow.best_actions(step, state)
        slow.update(step, state, action, reward, reached)
    for step in range(5):
        cells = agent.cells(step)
        expected = [slow.q[step, *corner] for corner in (4 * cells.low).astype(int).tolist()]
        assert cells.q == pytest.approx(expected, rel=1e-12)


def assert_follows_adopt_ql(agent, env, slow, episodes, stray=0.0):
    states, actions = env.observation_space, env.action_space
    is_discrete = isinstance(actions, Discrete)
    for step, state, action, reward, reached, is_own in transitions(agent, env, episodes, stray):
        state = in_unit_box(state, states)
        point = state if is_discrete else state + in_unit_box(action, actions)
        balls = [ball for ball in slow.partitions[step] if ball.meets(point)]
        (ball,) = [ball for ball in balls if not is_discrete or ball.choice == action]
        assert not is_own or ball is slow.select(step, state)
        slow.update(step, ball, reward, in_unit_box(reached, states))

    assert agent.n_cells == sum(map(len, slow.partitions))
    for step, balls in enumerate(slow.partitions):
        cells = agent.cells(step)
        centers = (cells.low + cells.high) / 2
        found = {
            in_unit_box(center[: states.shape[0]], states)
            + ((center[-1],) if is_discrete else in_unit_box(center[states.shape[0] :], actions)): q
            for center, q in zip(centers, cells.q, strict=True)
        }
        found = {tuple(np.round(center, 9)): q for center, q in found.items()}
        choices = [(ball.choice,) if is_discrete else () for ball in balls]
        expected = {
            tuple(np.round(ball.center + choice, 9)): ball.q
            for ball, choice in zip(balls, choices, strict=True)
        }
        assert found == pytest.approx(expected, rel=1e-12)
        assert sorted(cells.visits) == sorted(ball.visits for ball in balls)


@pytest.mark.parametrize(
    ("name", "arguments", "initial_depth", "stray"),
    [
        ("Oil", {"sharpness": 10}, 0, 0.0),
        ("Ambulance", {}, 0, 0.3),
        ("Ambulance", {}, 2, 0.1),
        ("SmoothMDP", {"state_dim": 2, "action_dim": 2, "horizon": 2}, 0, 0.1),
    ],
)
def test_adopt_ql_follows_its_pseudocode(name, arguments, initial_depth, stray):
    env = make(name, observe_step=False, **arguments)
    problem = regretgym.problem(env)
    variation = problem.lipschitz / 2**initial_depth
    slow = literal.AdOptQL(
        problem.horizon,
        env.observation_space.shape[0] + env.action_space.shape[0],
        lambda step, t: 0.5 * (max(1, variation[step] / 4) + variation[step] / t) / math.sqrt(t),
        lambda step: problem.horizon - step,
        initial_depth=initial_depth,
    )
    agent = AdOptQL(env, seed=0, initial_depth=initial_depth)
    assert_follows_adopt_ql(agent, env, slow, 400, stray)


def test_adopt_ql_follows_the_proof_on_a_shifted_box_with_discrete_actions():
    env = gym.wrappers.TransformAction(
        make("Ambulance", observe_step=False, horizon=3), lambda it: [it / 2], Discrete(3)
    )
    env = gym.wrappers.TransformObservation(env, lambda it: 8 * it - 3, Box(-3, 5, dtype=float))
    agent = AdOptQL(env, seed=0, theory=True, lipschitz=2, episodes=300)

    def bonus(_, t):
        return (2 * math.sqrt(3**3 * math.log(4 * 3 * 300 / 0.05)) + 8 * 2) / math.sqrt(t)

    slow = literal.AdOptQL(3, 1, bonus, lambda step: 3 - step, choices=range(3))
    assert_follows_adopt_ql(agent, env, slow, 300, stray=0.1)


def test_adopt_ql_follows_its_pseudocode_on_gymnasiums_pendulum_as_its_bounds_widen():
    env = gym.make("Pendulum-v1", max_episode_steps=4)
    agent = AdOptQL(env, seed=0)
    bounds = agent.bounds
    slow = literal.AdOptQL(4, 4, lambda _, t: 0.5 * bounds.reward_span() / t**0.5, bounds.ceiling)
    assert_follows_adopt_ql(agent, env, slow, 150)
    assert bounds.reward_span() > 10


@pytest.mark.parametrize(
    ("name", "arguments", "settings", "constants"),
    [
        ("SineBandit", {}, {}, (1, 0.3, 1, 0.5)),
        ("SineBandit", {"noise": 2}, {"theory": True}, (1, 4, 13.5, 0.5)),
        ("SmoothMDP", {"horizon": 1, "action_dim": 2}, {"nu": 0.5}, (2, 0.3, 0.5, 0.5**0.5)),
    ],
)
def test_hoo_follows_its_pseudocode(name, arguments, settings, constants):
    env = make(name, **arguments)
    agent, slow = HOO(env, seed=0, episodes=300, **settings), literal.HOO(*constants, 300)
    for _, _, arm, reward, _, is_own in transitions(agent, env, 300, stray=0.1):
        nodes = slow.path(arm)
        for node, child in zip(nodes, nodes[1:] if is_own else [], strict=False):
            assert slow.b(child) >= max(map(slow.b, node.children)) - 1e-12
        slow.update(arm, reward)
    assert agent.learner.b_values[1] == pytest.approx(slow.b(slow.root), rel=1e-12)

    def size(node):
        return bool(node.rewards) + sum(map(size, node.children))

    assert agent.n_cells == size(slow.root)


@pytest.mark.parametrize(
    ("agent_class", "name"),
    [
        (AdOptQL, "Oil"),
        (AdOptQL, "Ambulance"),
        (AdOptQL, "SmoothMDP"),
        (NetQL, "Oil"),
        (NetQL, "SmoothMDP"),
        (OptQL, "RiverSwim"),
        (OptQL, "DeepSea"),
        (HOO, "SineBandit"),
    ],
)
def test_defaults_learn_and_predict_plays_what_was_learned(agent_class, name):
    tenth_of_random = regrets(Random, name, 2000).mean() / 10
    env = regretgym.RecordRegret(make(name))
    agent = agent_class(env, seed=0, episodes=20_000).learn(episodes=20_000)
    assert np.mean(env.episode_regrets[-2000:]) < tenth_of_random

    for _ in range(50):
        observation, terminated = env.reset()[0], False
        while not terminated:
            action = agent.predict(observation)[0]
            assert np.array_equal(action, agent.predict(observation)[0])
            observation, _, terminated, _, _ = env.step(action)
    assert np.mean(env.episode_regrets[-50:]) < tenth_of_random


def test_memory_follows_the_cells_in_use_and_stays_within_the_bound_that_was_checked(monkeypatch):
    env = make("SmoothMDP", state_dim=2, action_dim=2)
    agent = AdOptQL(env, seed=0, episodes=5000).learn(episodes=5000)
    tree = agent.learner.partition
    assert 1000 < agent.n_cells < len(tree.values) < 2 * agent.n_cells
    arrays = {id(it): it for it in (*tree, *tree.leaves) if isinstance(it, np.ndarray)}
    in_use = sum(it.nbytes for it in arrays.values())
    monkeypatch.setenv("REGRETGYM_MEMORY_GB", str(in_use / 1e9))
    with pytest.raises(ValueError, match="GB of memory"):
        AdOptQL(env, episodes=5000)


@pytest.mark.parametrize(
    ("settings", "side"),
    [
        ({"episodes": 2000}, 10),
        ({"episodes": 2001}, 11),
        ({"epsilon": 1 / 49}, 49),
        ({"epsilon": 3}, 1),
    ],
)
def test_the_net_is_sized_from_the_budget_unless_epsilon_is_given(settings, side):
    assert NetQL(make("Oil"), **settings).n_cells == 5 * side**2


def test_every_point_lies_within_half_a_cell_of_its_centre():
    box = Box(np.array([[-2, 0], [3, 10]]), np.array([[2, 0], [4, 1000]]), dtype=np.float32, seed=0)
    net = new_net(regretgym.problem(Spaces(box, Discrete(3)), horizon=1), 8, epsilon=0.2)
    assert (net.n_states, net.n_actions) == (5**4, 3)
    center = np.zeros(4)
    for point in [box.low - 1, box.high, *(box.sample() for _ in range(100))]:
        net.states.center(net.states.cell(point.ravel()), center)
        apart = np.abs(center.reshape(2, 2) - point.clip(box.low, box.high))
        assert np.all(apart <= (box.high - box.low) / 10 * (1 + 1e-6))


@pytest.mark.parametrize("agent_class", [AdOptQL, NetQL])
class TestOnABox:
    def test_unbounded_spaces_are_refused(self, agent_class):
        with pytest.raises(ValueError, match="needs a bounded state space"):
            agent_class(gym.make("CartPole-v1"))
        with pytest.raises(ValueError, match="needs a bounded action space"):
            agent_class(Spaces(Box(0, 1), Box(-np.inf, np.inf)), horizon=3)

    @pytest.mark.parametrize("state_dim", [30, 5000])
    def test_too_many_dimensions_are_refused_at_once(self, agent_class, state_dim):
        with pytest.raises(ValueError, match=rf"{state_dim + 1:,} dimensions.*memory"):
            agent_class(make("SmoothMDP", state_dim=state_dim))

    def test_the_proofs_bonus_needs_a_lipschitz_constant(self, agent_class):
        with pytest.raises(ValueError, match="pass lipschitz="):
            agent_class(gym.make("Pendulum-v1"), theory=True, episodes=10)

    def test_the_plot_tiles_the_plane_over_the_true_values(self, agent_class):
        env = make("SmoothMDP", state_dim=2)
        agent, best = agent_class(env, seed=0).learn(episodes=500), regretgym.oracle(env)
        ax = agent.plot(best, step=4)
        sides = [np.ptp(outline.vertices, axis=0) for outline in ax.collections[0].get_paths()]
        assert np.prod(sides, axis=1).sum() == pytest.approx(1)
        assert 0.25 <= ax.images[0].get_array().min() < ax.images[0].get_array().max() <= 1
        assert (ax.get_xlabel(), ax.get_ylabel()) == ("state[0]", "action")
        pyplot.close(ax.figure)
        with pytest.raises(ValueError, match="other spaces"):
            agent.plot(regretgym.oracle(make("Oil")))
        with pytest.raises(ValueError, match="step must be"):
            agent.plot(step=5)

    def test_the_picture_changes_as_it_learns_and_opens_no_figure(self, agent_class):
        agent = agent_class(make("Oil"), seed=0)
        before, after = agent.picture(), agent.learn(episodes=100).picture()
        assert (before.shape[::2], before.dtype) == ((400, 3), np.uint8)
        assert not np.array_equal(before, after)
        assert not pyplot.get_fignums()


@pytest.mark.parametrize(
    ("agent_class", "settings"),
    [
        (AdOptQL, {"scale": -1}),
        (AdOptQL, {"delta": 0}),
        (AdOptQL, {"theory": "false"}),
        (AdOptQL, {"initial_depth": 0.5}),
        (AdOptQL, {"lipschitz": math.inf}),
        (NetQL, {"epsilon": 0}),
        (NetQL, {"fineness": -2}),
        (NetQL, {"episodes": 0}),
        (HOO, {"rho": 1}),
        (HOO, {"nu": 0}),
    ],
)
def test_bad_settings_are_refused_by_name(agent_class, settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
        agent_class(make("SineBandit"), **settings)

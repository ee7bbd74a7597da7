"""UCBVI, PSRL and their forms on an ε-net."""

import math

import gymnasium as gym
import numpy as np
import pytest
from literal import counted as literal
from scipy import stats

import regretgym
from regretgym.agents import PSRL, UCBVI, NetUCBVI, Random
from regretgym.core.binding import bind
from regretgym.core.gamma import gamma

RIVER = {"id": "regretgym/RiverSwim-v0", "n_states": 4, "horizon": 6, "variant": "osband"}


def regrets(agent_class, episodes, seed=0, settings=None, **arguments):
    env = regretgym.RecordRegret(gym.make(**arguments))
    agent_class(env, seed=seed, **settings or {}).learn(episodes=episodes)
    return np.array(env.episode_regrets)


def limits(agent):
    steps = range(agent.problem.horizon)
    return [agent.bounds.floor(h) for h in steps], [agent.bounds.ceiling(h) for h in steps]


def play(agent, env, history, episode, cell=int):
    """One episode, which both the agent and the history see."""
    observation, _ = env.reset(seed=episode)
    for step in range(history.horizon):
        action = agent.act(observation)
        reached, reward, terminated, _, _ = env.step(action)
        agent.observe(observation, action, reward, reached, terminated)
        ended = terminated and not agent.problem.terminates_at_horizon
        last = history.n_states if ended else cell(reached)
        history.add(step, cell(observation), cell(action), reward, last)
        if terminated:
            return
        observation = reached


LOG = math.log(5 * 4 * 2 * 100 * 6 / 0.05)
BONUSES = [
    ({"scale": 0.2}, lambda n, spread: 0.2 / n**0.5),
    ({"scale": 0.2, "bonus": " Bernstein"}, lambda n, spread: 0.2 * (1 / n + spread / n**0.5)),
    ({"theory": True}, lambda n, spread: 7 * 6 * LOG / n**0.5),
    (
        {"theory": True, "bonus": "bernstein"},
        lambda n, spread: (
            (8 * LOG * spread**2 / n) ** 0.5 + 14 * 6 * LOG / (3 * n) + (8 * 6**2 / n) ** 0.5
        ),
    ),
]


@pytest.mark.parametrize("pool", [True, False])
@pytest.mark.parametrize(("settings", "bonus"), BONUSES)
def test_ucbvi_plans_as_its_pseudocode_does(settings, bonus, pool):
    env = gym.make(**RIVER, observe_step=False)
    agent = UCBVI(env, seed=0, pool=pool, episodes=100, **settings)
    history = literal.History(6, 4, 2, pool)
    for episode in range(25):
        expected = literal.ucbvi(history, bonus, *limits(agent))
        play(agent, env, history, episode)
        np.testing.assert_allclose(agent.learner.q.reshape(6, 4, 2), expected, atol=1e-6)


def test_ucbvi_counts_nothing_after_a_terminal_state():
    env = gym.make("FrozenLake-v1", max_episode_steps=8)
    agent = UCBVI(env, seed=0, bonus="bernstein", reward_range=(0, 1), return_range=(0, 1))
    history = literal.History(8, 16, 4, pool=True)
    for episode in range(150):
        play(agent, env, history, episode)
    expected = literal.ucbvi(history, lambda n, sd: 1 / 8 / n + sd / n**0.5, *limits(agent))
    agent.act(env.reset()[0])
    np.testing.assert_allclose(agent.learner.q.reshape(8, 16, 4), expected, atol=1e-6)


def test_net_ucbvi_is_ucbvi_on_the_cells():
    env = gym.make("regretgym/Ambulance-v0", horizon=3, observe_step=False)
    agent = NetUCBVI(env, seed=0, epsilon=0.1)
    history, unit = literal.History(3, 10, 10, pool=True), agent.bounds.span() / 3
    for episode in range(120):
        play(agent, env, history, episode, cell=lambda point: min(int(point[0] * 10), 9))
    expected = literal.ucbvi(history, lambda n, _: unit / n**0.5, *limits(agent))
    action = agent.act(env.reset()[0])
    assert agent.learner.evidence.counts.edge_count.shape[1] > 64  # it has had to grow
    np.testing.assert_allclose(agent.learner.q.reshape(3, 10, 10), expected)
    assert action[0] * 10 % 1 == pytest.approx(0.5)


@pytest.mark.parametrize("shape", [0.05, 0.7, 1.0, 2.5, 1e6])
def test_gamma_draws_have_the_gamma_distribution(shape):
    draw = bind(gamma, later=[0, 0, 0.0])
    assert stats.kstest([draw(7, i, shape) for i in range(20_000)], "gamma", (shape,)).pvalue > 1e-3


@pytest.mark.parametrize(("concentration", "pool"), [(0.3, True), (5.0, True), (1.0, False)])
def test_psrls_values_are_distributed_as_under_the_dense_posterior(concentration, pool):
    env = gym.make("FrozenLake-v1", desc=["SF", "HG"], max_episode_steps=3)
    bounds = {"reward_range": (-2, 1), "return_range": (-6, 3)}
    agent = PSRL(env, seed=0, concentration=concentration, pool=pool, **bounds)
    history, rng = literal.History(3, 4, 4, pool), np.random.default_rng(0)
    for episode in range(20):
        play(agent, env, history, episode)
    agent.start_episode()
    ours = np.array([(agent.act(0), agent.learner.q[0].copy())[1] for _ in range(5_000)])
    dense = [
        literal.psrl(history, rng, concentration, -0.5, 0.3, *limits(agent))[0].ravel()
        for _ in range(600)
    ]
    assert stats.ks_2samp(ours, dense, method="asymp").pvalue.min() > 1e-3


@pytest.mark.parametrize(
    ("agent_class", "settings"), [(UCBVI, {}), (UCBVI, {"bonus": "bernstein"}), (PSRL, {})]
)
@pytest.mark.parametrize("seed", range(3))
class TestDefaultsLearn:
    def test_river_swim(self, agent_class, settings, seed):
        river = {"id": "regretgym/RiverSwim-v0", "n_states": 12, "horizon": 40}
        assert regrets(agent_class, 600, seed, settings, **river)[-100:].mean() < 0.1

    def test_deep_sea(self, agent_class, settings, seed):
        sea = {"id": "regretgym/DeepSea-v0", "size": 12, "instance": seed}
        assert regrets(agent_class, 600, seed, settings, **sea)[-100:].mean() < 0.1

    def test_a_bandit_whose_best_arm_often_fails(self, agent_class, settings, seed):
        transitions, rewards = np.zeros((3, 2, 3)), np.zeros((3, 2))
        transitions[1:, :, 2], rewards[1] = 1, 1
        transitions[0] = [[0, 0.3, 0.7], [0, 0.5, 0.5]]
        bandit = {"transitions": transitions, "rewards": rewards, "horizon": 2}
        late = regrets(agent_class, 2_000, seed, settings, id="regretgym/Tabular-v0", **bandit)
        assert late[-500:].mean() < 0.04


@pytest.mark.parametrize("agent_class", [NetUCBVI, PSRL])
def test_a_net_finds_the_oil(agent_class):
    oil = {"id": "regretgym/Oil-v0"}
    assert (
        regrets(agent_class, 5_000, **oil)[-500:].mean() < regrets(Random, 500, **oil).mean() / 10
    )


def test_predict_plays_what_was_learned_and_not_what_is_untried():
    env = gym.make("regretgym/RiverSwim-v0")
    agent = UCBVI(env, seed=0)
    agent.observe([0, 0], 0, 0.005, [1, 0], False)
    assert agent.predict([0, 0])[0] == 0
    assert agent.act([0, 0]) == 1
    agent.learn(episodes=500)
    policy = agent.predict(np.argwhere(np.ones((20, 6))))[0].reshape(20, 6)
    best = regretgym.oracle(env)
    assert best.evaluate(policy) > 0.99 * best.v(0, 0)


@pytest.mark.parametrize(
    ("agent_class", "settings", "message"),
    [
        (UCBVI, {"bonus": "bernstien"}, "Did you mean 'bernstein'"),
        (UCBVI, {"scale": -1}, "scale must be"),
        (UCBVI, {"episodes": 0}, "episodes must be"),
        (UCBVI, {"pool": "no"}, "pool must be"),
        (PSRL, {"concentration": 0}, "concentration must be"),
        (PSRL, {"concentration": 1e12}, "concentration must be"),
        (PSRL, {"scale": float("nan")}, "scale must be"),
        (NetUCBVI, {}, "needs a Box of states"),
    ],
)
def test_bad_settings_are_named(agent_class, settings, message):
    with pytest.raises(ValueError, match=message):
        agent_class(gym.make(**RIVER), **settings)


def test_a_net_too_fine_for_memory_is_refused():
    with pytest.raises(ValueError, match="cells a side"):
        PSRL(gym.make("regretgym/Oil-v0"), epsilon=1e-6)

"""Thompson sampling, optimism and certainty equivalence on LQR."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from literal.lqr import Controller, optimistic_offsets, thompson_sampling
from scipy import stats
from scipy.optimize import minimize

import regretgym
from regretgym.agents import LQRCE, LQROFU, LQRTS

ID = "regretgym/LQR-v0"
SMALL = {
    "A": [[1.1, 0.3], [0, 0.9]],
    "B": [[0.2], [1]],
    "R": [1, 2, 3, 4],
    "noise_cov": [[1, 0.5], [0.5, 2]],
    "terminal_cost": 3,
    "initial_cov": 1,
    "horizon": 4,
}


def regrets(agent_class, episodes, seed=0, settings=None, **arguments):
    """Each episode's regret, as a share of the optimal cost."""
    env = regretgym.RecordRegret(gym.make(ID, **arguments))
    agent_class(env, seed=seed, **settings or {}).learn(episodes=episodes)
    best = regretgym.oracle(env)
    return np.array(env.episode_regrets) / -best.evaluate(best.gains)


def side_by_side(agent, offsets, episodes):
    """Show the transcription the agent's play; yield it, the step, and how the actions differ."""
    env, known = agent.env, agent.problem
    costs = known.state_cost, known.action_cost, known.terminal_cost
    literal = Controller(*costs, offsets, pool=agent.pool is not False, safe=agent.safe)
    for episode in range(episodes):
        observation, _ = env.reset(seed=episode)
        for step in range(known.horizon):
            action = agent.act(observation)
            yield literal, step, action - literal.mean_action(step, observation[:-1])
            reached, reward, terminated, _, _ = env.step(action)
            agent.observe(observation, action, reward, reached, terminated)
            literal.observe(step, observation[:-1], action, reached[:-1])
            observation = reached


@pytest.mark.parametrize("arguments", [SMALL, {"horizon": 8}])
@pytest.mark.parametrize("settings", [{}, {"pool": False}, {"safe": False}])
def test_thompson_sampling_acts_as_its_pseudocode_does(arguments, settings):
    if "pool" in settings:  # normal equations are singular at a fixed start
        arguments = arguments | {"initial_cov": 1}
    agent = LQRTS(gym.make(ID, **arguments), seed=0, **settings)
    draws = []

    def offsets(literal):
        draws.extend(agent.learner.planner.offsets[-1].ravel())
        return agent.learner.planner.offsets

    for literal, step, difference in side_by_side(agent, offsets, 40):
        if literal.is_ready(step):
            np.testing.assert_allclose(difference, 0, atol=1e-5)
    assert stats.kstest(np.trim_zeros(draws), "norm").pvalue > 1e-3


def test_the_first_inputs_are_small_probes():
    agent = LQRTS(gym.make(ID, initial=2), seed=0, pool=False)
    probes = [difference for _, _, difference in side_by_side(agent, lambda _: None, 11)]
    # A unit input costs what the first state does: 3 · 10 · 2² = 3u².
    assert stats.kstest(np.ravel(probes) / (0.3 * 40**0.5), "norm").pvalue > 1e-3


def test_certainty_equivalence_adds_fading_noise_to_the_estimates_gain():
    env = gym.make(ID, **SMALL)
    best, whitened = regretgym.oracle(env), []
    plain = side_by_side(LQRCE(env, seed=0, scale=0), lambda _: np.zeros((1, 2, 3)), 20)
    assert all(abs(off) < 1e-6 for literal, _, off in plain if literal.is_ready(0))
    noisy = side_by_side(LQRCE(env, seed=0), lambda _: np.zeros((1, 2, 3)), 300)
    for literal, step, difference in noisy:
        if literal.samples[0] > 200:
            P, B = best.P[step + 1], best.model.B[step]
            budget = 0.2 / len(literal.first_states) ** 0.5 * np.trace(P @ SMALL["noise_cov"])
            whitened.append(
                difference[0] * ((SMALL["R"][step] + B.T @ P @ B) / budget).item() ** 0.5
            )
    assert np.std(whitened) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("pool", "episodes"), [(True, 10), (False, 12)])
def test_optimism_acts_as_its_pseudocode_does(pool, episodes):
    agent = LQROFU(gym.make(ID, **SMALL), seed=0, pool=pool)
    search = partial(optimistic_offsets, radius=0.5 * 6**0.5, iterations=3)
    for literal, step, difference in side_by_side(agent, search, episodes):
        if literal.is_ready(step):
            np.testing.assert_allclose(difference, 0, atol=1e-4)


def test_the_optimistic_search_comes_close_to_a_general_optimisers():
    agent = LQROFU(gym.make(ID, **SMALL), seed=0, scale=1)
    *_, (literal, _, _) = side_by_side(agent, lambda _: np.zeros((1, 2, 3)), 30)
    agent.act([0, 0, 0])
    found = agent.learner.planner.offsets
    assert np.sum(found**2) <= 6 + 1e-9
    inside = {"type": "ineq", "fun": lambda u: 6 - u @ u}
    least = minimize(
        lambda u: literal.cost(u.reshape(1, 2, 3)), np.zeros(6), constraints=inside
    ).fun
    assert literal.cost(found) - least < 0.01 * (literal.cost(0 * found) - least)


def test_the_proofs_radius_grows_with_the_determinant():
    agent = LQRTS(gym.make(ID, **SMALL), seed=0, theory=True)
    plain = LQRTS(agent.problem, seed=0)
    for seed in range(12):
        state, reached = np.random.default_rng(seed).normal(size=(2, 2))
        for each in (agent, plain):
            each.observe([*state, 0.75], [seed], -1.0, [*reached, 1], True)
    agent.act([0, 0, 0]), plain.act([0, 0, 0])
    estimate = agent.learner.planner.estimate
    root_ratio = np.linalg.det(estimate.design[0]) / np.prod(estimate.prior[:3])
    radius = 2 * np.sqrt(2 * np.log(root_ratio / 0.05))
    np.testing.assert_allclose(
        agent.learner.planner.offsets, radius * plain.learner.planner.offsets
    )


def test_the_transcription_that_is_timed_learns_too():
    assert thompson_sampling(gym.make(ID).unwrapped.model, 60, seed=0)[20:].mean() > -700


def test_the_default_is_safe_where_the_textbook_sampler_blows_up():
    safe, textbook = (
        [620 * regrets(LQRTS, 20, seed, {"safe": safe}).sum() for seed in range(30)]
        for safe in (True, False)
    )
    assert np.median(safe) < 10_000
    assert max(safe) < 10 * np.median(safe)
    assert np.median(textbook) > 1_000 * np.median(safe)


SYSTEMS = {
    "boeing747": {"system": "boeing747"},
    "random": {"system": "random", "state_dim": 6},
    "time-varying": {"A": np.linspace(-1.2, 1.2, 20), "B": np.cos(np.arange(20)) + 0.3},
    "very unstable": {"A": [[3, 1], [0, 2]], "B": [0, 1]},
    "weak input": {"A": 1, "B": 1e-4, "R": 1e-8},
    "strong input": {"A": 1, "B": 1e3},
    "no noise": {"noise_cov": 0, "initial": [1, -2, 3]},
    "singular noise": {"system": "double-integrator", "noise_cov": [0, 1]},
    "terminal cost alone": {"Q": 0, "terminal_cost": 10},
    "uncontrollable part": {"A": [[1.1, 0], [0, 1]], "B": [1, 0]},
    "far start": {"initial": 1e4},
    "near start": {"initial": 1e-6},
    "long": {"horizon": 200},
}


@pytest.mark.parametrize("agent_class", [LQRTS, LQROFU, LQRCE])
@pytest.mark.parametrize("name", SYSTEMS)
def test_defaults_learn(agent_class, name):
    for seed in range(2):
        assert regrets(agent_class, 1_000, seed, **SYSTEMS[name])[-100:].mean() < 0.05


@pytest.mark.parametrize("variance", [2.0**-60, 2.0**60])
def test_the_size_of_the_noise_makes_no_difference(variance):
    np.testing.assert_allclose(regrets(LQRTS, 50, noise_cov=variance), regrets(LQRTS, 50), 1e-6)


def test_a_system_that_never_moves_is_left_alone():
    env = regretgym.RecordRegret(gym.make(ID, noise_cov=0))
    LQRTS(env, seed=0).learn(episodes=3)
    assert env.episode_regrets == [0, 0, 0]


def test_predict_plays_the_learned_gain_without_noise():
    env = gym.make(ID)
    agent = LQRCE(env, seed=0).learn(episodes=500)
    actions, _ = agent.predict(np.eye(3, 4))
    np.testing.assert_allclose(actions.T, regretgym.oracle(env).gains[0], atol=0.05)
    assert not agent.predict(np.zeros(4))[0].any()


@pytest.mark.parametrize(
    ("agent_class", "settings"),
    [
        (LQRTS, {"scale": -1}),
        (LQRTS, {"safe": "false"}),
        (LQRCE, {"probe": 0}),
        (LQRCE, {"regularization": 0}),
        (LQROFU, {"iterations": 0}),
    ],
)
def test_bad_settings_are_named(agent_class, settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
        agent_class(gym.make(ID), **settings)

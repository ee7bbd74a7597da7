from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from literal.privileged import matrix_rl, policy_iteration

import regretgym
from regretgym.agents import API, MatrixRL
from regretgym.agents.design import near_optimal_design

SMALL = {"n_states": 12, "n_actions": 3, "rank": 4, "horizon": 4}


def make(name="LowRank", **arguments):
    return gym.make(f"regretgym/{name}-v0", **arguments)


def told_only(agent_class, **knowledge):
    """The agent, with nothing of the model but these attributes."""
    methods = {"true_model": lambda _: SimpleNamespace(**knowledge)}
    return type(agent_class.__name__, (agent_class,), methods)


def episode(agent, env):
    (observation, _), ended = env.reset(), False
    while not ended:
        action = agent.act(observation)
        reached, reward, ended, *_ = env.step(action)
        agent.observe(observation, action, reward, reached, ended)
        yield *observation, action, reward, reached[1]
        observation = reached


def suboptimality(env, policy):
    best = regretgym.oracle(env)
    return best.model.initial @ best.v(0, np.arange(policy.shape[1])) - best.evaluate(policy)


@pytest.mark.parametrize("stationary", [True, False])
def test_matrix_rl_agrees_with_its_pseudocode(stationary):
    env = make(**SMALL, stationary=stationary)
    model, history = env.unwrapped.model, []
    psi = np.concatenate([model.psi, np.full((4, 12, 1), 1 / 12)], axis=2)
    agent = MatrixRL(env, seed=0, scale=0.05, regularization=0.3)
    env.reset(seed=0)
    for _ in range(15):
        q, cores = matrix_rl(model.phi, psi, history, stationary, 0.3, 0.05 * 4)
        assert agent.core_matrix[0] == pytest.approx(cores[0], abs=1e-9)
        steps = list(episode(agent, env))
        assert agent.learner.q.reshape(q.shape) == pytest.approx(q, abs=1e-9)
        assert [a for _, _, a, *_ in steps] == [q[h, s].argmax() for h, s, *_ in steps]
        history += steps


def test_matrix_rl_learns_the_core_matrix_from_psi_in_any_basis_and_nothing_else():
    model = make(**SMALL).unwrapped.model
    mixing = np.random.default_rng(0).normal(size=(4, 4)) + 2 * np.eye(4)
    envs = [regretgym.RecordRegret(make(**SMALL)) for _ in range(3)]
    duplicated = np.concatenate([model.psi * [1e-8, 1, 1e8, 1], model.psi, 0 * model.psi], axis=2)
    agents = [
        told_only(MatrixRL, psi=psi)(env, seed=0, scale=3.0)
        for psi, env in zip((model.psi @ mixing, model.psi, duplicated), envs, strict=True)
    ]
    assert not agents[0].core_matrix.any() and not agents[0].reward_weights.any()
    for agent in agents:
        agent.learn(episodes=20_000)
    assert agents[0].core_matrix[0, :, :4] @ mixing.T == pytest.approx(np.eye(4), abs=0.1)
    assert agents[0].reward_weights[0] == pytest.approx(model.theta[0], abs=1e-4)
    assert envs[0].episode_regrets == envs[1].episode_regrets == envs[2].episode_regrets


@pytest.mark.parametrize("name", ["LowRank", "LowRankLock"])
def test_matrix_rl_stays_optimistic_with_the_proofs_constants(name):
    env = make(name, **SMALL)
    best = regretgym.oracle(env).q(*np.indices((4, 12, 3))).reshape(4, -1)
    agent, excess = MatrixRL(env, seed=0, theory=True), []
    for episodes in (1, 10, 100, 1000, 20_000):
        above = agent.learn(episodes=episodes).learner.q - best
        assert above.min() >= 0
        excess.append(above.mean())
    assert excess[-1] < excess[0] / 10


@pytest.mark.parametrize("name", ["LowRank", "LowRankLock"])
def test_matrix_rl_learns_by_default_and_predicts_what_it_learned(name):
    env = regretgym.RecordRegret(make(name))
    agent = MatrixRL(env, seed=0).learn(episodes=1000)
    assert np.mean(env.episode_regrets[500:]) < 0.01
    policy = agent.predict(np.indices((10, 100)).reshape(2, -1).T)[0].reshape(10, 100)
    assert suboptimality(env, policy) < 0.01


@pytest.mark.parametrize("seed", range(12))
def test_a_design_is_small_and_bounds_every_leverage(seed):
    rng = np.random.default_rng(seed)
    rank = rng.integers(1, 40)
    plain = rng.normal(size=(rng.integers(rank, 3000), rank))
    plain /= np.linalg.norm(plain, axis=1, keepdims=True) ** (seed % 2)
    awkward = np.hstack([plain * 10.0 ** rng.integers(-8, 8, rank), plain[:, :1], 0 * plain])
    core, shares, estimator = near_optimal_design(awkward)
    gram = plain[core].T * shares @ plain[core]
    assert shares.sum() == pytest.approx(1) and shares.min() > 0
    assert np.einsum("ij,ji->i", plain, np.linalg.solve(gram, plain.T)).max() <= 2 * rank + 1e-6
    assert len(core) <= 4 * rank
    targets = rng.normal(size=len(core))
    fitted = plain @ np.linalg.solve(gram, plain[core].T @ (shares * targets))
    assert awkward @ (estimator @ targets) == pytest.approx(fitted, abs=1e-6)


def test_features_that_are_all_zero_get_weights_of_zero():
    assert not near_optimal_design(np.zeros((5, 3))).estimator.any()


def test_api_agrees_with_policy_iteration_over_all_steps():
    env = make(**SMALL, stationary=False, misspecification=0.1)
    model = env.unwrapped.model
    designs = [near_optimal_design(phi.reshape(-1, 4))[:2] for phi in model.phi]
    policy, weights = policy_iteration(model, designs, 20_000, np.random.default_rng(0))
    agent = API(env, seed=0, rollouts=20_000)
    assert agent.weights == pytest.approx(weights, abs=0.02)
    assert np.mean(agent.policy == policy) > 0.9


def test_api_uses_only_the_simulator_and_counts_every_call():
    env, drawn = make(**SMALL), []

    def sample(step, states, actions, rng):
        drawn.append(len(states))
        return env.unwrapped.model.sample(step, states, actions, rng)

    agent = told_only(API, sample=sample)(env, seed=0, rollouts=20_000)
    assert agent.learn(episodes=3).simulator_calls == sum(drawn) >= 20_000 * 4 * (1 + 2 + 3 + 4)
    assert "oracle" not in vars(env.unwrapped.model)


def test_api_needs_no_more_calls_for_more_states():
    envs = [make(n_states=n_states) for n_states in (100, 10_000)]
    few, many = (API(env, seed=0) for env in envs)
    assert many.simulator_calls <= 2 * few.simulator_calls
    assert max(suboptimality(envs[0], few.policy), suboptimality(envs[1], many.policy)) < 0.01


def test_api_opens_the_lock_and_plays_its_policy():
    env = regretgym.RecordRegret(make("LowRankLock", horizon=20))
    agent = API(env, seed=0, rollouts=10).learn(episodes=20)
    assert suboptimality(env, agent.policy) == pytest.approx(0, abs=1e-12)
    assert env.episode_returns == pytest.approx([1] * 20)


def test_api_with_the_proofs_rollouts_is_as_accurate_as_promised():
    env = make(**SMALL)
    agent = API(env, seed=0, theory=True, accuracy=0.01)
    model, values = env.unwrapped.model, np.zeros(12)
    for step in reversed(range(4)):
        q = model.backup(step, values)
        core = near_optimal_design(model.phi[step].reshape(-1, 4)).core
        assert np.abs(model.phi[step] @ agent.weights[step] - q).ravel()[core].max() < 0.01 * 4
        values = q[np.arange(12), agent.policy[step]]
    finer = API(env, seed=0, theory=True, accuracy=0.005)
    assert finer.simulator_calls == pytest.approx(4 * agent.simulator_calls, rel=0.01)


@pytest.mark.parametrize(
    ("agent", "settings"),
    [
        (MatrixRL, {"scale": -1}),
        (MatrixRL, {"regularization": 0}),
        (MatrixRL, {"theory": "false"}),
        (MatrixRL, {"delta": 2}),
        (API, {"rollouts": 0}),
        (API, {"rollouts": 10**10}),
        (API, {"accuracy": 0}),
        (API, {"accuracy": 1e-6, "theory": True}),
        (API, {"delta": 0}),
    ],
)
def test_bad_settings_are_named(agent, settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        agent(make(**SMALL), **settings)


def test_problems_without_what_they_need_are_refused():
    with pytest.raises(ValueError, match="features of the next state"):
        MatrixRL(make("HardTree", horizon=3))
    with pytest.raises(ValueError, match="finitely many states"):
        API(make("ContinuousLowRank"))

import copy
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from literal.function_classes import dqn_sweep, lsvi_phe, network
from scipy.stats import ks_2samp
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

import regretgym
from regretgym.agents import LSVI, LSVIPHE, RLSVI, BootDQN, OptLSVI
from regretgym.agents.function_classes import MLP, Regressor

SMALL = MLP(hidden=8, updates=4, updates_per_sweep=2, batch_size=8)


class PlainRidge:
    """A regressor that owes nothing to scikit-learn, and is quick enough to fit by the thousand."""

    def __init__(self, alpha=0.01):
        self.alpha = alpha

    def fit(self, x, y):
        self.theta = np.linalg.solve(x.T @ x + self.alpha * np.eye(x.shape[1]), x.T @ y)

    def predict(self, x):
        return x @ self.theta


def make(name, **arguments):
    return regretgym.RecordRegret(gym.make(f"regretgym/{name}-v0", **arguments))


def taught(agents, env, episodes):
    """Show all the agents the same uniform play, and return it."""
    rng, history = np.random.default_rng(0), []
    for episode in range(episodes):
        observation, over = env.reset(seed=episode)[0], False
        while not over:
            action = int(rng.integers(env.action_space.n))
            reached, reward, over, _, _ = env.step(action)
            for agent in agents:
                agent.observe(observation, action, reward, reached, over)
            history.append((*observation, action, reward, reached[1]))
            observation = reached
    return history


def planned_q(agent):
    """A new episode's Q, with shape (H, S, A)."""
    learner, problem = agent.learner, agent.problem
    if agent.function_class is None:
        agent.act(np.array([0, 0]))
        return learner.q.reshape(problem.horizon, problem.n_states, -1).copy()
    learner.plan()
    states = np.arange(problem.n_states)[:, None]
    return np.array([[learner.q(h, state) for state in states] for h in range(problem.horizon)])


def succeeds_in_a_row(agent, times, within):
    """Rounding differs between processors and changes when learning succeeds, so wait for it."""
    returns = agent.env.episode_returns
    while len(returns) < within and sum(each > 0.5 for each in returns[-times:]) < times:
        agent.learn(episodes=1)
    return len(returns) < within


def differ(first, second):
    """Whether some entry has another distribution in the two samples."""
    first, second = (np.reshape(each, (len(each), -1)) for each in (first, second))
    return ks_2samp(first, second).pvalue.min() < 1e-3 / first.shape[1]


@pytest.mark.parametrize("pool", [True, False])
def test_greedy_lsvi_with_ridge_regression_equals_the_closed_form(pool):
    env, settings = make("RiverSwim", n_states=3, horizon=5), {"regularization": 0.5, "pool": pool}
    ridge = Ridge(alpha=0.5, fit_intercept=False)
    fitted, closed = LSVI(env, function_class=ridge, **settings), LSVI(env, **settings)
    taught([fitted, closed], env, 30)
    assert planned_q(closed).max() > 0.5
    assert np.allclose(planned_q(fitted), planned_q(closed))
    assert not hasattr(ridge, "coef_")


@pytest.mark.parametrize(("agent", "more"), [(LSVIPHE, {"samples": 3}), (RLSVI, {"pool": False})])
def test_perturbed_ridge_fits_agree_in_distribution_with_the_closed_form(agent, more):
    env, settings = make("RiverSwim", n_states=3, horizon=3), {"regularization": 0.5, **more}
    fitted = agent(env, 0, function_class=PlainRidge(0.5), scale=0.1, **settings)
    closed, wider = agent(env, 1, scale=0.1, **settings), agent(env, 1, scale=0.16, **settings)
    taught([fitted, closed, wider], env, 5)
    ours = [planned_q(fitted) for _ in range(600)]
    assert not differ(ours, [planned_q(closed) for _ in range(5000)])
    assert differ(ours, [planned_q(wider) for _ in range(5000)])


def test_lsvi_phe_on_dense_features_agrees_in_distribution_with_its_pseudocode():
    env, rng = make("RiverSwim", n_states=3, horizon=3), np.random.default_rng(0)
    phi, settings = rng.normal(size=(3, 2, 4)), {"samples": 2, "scale": 0.2, "regularization": 2}
    agent = LSVIPHE(env, 0, function_class=PlainRidge(2), features=phi, **settings)
    history = taught([agent], env, 3)
    ceilings, sigma = [agent.bounds.ceiling(h) for h in range(3)], 0.2 * agent.bounds.span()
    literal = [lsvi_phe(history, phi, ceilings, 2, sigma, 2, True, rng) for _ in range(1500)]
    assert not differ([planned_q(agent) for _ in range(400)], literal)


def test_each_member_of_boot_dqn_takes_the_steps_of_a_dqn_of_its_own():
    env = make("SparseMountainCar", horizon=40, observe_step=False)
    agent = BootDQN(env, 0, members=3, updates=3, batch_size=8, prior_scale=1, discount=0.9)
    agent.learn(episodes=1)
    learner, sweeps = agent.learner, []
    networks, seen = learner.ensemble, learner.history.seen
    seen.rewards[:] = np.linspace(0, 1, 40)
    members = [(network(networks._trained, m), network(networks._prior, m)) for m in range(3)]
    fit, fit_networks = learner.fit, networks.fit
    learner.fit = lambda rows, *rest: (sweeps.append(rows), fit(rows, *rest))
    networks.fit = lambda *arguments: (sweeps.append(arguments[3]), fit_networks(*arguments))
    learner.plan()
    rows, masks = sweeps
    assert 0.25 < masks.mean() < 0.75

    def scaled(states):
        return torch.tensor((states - (-0.3, 0)) / (0.9, 0.07), dtype=torch.float32)

    ours = learner.values(seen.steps, seen.states)
    for m, (trained, prior) in enumerate(members):
        columns = (
            scaled(seen.states[rows]),
            torch.tensor(seen.actions[rows]),
            torch.tensor(seen.rewards[rows]),
            scaled(seen.next_states[rows]),
            torch.tensor(masks[m]),
        )
        batches = list(zip(*(column.split(8) for column in columns), strict=True))
        dqn_sweep(trained, prior, batches, 0.9, (0, 1), 0.003)
        change = trained(scaled(seen.states)).detach().numpy()
        assert np.abs(change).max() > 0.01
        assert np.allclose(ours[m], change + prior(scaled(seen.states)).detach().numpy(), atol=1e-4)


def test_a_target_that_looks_ahead_stops_at_the_end_of_its_episode():
    agent = LSVI(make("MountainCar", horizon=3), 0, function_class=SMALL).learn(5)
    earned, last = agent.learner.history.look_ahead(np.arange(5), 3, 0.5)
    assert earned.tolist() == [-1.75, -1.5, -1, -1.5, -1]
    assert last.tolist() == [2, 2, 2, 4, 4]


@pytest.mark.parametrize(
    ("agent", "settings"),
    [
        (LSVIPHE, {"function_class": " MLP "}),
        (LSVIPHE, {"function_class": Regressor(PlainRidge, sweeps=3), "samples": 4}),
        (BootDQN, {}),
    ],
)
def test_deep_exploration_finds_the_treasure_and_predict_keeps_it(agent, settings):
    env = make("DeepSea", size=6)
    learner = agent(env, 0, **settings)
    assert succeeds_in_a_row(learner, times=10, within=200)
    observation, over = env.reset()[0], False
    while not over:
        observation, reward, over, _, _ = env.step(learner.predict(observation)[0])
    assert reward > 0.5


def test_the_mlp_form_drives_up_the_sparse_mountain():
    agent = LSVIPHE(make("SparseMountainCar"), 1001, function_class="mlp")
    assert succeeds_in_a_row(agent, times=4, within=60)


@pytest.mark.parametrize(
    ("build", "agent", "function_class", "settings"),
    [
        (lambda: make("DeepSea", size=4), LSVIPHE, SMALL, {}),
        (lambda: make("DeepSea", size=3), RLSVI, make_pipeline(ExtraTreeRegressor()), {}),
        (lambda: make("RiverSwim", horizon=4), LSVI, SMALL, {"epsilon": 0.3}),
        (lambda: make("MountainCar", horizon=60), RLSVI, ExtraTreesRegressor(1), {}),
        (lambda: make("MountainCar", horizon=4), RLSVI, KernelRidge(kernel="rbf"), {}),
        (lambda: make("MountainCar", horizon=4), RLSVI, PlainRidge(), {"features": "fourier"}),
        (lambda: make("MountainCar", horizon=4), RLSVI, SMALL, {"features": lambda h, s, a: s * a}),
        (lambda: make("LowRank", horizon=4), LSVIPHE, SMALL, {}),
    ],
)
def test_a_saved_or_copied_agent_goes_on_exactly(build, agent, function_class, settings, tmp_path):
    settings = {"function_class": function_class, **settings}
    first = agent(build(), 0, **settings)
    first.learn(2 * first.problem.horizon + 1).save(tmp_path / "agent.npz")
    others = [copy.deepcopy(first), agent.load(tmp_path / "agent.npz", build(), **settings)]
    first.predict(first.bookmark.observation)
    for each in (first, *others):
        each.learn(episodes=2)
    state = first.learner.history.seen.states[1]
    for other in others:
        assert all(map(np.array_equal, first.learner.history.seen, other.learner.history.seen))
        assert np.array_equal(first.learner.q(1, state), other.learner.q(1, state))


def test_the_networks_run_on_unbounded_observations_with_unknown_rewards():
    agent = LSVIPHE(gym.make("CartPole-v1"), 0, function_class=SMALL).learn(episodes=4)
    assert agent.learner.history.seen.ended.sum() == 4
    assert agent.learner.ensemble.unit > 10


def test_a_regressor_needs_no_torch():
    code = (
        "import sys, regretgym.agents.function_classes.fitted, regretgym.agents.boot_dqn;"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


class Answers(PlainRidge):
    def __init__(self, answer):
        super().__init__()
        self.predict = lambda x: answer(len(x))


@pytest.mark.parametrize(
    ("function_class", "error", "words"),
    [
        (object(), TypeError, "has no fit and no predict method"),
        (type("Half", (), {"fit": print})(), TypeError, "has no predict method"),
        ("mpl", ValueError, "Did you mean 'mlp'"),
        (Answers(lambda n: np.full(n, np.nan)), ValueError, "function_class predicted NaN"),
        (Regressor(Answers(lambda n: np.full(n, np.inf)), sweeps=1), ValueError, "infinite"),
        (Answers(lambda n: np.zeros((n, 2))), ValueError, r"predicted \d+ numbers for \d+ rows"),
        (MLP(learning_rate=1e30, updates_per_sweep=4), ValueError, "function_class predicted"),
        (MLP(hidden=(10**5, 10**5)), ValueError, "GB of memory"),
        (Regressor(DecisionTreeRegressor(), lookahead=4), ValueError, "lookahead needs sweeps"),
    ],
)
def test_a_bad_function_class_gets_an_error_that_says_so(function_class, error, words):
    with pytest.raises(error, match=words):
        LSVIPHE(make("RiverSwim", horizon=3), 0, function_class=function_class).learn(episodes=3)


@pytest.mark.parametrize(
    "settings", [{"hidden": ()}, {"hidden": [8, 0]}, {"lookahead": 0}, {"mask_probability": 0}]
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        BootDQN(make("RiverSwim"), **settings)


def test_an_agent_with_a_bonus_takes_no_function_class():
    with pytest.raises(ValueError, match="takes no function_class"):
        OptLSVI(make("RiverSwim"), function_class="mlp")

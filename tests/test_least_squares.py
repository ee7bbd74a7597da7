"""The least-squares agents: against their pseudocode, under strain, and on bad input."""

import pickle
import subprocess
import sys
from fractions import Fraction
from pkgutil import resolve_name

import gymnasium as gym
import numpy as np
import pytest
from literal.least_squares import LiteralLSVI
from scipy.stats import ks_2samp

import regretgym
from regretgym import registry
from regretgym.agents import LSVI, LSVIPHE, RLSVI, OptLSVI, OptRLSVI
from regretgym.agents.least_squares.one_hot import OneHotLSVI

NAMES = ["lsvi", "optlsvi", "rlsvi", "opt-rlsvi", "lsvi-phe"]


def make(name, **arguments):
    return regretgym.RecordRegret(gym.make(f"regretgym/{name}", **arguments))


def build(name, env, **settings):
    return resolve_name(registry.AGENTS[name].path)(env, seed=0, **settings)


def bare(observation):
    return int(observation[1]) if observation.dtype.kind == "i" else observation[:-1]


def play_uniformly(agent, episodes, seed=0):
    """Show the agent episodes of uniform play, and return their transitions."""
    env, rng, history = agent.env, np.random.default_rng(seed), []
    for episode in range(episodes):
        observation, _ = env.reset(seed=1000 * seed + episode)
        for step in range(agent.problem.horizon):
            action = int(rng.integers(agent.problem.n_actions))
            reached, reward, terminated, _, _ = env.step(action)
            agent.observe(observation, action, reward, reached, terminated)
            ended = terminated and step + 1 < agent.problem.horizon
            history.append((step, bare(observation), action, reward, bare(reached), ended))
            observation = reached
            if terminated:
                break
    return history


def replan(agent):
    agent.act(agent.env.reset(seed=0)[0])


def literal_twin(name, agent, phi, pool, **more):
    horizon, tuning = agent.problem.horizon, agent.tuning()
    ceilings = [agent.bounds.ceiling(step) for step in range(horizon)]
    return LiteralLSVI(name, phi, agent.problem.n_actions, ceilings, pool, tuning.scale(0), **more)


def unit_noise(agent):
    learner = agent.learner
    if isinstance(learner, OneHotLSVI):  # the largest of each coordinate's draws serves as one draw
        return [[learner.lifts] if learner.rule.samples() else []] * agent.problem.horizon
    return learner.regression.fit.noise


def remembered(features):
    """`Problem.features` is too slow to call once for every use."""
    seen = {}

    def phi(step, state, action):
        key = (step, np.asarray(state).tobytes(), action)
        if key not in seen:
            seen[key] = features(step, state, action)
        return seen[key]

    return phi


def assert_same_q(agent, literal, history):
    for step, state, *_ in history[:: max(1, len(history) // 13)]:
        np.testing.assert_allclose(agent.planned_q(step, state), literal.q(step, state), atol=1e-8)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("stationary", [True, False])
def test_dense_agents_match_their_pseudocode(name, stationary):
    env = make("LowRank-v0", n_states=90, n_actions=3, rank=7, horizon=4, stationary=stationary)
    cutoff = {"cutoff": 0.4} if name == "opt-rlsvi" else {}
    agent = build(name, env, scale=0.3, **cutoff)
    literal = literal_twin(name, agent, remembered(agent.problem.features), stationary, **cutoff)
    history = []
    for seed, episodes in enumerate([2, 60]):
        history += play_uniformly(agent, episodes, seed)
        replan(agent)
        literal.plan(history, unit_noise(agent))
        assert_same_q(agent, literal, history)


@pytest.mark.parametrize(
    ("name", "pool"), [*((name, True) for name in NAMES), ("lsvi", False), ("optlsvi", False)]
)
def test_one_hot_agents_match_their_pseudocode(name, pool):
    cutoff = {"cutoff": 0.4} if name == "opt-rlsvi" else {}
    env = make("RiverSwim-v0", n_states=4, horizon=6)
    agent = build(name, env, scale=0.1, pool=pool, discount=0.9, **cutoff)
    history = play_uniformly(agent, 20)
    replan(agent)
    phi = remembered(agent.problem.features)
    literal = literal_twin(name, agent, phi, pool, discount=0.9, **cutoff)
    literal.plan(history, unit_noise(agent))
    assert_same_q(agent, literal, history)


def test_one_hot_features_as_an_array_give_the_one_hot_form_with_terminal_states():
    arguments = {"transitions": "FrozenLake-v1", "horizon": 6}
    plain = OptLSVI(make("Tabular-v0", **arguments))
    dense = OptLSVI(
        make("Tabular-v0", **arguments), features=np.eye(64).reshape(16, 4, 64).tolist()
    )
    for agent in (plain, dense):
        history = play_uniformly(agent, 150)
        replan(agent)
    assert any(ended for *_, ended in history)
    for step, state in np.ndindex(3, 16):
        np.testing.assert_allclose(dense.planned_q(step, state), plain.planned_q(step, state))


def blend(step, state, action):
    return np.cos(np.arange(6) * (state.sum() + action + 1)) / 3


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("pool", [True, False])
def test_the_exact_form_on_a_box_matches_the_pseudocode(name, pool):
    env = make("ContinuousLowRank-v0", horizon=3, n_actions=2)
    agent = build(name, env, features=blend, pool=pool, incremental=False, scale=0.1)
    history = play_uniformly(agent, 100)
    replan(agent)
    literal = literal_twin(name, agent, blend, pool)
    literal.plan(history, unit_noise(agent))
    assert_same_q(agent, literal, history)


@pytest.mark.parametrize("name", NAMES)
def test_the_incremental_form_keeps_its_targets_until_the_information_has_grown(name):
    env = make("ContinuousLowRank-v0", horizon=3, n_actions=2)
    agent = build(name, env, features=blend, replan_growth=1.5, scale=0.1)
    literal = literal_twin(name, agent, blend, pool=True)
    history, targets, planned_at, replans = [], {}, 0.0, 0
    for episode in range(30):
        history += play_uniformly(agent, 1, episode)
        replan(agent)
        design = literal.design(0, history)[1]
        size = np.linalg.det(design.T @ design + 0.01 * np.eye(6)) ** (1 / 6)
        if size >= 1.5 * planned_at:
            targets, planned_at, replans = {}, size, replans + 1
        literal.plan_incrementally(history, unit_noise(agent), targets)
        assert_same_q(agent, literal, history[-3:])
    assert 3 < replans < 15


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", ["tiles", "fourier"])
def test_agents_on_a_basis_match_the_pseudocode(name, kind):
    env = make("ContinuousLowRank-v0", horizon=3, n_actions=2, state_dim=2)
    agent = build(name, env, features=kind, resolution=4, incremental=False, scale=0.1)
    history = play_uniformly(agent, 80)
    replan(agent)

    def features(step, state, action):
        phi = np.zeros(agent.feature_map.dimension)
        agent.feature_map.fill(step, state, action, phi)
        return phi

    literal = literal_twin(name, agent, remembered(features), True, discount=0.995, floors=[0] * 3)
    literal.plan(history, unit_noise(agent))
    assert_same_q(agent, literal, history)


@pytest.mark.parametrize(
    ("name", "env_id", "pool"),
    [
        ("rlsvi", "LowRank-v0", False),
        ("rlsvi", "LowRank-v0", True),
        ("lsvi-phe", "LowRank-v0", False),
        ("rlsvi", "RiverSwim-v0", False),
        ("lsvi-phe", "RiverSwim-v0", True),
    ],
)
def test_draws_agree_in_distribution_with_regression_on_perturbed_data(name, env_id, pool):
    sizes = {"rank": 3, "n_actions": 2} if env_id == "LowRank-v0" else {}
    env, samples = make(env_id, n_states=3, horizon=2, **sizes), 3 if name == "lsvi-phe" else 1
    more = {"samples": samples} if name == "lsvi-phe" else {}
    agent = build(name, env, pool=pool, scale=0.1, regularization=1, **more)
    history = play_uniformly(agent, 4)
    literal = literal_twin(name, agent, remembered(agent.problem.features), pool, regularization=1)
    ours, theirs, rng = [], [], np.random.default_rng(0)
    for _ in range(600):
        replan(agent)
        ours.append(agent.planned_q(0, 0))
        literal.plan_on_perturbed_data(history, samples, rng)
        theirs.append(literal.q(0, 0))
    for direction in ([1, 0], [0, 1], [1, -1]):
        first, second = np.dot(ours, direction), np.dot(theirs, direction)
        assert ks_2samp(first, second).pvalue > 1e-3
        assert first.std() == pytest.approx(second.std(), rel=0.15)


@pytest.mark.parametrize("stationary", [True, False])
def test_with_the_proofs_constants_optlsvi_stays_above_the_optimal_q(stationary):
    env = make("LowRank-v0", n_states=6, n_actions=2, rank=2, horizon=2, stationary=stationary)
    agent, best = OptLSVI(env, seed=0, theory=True, episodes=100_000), regretgym.oracle(env)
    for episodes in (1, 10, 100, 1000, 100_000):
        agent.learn(episodes=episodes)
        margins = [
            agent.planned_q(step, state) - best.q(step, state, [0, 1])
            for step, state in np.ndindex(2, 6)
        ]
        assert np.min(margins) > 0
    assert np.min(margins) < 0.2  # the bonus has shrunk, so this was no empty promise


def test_theory_sets_the_constants_of_the_proofs():
    env = make("LowRank-v0")
    beta = 10 * 10 * np.sqrt(np.log(2 * 10 * 10 * 500 / 0.05))
    for cls, scale in ((OptLSVI, beta), (OptRLSVI, beta * 10**0.5), (LSVIPHE, beta / 10**0.5)):
        regression = cls(env, theory=True, episodes=500).learner.regression
        assert regression.tuning.scale(0) == pytest.approx(scale)
        assert regression.tuning.regularization == 1
        assert len(regression.history.reward_sums) == 10
    assert regression.rule.samples() == 301
    assert OptRLSVI(env, theory=True, episodes=500).rule().cutoff == pytest.approx(1 / (10 * beta))


def exact_ridge(design, counts, rewards, regularization):
    """Fitted values and widths in rational arithmetic, by Gauss-Jordan elimination."""
    design = np.array([[Fraction(entry) for entry in row] for row in design])
    size = design.shape[1]
    weighted = design.T * [int(count) for count in counts]
    gram = weighted @ design + Fraction(regularization) * np.eye(size, dtype=int).astype(object)
    system = np.column_stack([gram, weighted @ [Fraction(each) for each in rewards], design.T])
    for i in range(size):
        system[i] /= system[i, i]
        for j in set(range(size)) - {i}:
            system[j] -= system[j, i] * system[i]
    squares = (design * system[:, size + 1 :].T).sum(axis=1)
    return (design @ system[:, size]).astype(float), np.sqrt(squares.astype(float))


@pytest.mark.parametrize(
    ("spoil", "tolerance"),
    [
        (lambda phi: phi, 1e-7),
        (lambda phi: np.concatenate([phi, phi, 0 * phi], axis=-1), 1e-7),
        (lambda phi: phi * [1e-8, 1, 1e8], 1e-7),
        # Here λ is 1e-21 of Σ's largest entry, far below what float64 resolves.
        (lambda phi: 1e6 * np.concatenate([phi, 4 * phi], axis=-1), 1e-5),
    ],
    ids=["plain", "duplicate and zero", "badly scaled", "large duplicates"],
)
def test_the_fit_is_accurate_after_a_million_updates(spoil, tolerance):
    # One state and one step, so that the regrets tell how often each action was taken.
    rewards, phi = np.array([0.2, 0.5, 0.6, 0.9]), np.random.default_rng(0).random((1, 4, 3))
    factors = {"phi": np.eye(4)[None], "psi": np.ones((1, 4)), "theta": rewards}
    env = make("LowRank-v0", horizon=1, **factors)
    agent = OptLSVI(env, seed=0, features=spoil(phi), scale=30).learn(episodes=1_000_000)
    counts = np.isclose(np.array(env.episode_returns)[:, None], rewards).sum(axis=0)
    replan(agent)
    fits, widths = exact_ridge(spoil(phi)[0], counts, rewards, 0.01)
    assert counts.sum() == 1_000_000
    expected = fits + agent.tuning().scale(0) * widths
    np.testing.assert_allclose(agent.planned_q(0, 0), expected, rtol=tolerance)


def test_memory_stops_growing_on_finite_states():
    agent = RLSVI(make("LowRank-v0"), seed=0).learn(episodes=500)
    size = len(pickle.dumps(agent.learner))
    assert len(pickle.dumps(agent.learn(episodes=3000).learner)) == size


@pytest.mark.parametrize("name", NAMES)
def test_only_directed_exploration_opens_the_lock(name):
    env = make("LowRankLock-v0", horizon=20)
    build(name, env, **({"epsilon": 0.1} if name == "lsvi" else {})).learn(episodes=600)
    opened = np.mean(np.array(env.episode_returns[-100:]) > 0.9)
    assert opened == 0 if name == "lsvi" else opened > 0.9


@pytest.mark.parametrize("cls", [OptLSVI, RLSVI, LSVIPHE])
def test_reward_noise_does_not_hide_the_treasure(cls):
    env = make("DeepSea-v0", size=14, stochastic=True)
    cls(env, seed=0).learn(episodes=6000)
    assert np.mean(np.array(env.episode_regrets[-500:]) > 0.1) < 0.3


def test_a_function_gives_the_same_run_as_the_environments_own_features():
    runs = [make("LowRank-v0", n_states=20, stationary=False) for _ in range(2)]
    phi = runs[0].unwrapped.model.phi
    RLSVI(runs[0], seed=0).learn(episodes=50)
    RLSVI(runs[1], seed=0, features=lambda h, s, a: phi[h, s, a].tolist()).learn(episodes=50)
    assert runs[0].episode_regrets == runs[1].episode_regrets


def test_a_function_on_many_states_is_called_only_where_the_agent_goes():
    runs, calls = [make("LowRank-v0", n_states=5000) for _ in range(2)], []
    phi = runs[0].unwrapped.model.phi
    RLSVI(runs[0], seed=0).learn(episodes=20)
    RLSVI(runs[1], seed=0, features=lambda *at: calls.append(at) or phi[at]).learn(episodes=20)
    assert runs[0].episode_regrets == runs[1].episode_regrets
    assert len(calls) < 3000


def test_an_agent_with_a_function_is_saved_without_it_and_goes_on_exactly(tmp_path):
    whole, before, after = (make("ContinuousLowRank-v0") for _ in range(3))
    RLSVI(whole, seed=0, features=blend).learn(300)
    agent = RLSVI(before, seed=0, features=blend).learn(123)
    pickle.loads(pickle.dumps(agent)).save(tmp_path / "agent")
    with pytest.raises(ValueError, match="features was code"):
        RLSVI.load(tmp_path / "agent", after)
    RLSVI.load(tmp_path / "agent", after, features=blend).learn(177)
    assert before.episode_regrets + after.episode_regrets == whole.episode_regrets


def test_a_saved_linear_agent_loads_in_a_fresh_process(tmp_path):
    RLSVI(make("MountainCar-v0"), seed=0, resolution=3).save(tmp_path / "agent")
    code = "import sys; from regretgym.agents import RLSVI; RLSVI.load(sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "agent"]).returncode == 0


def test_features_that_change_with_the_step_are_not_pooled():
    env = make("ContinuousLowRank-v0", horizon=4)
    changing = {"features": lambda step, state, action: [1.0, step == 2]}
    assert len(LSVI(env, **changing).learner.regression.history.reward_sums) == 4
    assert len(LSVI(env, features=blend).learner.regression.history.reward_sums) == 1
    with pytest.raises(ValueError, match="same at every step"):
        LSVI(env, pool=True, **changing)


def with_fault(value):
    phi = np.ones((6, 2, 3))
    phi[4, 1, 2] = value
    return phi


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": with_fault(np.nan)}, r"features\[4, 1, 2\] is nan"),
        ({"features": with_fault(1e200)}, r"features\[4, 1, 2\] is 1e\+200"),
        ({"features": np.ones((2, 6, 3))}, r"shape \(2, 6, 3\).*S=6 and A=2"),
        ({"features": np.ones((6, 2, 0))}, r"shape \(6, 2, 0\)"),
        (
            {"features": lambda h, s, a: with_fault(np.inf)[s, a]},
            r"features\(0, 4, 1\)\[2\] is inf",
        ),
        ({"features": lambda h, s, a: np.ones(2 + (h == 3))}, r"features\(3, 0, 0\).*length 2"),
        ({"features": lambda h, s, a: np.ones((2, 2))}, r"has shape \(2, 2\)"),
        ({"features": lambda h, s, a: 1.0}, "must be a vector"),
        ({"features": "tile"}, "Did you mean 'tiles'"),
        ({"features": "RBF"}, "need a Box"),
        ({"resolution": 5}, "resolution and tilings need"),
        ({"theory": True, "scale": 0.1}, "theory=True sets scale"),
        ({"theory": "false"}, "theory must be True or False"),
        ({"regularization": 0}, "regularization must be"),
        ({"discount": 1.5}, "discount must be"),
        ({"replan_growth": 0.5}, "replan_growth must be"),
        ({"function_class": "mlp"}, "takes no function_class"),
        ({"features": lambda h, s, a: np.ones(100_000)}, "GB of memory"),
    ],
)
def test_bad_settings_get_an_error_that_names_the_place(settings, message):
    with pytest.raises(ValueError, match=message):
        OptLSVI(make("RiverSwim-v0"), **settings)


def test_a_function_that_fails_later_names_the_state():
    def features(step, state, action):
        return np.array([1.0, np.nan if is_broken else 0.0])

    is_broken = False
    agent = RLSVI(make("ContinuousLowRank-v0"), features=features)
    is_broken = True
    with pytest.raises(ValueError, match=r"features\(0, .*, 0\)\[1\] is nan"):
        agent.learn(1)

"""RiverSwim, DeepSea and Tabular: their values, against independent methods."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from scipy.optimize import linprog

import regretgym


def make(name, **arguments):
    return gym.make(f"regretgym/{name}", **arguments)


def value_by_linear_program(transitions, rewards, initial):
    """Maximise reward over occupancy measures: no backward induction."""
    horizon, n_states, n_actions = rewards.shape
    flow = np.zeros((horizon, n_states, horizon, n_states, n_actions))
    for step, state in itertools.product(range(horizon), range(n_states)):
        flow[step, state, step, state] = 1
        if step:
            flow[step, state, step - 1] = -transitions[step - 1, :, :, state]
    inflow = np.concatenate([initial, np.zeros((horizon - 1) * n_states)])
    return -linprog(-rewards.ravel(), A_eq=flow.reshape(len(inflow), -1), b_eq=inflow).fun


def arrays_of(model):
    steps = range(model.horizon)
    return np.array([*map(model.transitions, steps)]), np.array([*map(model.rewards, steps)])


def random_mdp(seed, horizon=4, n_states=5, n_actions=3):
    rng = np.random.default_rng(seed)
    return {
        "transitions": rng.dirichlet(np.full(n_states, 0.3), (horizon, n_states, n_actions)),
        "rewards": rng.normal(size=(horizon, n_states, n_actions)),
        "initial": rng.dirichlet(np.ones(n_states)),
    }


@pytest.mark.parametrize(
    ("variant", "n_states", "horizon", "published"),
    [
        ("tabularl", 6, 20, 3.397263959151),
        ("tabularl", 12, 40, 3.878713743618),
        ("osband", 6, 20, 2.038623),
        ("osband", 12, 40, 2.328271),
        ("strehl", 6, 20, 3653.374456),
        ("strehl", 12, 40, 2489.893565),
        ("ayoub", 6, 20, 3.469198),
        ("ayoub", 12, 40, 2.382486),
    ],
)
def test_river_swim_has_its_reference_values(variant, n_states, horizon, published):
    best = regretgym.oracle(
        make("RiverSwim-v0", n_states=n_states, horizon=horizon, variant=variant)
    )
    assert best.v(0, 0) == pytest.approx(published, abs=1e-11 if variant == "tabularl" else 1e-6)
    assert value_by_linear_program(*arrays_of(best.model), best.model.initial) == pytest.approx(
        published, rel=1e-5
    )
    assert best.tolerance == 0.0


def test_deep_sea_has_its_reference_values():
    assert regretgym.oracle(make("DeepSea-v0", size=30)).v(0, 0) == pytest.approx(0.99, abs=1e-12)
    best = regretgym.oracle(make("DeepSea-v0", stochastic=True))
    assert best.v(0, 0) == pytest.approx(0.380907273401, abs=1e-12)
    assert best.evaluate(best.model.right_action) == pytest.approx(0.377420489, abs=1e-9)
    assert value_by_linear_program(*arrays_of(best.model), best.model.initial) == pytest.approx(
        best.v(0, 0)
    )


@pytest.mark.parametrize(("size", "instance"), [(2, 0), (5, 1), (12, 42)])
def test_deep_sea_steps_as_bsuites_does(size, instance):
    from bsuite.environments.deep_sea import DeepSea

    ours = make("DeepSea-v0", size=size, instance=instance, observation="grid")
    theirs = DeepSea(size, mapping_seed=instance)
    best, rng = regretgym.oracle(ours), np.random.default_rng(0)
    treasures = 0
    for episode in range(60):
        grid, _ = ours.reset(seed=episode)
        assert np.array_equal(grid, theirs.reset().observation)
        for step in range(size):
            action = best.action(step, grid[step].argmax()) ^ int(rng.random() < 0.1)
            grid, reward, terminated, _, _ = ours.step(action)
            expected = theirs.step(action)
            assert np.array_equal(grid, expected.observation)
            assert (reward, terminated) == (pytest.approx(expected.reward), expected.last())
        treasures += reward > 0.5
    assert 0 < treasures < 60


def test_stochastic_deep_sea_has_bsuites_distribution_of_returns():
    from bsuite.environments.deep_sea import DeepSea
    from scipy.stats import ks_2samp

    ours, theirs = (
        make("DeepSea-v0", size=4, stochastic=True),
        DeepSea(4, False, seed=0, mapping_seed=0),
    )
    right = ours.unwrapped.model.right_action
    ours.reset(seed=0)
    returns = np.zeros((2, 3000))
    for episode in range(3000):
        (_, column), grid = ours.reset()[0], theirs.reset().observation
        for step in range(4):
            goes_left = episode % 3 == 0
            (_, column), reward, *_ = ours.step(right[step, column] ^ goes_left)
            outcome = theirs.step(right[step, grid[step].argmax()] ^ goes_left)
            grid = outcome.observation
            returns[:, episode] += reward, outcome.reward
    assert ks_2samp(*returns.round(9)).pvalue > 0.01


@pytest.mark.parametrize("seed", range(5))
def test_a_users_mdp_has_the_value_of_its_linear_program(seed):
    mdp = random_mdp(seed)
    best = regretgym.oracle(make("Tabular-v0", **mdp))
    value = value_by_linear_program(**mdp)
    assert mdp["initial"] @ best.v(0, np.arange(5)) == pytest.approx(value)
    assert best.evaluate(best.action(np.arange(4)[:, None], np.arange(5))) == pytest.approx(value)
    np.testing.assert_allclose(arrays_of(best.model)[0], mdp["transitions"], atol=1e-15)


def test_evaluate_agrees_with_the_forward_distribution():
    mdp = random_mdp(0)
    policy = np.random.default_rng(1).dirichlet(np.ones(3), (4, 5))
    states, value = mdp["initial"], 0.0
    for step in range(4):
        pairs = states[:, None] * policy[step]
        value += np.sum(pairs * mdp["rewards"][step])
        states = np.einsum("sa,sat->t", pairs, mdp["transitions"][step])
    best = regretgym.oracle(make("Tabular-v0", **mdp))
    assert best.evaluate(policy.tolist()) == pytest.approx(value)
    assert best.evaluate([2] * 5) == pytest.approx(best.evaluate(np.eye(3)[[2] * 5]))
    with pytest.raises(ValueError, match="policy must hold"):
        best.evaluate([0, 1])


def test_samples_follow_the_transition_probabilities():
    from scipy.stats import chisquare

    mdp = random_mdp(0, n_states=9) | {"transitions": np.full((9, 3, 1), 1.0) * np.arange(9) / 36}
    reached, _, _ = make("Tabular-v0", **mdp).unwrapped.model.sample(0, 2, [1] * 36_000, 0)
    counts = np.bincount(reached, minlength=9)
    assert counts[0] == 0
    assert chisquare(counts[1:], 1000 * np.arange(1, 9)).pvalue > 0.01


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Taxi-v4", "CliffWalking-v1"])
def test_a_toy_text_table_has_the_values_that_gymnasiums_own_environment_pays(name):
    theirs = gym.make(name, max_episode_steps=40)
    best = regretgym.oracle(make("Tabular-v0", transitions=theirs))
    policy = best.action(np.arange(40)[:, None], np.arange(theirs.observation_space.n))
    theirs.reset(seed=0)
    starts, returns = [], []
    for _ in range(600):
        state, _ = theirs.reset()
        starts.append(state)
        returns.append(0.0)
        for step in range(40):
            state, reward, terminated, _, _ = theirs.step(policy[step, state])
            returns[-1] += reward
            if terminated:
                assert best.v(step + 1, state) == 0
                break
    errors = np.array(returns) - best.v(0, starts)
    assert abs(errors.mean()) <= 4 * errors.std() / np.sqrt(600) + 1e-9


def test_a_terminal_state_ends_the_episode_and_is_worth_nothing():
    env = make(
        "Tabular-v0", transitions=[[[0, 1]], [[0, 1]]], rewards=[[2], [9]], horizon=5, terminal=[1]
    )
    env.reset()
    assert env.step(0)[1:3] == (2.0, True)
    assert regretgym.oracle(env).v(0, [0, 1]).tolist() == [2.0, 0.0]


def test_lists_and_float32_give_the_same_problem_as_clean_arrays():
    mdp = random_mdp(3)
    values = [
        regretgym.oracle(make("Tabular-v0", **{key: form(mdp[key]) for key in mdp})).v(0, 0)
        for form in (np.array, np.float32, np.ndarray.tolist, np.asfortranarray)
    ]
    assert values == pytest.approx([values[0]] * 4, abs=1e-6)


def test_large_problems_are_ordinary():
    river = regretgym.oracle(make("RiverSwim-v0", n_states=10_000, horizon=50))
    assert river.v(0, 0) == pytest.approx(50 * 0.005)
    assert regretgym.oracle(make("DeepSea-v0", size=1000)).v(0, 0) == pytest.approx(0.99)
    with pytest.raises(ValueError, match="Dense transitions"):
        make("RiverSwim-v0", n_states=100_000).unwrapped.model.transitions(0)


def broken(**changes):
    return {"transitions": np.full((2, 1, 2), 0.5), "rewards": [[0], [1]], "horizon": 3} | changes


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("Tabular-v0", {}, "needs transitions"),
        (
            "Tabular-v0",
            broken(transitions=[[[0.5, 0.5]], [[0.5, 0.4]]]),
            r"transitions\[1, 0\] sums to 0.9",
        ),
        ("Tabular-v0", broken(transitions=[[[1.5, -0.5]]] * 2), r"transitions\[0, 0, 1\] is -0.5"),
        ("Tabular-v0", broken(transitions=np.ones((2, 1, 3)) / 3), r"shape \(S, A, S\)"),
        ("Tabular-v0", broken(rewards=[[0], [np.nan]]), r"rewards\[1, 0\] is nan"),
        ("Tabular-v0", broken(rewards=[0, 1, 2]), "rewards must have shape"),
        ("Tabular-v0", broken(rewards=np.zeros((4, 2, 1))), "rewards has 4 steps"),
        ("Tabular-v0", broken(horizon=None), "needs horizon"),
        ("Tabular-v0", broken(initial=2), "initial must be a whole number from 0 to 1"),
        ("Tabular-v0", {"transitions": "CartPole-v1"}, "P table"),
        ("RiverSwim-v0", {"horizon": 0}, "horizon must be a whole number from 1"),
        ("RiverSwim-v0", {"n_states": 2.5}, "n_states must be a whole number"),
        ("RiverSwim-v0", {"n_states": 10**12}, "GB of memory"),
        ("RiverSwim-v0", {"variant": "osbond"}, "Did you mean 'osband'"),
        ("DeepSea-v0", {"size": 10**6}, "GB of memory"),
        ("DeepSea-v0", {"stochastic": "false"}, "stochastic must be True or False"),
    ],
)
def test_bad_arguments_are_named(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        make(name, **arguments)


@pytest.mark.parametrize("action", [-1, 2, 0.5])
def test_an_action_out_of_range_is_refused(action):
    env, vector = make("RiverSwim-v0"), gym.make_vec("regretgym/RiverSwim-v0", 2)
    env.reset()
    vector.reset()
    with pytest.raises(ValueError, match="from 0 to 1"):
        env.step(action)
    with pytest.raises(ValueError, match=r"actions\[1\] must be .*from 0 to 1"):
        vector.step([0, action])
    with pytest.raises(ValueError, match="from 0 to 1"):
        regretgym.oracle(env).q(0, 0, action)

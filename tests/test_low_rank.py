import itertools
import re
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import linprog
from scipy.stats import chisquare

import regretgym

SMALL = {"n_states": 12, "n_actions": 3, "rank": 4, "horizon": 4}


def make(name="LowRank", **arguments):
    return gym.make(f"regretgym/{name}-v0", **arguments)


def model_of(name="LowRank", **arguments):
    return make(name, **arguments).unwrapped.model


def own_factors(signed=False, timed=()):
    """Valid factors whose columns of ψ are no distributions."""
    rng = np.random.default_rng(0)
    steps = {name: (4,) if name in timed else () for name in ("phi", "psi", "theta")}
    basis = rng.normal(size=(3, 3)) if signed else np.diag([0.5, 2, 7])
    return {
        "phi": rng.dirichlet(np.ones(3), (*steps["phi"], 6, 2)) @ basis,
        "psi": rng.dirichlet(np.ones(6), (*steps["psi"], 3)).swapaxes(-1, -2)
        @ np.linalg.inv(basis).T,
        "theta": rng.random((*steps["theta"], 3)) @ np.linalg.inv(basis).T,
    }


def linear_mdp(model):
    return (
        np.einsum("hsad,htd->hsat", model.phi, model.psi),
        np.einsum("hsad,hd->hsa", model.phi, model.theta),
    )


def true_mdp(model):
    steps = range(model.horizon)
    return np.array([*map(model.transitions, steps)]), np.array([*map(model.rewards, steps)])


def dense_q(chances, rewards, policy=None):
    q, values = np.zeros(rewards.shape), np.zeros(rewards.shape[1])
    for step in reversed(range(len(q))):
        q[step] = rewards[step] + chances[step] @ values
        values = q[step].max(axis=1) if policy is None else (q[step] * policy[step]).sum(axis=1)
    return q


def best_uniform_error(features, targets):
    """min over w of max |φ·w - target|, by linear programming."""
    features, targets = features.reshape(-1, features.shape[-1]), targets.ravel()
    slack = -np.ones((len(targets), 1))
    cost = np.eye(features.shape[1] + 1)[-1]
    rows = np.block([[features, slack], [-features, slack]])
    return linprog(cost, rows, np.concatenate([targets, -targets]), bounds=(None, None)).fun


LINEAR = {
    "random": ("LowRank", SMALL),
    "per step": ("LowRank", SMALL | {"stationary": False}),
    "rank above states": ("LowRank", SMALL | {"n_states": 2}),
    "one of all": ("LowRank", dict.fromkeys(SMALL, 1)),
    "own": ("LowRank", own_factors()),
    "own signed": ("LowRank", own_factors(signed=True)),
    "own psi per step": ("LowRank", own_factors(signed=True, timed=["psi"])),
    "own phi, theta per step": ("LowRank", own_factors(timed=["phi", "theta"])),
    "lock": ("LowRankLock", SMALL),
    "smallest lock": ("LowRankLock", dict.fromkeys(SMALL, 2)),
}
every_linear = pytest.mark.parametrize(("name", "arguments"), LINEAR.values(), ids=LINEAR)


@every_linear
def test_the_factors_are_the_mdp_and_the_weights_give_its_values(name, arguments):
    env = make(name, **arguments)
    best = regretgym.oracle(env)
    chances, rewards = linear_mdp(best.model)
    assert chances.min() > -1e-12 and chances.sum(axis=3) == pytest.approx(1)
    for true, linear in zip(true_mdp(best.model), (chances, rewards), strict=True):
        assert true == pytest.approx(linear, abs=1e-12)
    q = dense_q(chances, rewards)
    assert best.q(*np.indices(q.shape)) == pytest.approx(q, abs=1e-12)
    features = regretgym.problem(env).features(*np.indices(q.shape))
    assert np.einsum("hsad,hd->hsa", features, best.weights) == pytest.approx(q, abs=1e-12)
    uniform = np.full(q.shape, 1 / q.shape[2])
    value = best.model.initial @ dense_q(chances, rewards, uniform)[0].mean(axis=1)
    assert best.evaluate(uniform) == pytest.approx(value)


@every_linear
@pytest.mark.parametrize("misspecification", [0, 0.2])
def test_steps_are_drawn_from_the_model_that_the_oracle_solves(name, arguments, misspecification):
    model = model_of(name, **arguments, misspecification=misspecification)
    chances, rewards = true_mdp(model)
    places = np.indices((*rewards.shape, 2000))[:3]
    reached, paid, _ = model.sample(*places, rng=0)
    counts = np.zeros(chances.shape)
    np.add.at(counts, (*places, reached), 1)
    assert not counts[chances == 0].any()
    assert np.all(np.abs(counts - 2000 * chances) < 5 * np.sqrt(2000 * chances) + 3)
    assert np.array_equal(paid, rewards[tuple(places)])
    q = dense_q(chances, rewards)
    assert model.oracle.q(*np.indices(q.shape)) == pytest.approx(q, abs=1e-12)
    low, high = model.problem.return_range
    assert low <= q.min() and q.max() <= high + 1e-12


@pytest.mark.parametrize("name", ["LowRank", "LowRankLock"])
def test_random_factors_keep_the_norms_that_the_proofs_assume(name):
    model = model_of(name)
    assert np.linalg.norm(model.phi, axis=3).max() <= 1
    assert np.linalg.norm(model.theta, axis=1).max() <= np.sqrt(10)
    assert np.linalg.norm(model.psi.sum(axis=1), axis=1).max() <= np.sqrt(10) + 1e-9
    assert not any(view.flags.writeable for view in (model.phi, model.psi, model.theta))


def test_more_states_do_not_turn_an_instance_into_a_bandit():
    def myopic_loss(n_states, instance):
        best = regretgym.oracle(make(n_states=n_states, instance=instance))
        optimum = best.model.initial @ best.v(0, np.arange(n_states))
        return optimum - best.evaluate(best.model.rewards(0).argmax(axis=1))

    few, many = (np.mean([myopic_loss(n, each) for each in range(5)]) for n in (100, 10_000))
    assert many > 0.7 * few > 0


@pytest.mark.parametrize("name", ["LowRank", "LowRankLock"])
@pytest.mark.parametrize("epsilon", [0.01, 0.1])
def test_misspecification_uses_its_room_in_a_way_that_no_weights_express(name, epsilon):
    model = model_of(name, horizon=2, misspecification=epsilon)
    assert np.array_equal(model.phi, model_of(name, horizon=2).phi)
    (chances, rewards), (linear_chances, linear_rewards) = true_mdp(model), linear_mdp(model)
    distance = np.abs(chances - linear_chances).sum(axis=3) / 2
    assert 0.95 * epsilon < distance.mean() and distance.max() <= epsilon + 1e-12
    assert np.abs(rewards - linear_rewards).max() == pytest.approx(epsilon)
    assert rewards.min() >= 0 and rewards.max() <= 1
    assert best_uniform_error(model.phi[0], rewards[0]) > 0.49 * epsilon
    assert best_uniform_error(model.phi[0], chances[0, ..., ::2].sum(axis=2)) > 0.45 * epsilon
    best = model.oracle
    room = epsilon * (1 + np.ptp(best.v(1, np.arange(100))))
    assert np.abs(model.phi[0] @ best.weights[0] - best.q(0, *np.indices((100, 5)))).max() <= room


def test_a_hundred_thousand_states_need_little_more_memory_than_their_features():
    tracemalloc.start()
    model = model_of(n_states=100_000, rank=20)
    built = tracemalloc.get_traced_memory()
    assert "oracle" not in vars(model)
    tracemalloc.reset_peak()
    assert 0 < model.oracle.v(0, 99_999) < 10
    solving = tracemalloc.get_traced_memory()[1] - built[0]
    tracemalloc.stop()
    assert built[1] < 2 * model.phi[0].nbytes
    assert solving < 1.5 * 8 * 10 * 100_000 * (5 + 1)


def test_the_lock_opens_only_to_its_combination_and_its_features_are_dense():
    best = regretgym.oracle(make("LowRankLock", horizon=20))
    model = best.model
    assert np.array_equal(best.action(*np.indices((20, 50))), model.combination)
    assert best.v(0, np.arange(50)) == pytest.approx(1)
    assert best.v(0, np.arange(50, 100)).max() <= 0.01
    assert np.all(model.phi != 0) and np.linalg.matrix_rank(model.phi[3].reshape(-1, 10)) == 10
    chances = model.initial
    for step in range(20):
        chances = chances @ model.transitions(step).mean(axis=1)
    assert chances[:50].sum() / 5.0**-20 == pytest.approx(1)


def test_factors_as_lists_or_in_float32_give_the_same_mdp():
    factors = own_factors(signed=True)
    exact = true_mdp(model_of(**factors, initial=2))[0]
    for form in (np.ndarray.tolist, np.float32, np.asfortranarray):
        chances = true_mdp(model_of(**{name: form(each) for name, each in factors.items()}))[0]
        assert chances == pytest.approx(exact, abs=1e-5)
        assert chances.sum(axis=3) == pytest.approx(1, abs=1e-12)
    assert make(**factors, initial=2).reset()[0].tolist() == [0, 2]


def changed(name, place, value, **options):
    factors = own_factors(**options)
    factors[name][place] = value
    return factors


TWO_STATES = {"psi": np.eye(2), "theta": [0, 1]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (changed("phi", (4, 1, 2), np.nan), "phi[4, 1, 2] is nan"),
        (changed("theta", 1, np.inf), "theta[1] is inf"),
        (changed("phi", (4, 1), 0), "phi[4, 1] · psi[:] sums to 0"),
        (changed("psi", (2, 0, 0), 9, timed=["psi"]), "phi[0, 0] · psi[2, :] sums to"),
        (TWO_STATES | {"phi": [[[1, 0]], [[1.5, -0.5]]]}, "phi[1, 0] · psi[1] is -0.5"),
        (TWO_STATES | {"phi": [[[1, 0]], [[1]]]}, "phi must be a rectangular array"),
        (TWO_STATES | {"phi": np.eye(2)}, "phi must have shape (S, A, d) or (H, S, A, d), not"),
        (TWO_STATES | {"phi": np.ones((2, 0, 2))}, "phi must have shape"),
        (TWO_STATES, "phi is missing"),
        (own_factors() | {"psi": np.ones((3, 6))}, "(H, S, d) with S=6, d=3, not (3, 6)"),
        (own_factors() | {"theta": 1}, "theta must have shape"),
        (own_factors(timed=["theta"]) | {"horizon": 10}, "with H=10, d=3, not (4, 3)"),
        (own_factors() | {"n_states": 100}, "n_states is 100, but phi's shape says 6"),
        (own_factors() | {"stationary": False}, "stationary is False"),
        (own_factors() | {"initial": 6}, "initial must be a whole number from 0 to 5"),
        ({"misspecification": 1.5}, "misspecification must be"),
        ({"rank": 0}, "rank must be"),
        ({"n_states": 10**9}, "GB of memory"),
        (
            {"phi": -np.ones((10**6, 1, 1)), "psi": np.full((10**6, 1), -1e-6), "theta": [0]},
            "every probability must be checked",
        ),
    ],
)
def test_what_is_no_linear_mdp_gets_an_error_that_names_the_place(arguments, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        make(**arguments)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("LowRankLock", {"rank": 1}, "rank must be"),
        ("LowRankLock", {"horizon": 10**6}, "GB of memory"),
        ("ContinuousLowRank", {"state_dim": 0}, "state_dim must be"),
        ("ContinuousLowRank", {"rank": 10**6}, "GB of memory"),
        ("HardTree", {"horizon": 30}, "GB of memory"),
        ("HardTree", {"rank": 6}, "rank=6 is too small"),
    ],
)
def test_sizes_that_cannot_work_are_refused(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        make(name, **arguments)


@pytest.mark.parametrize("stationary", [True, False])
def test_continuous_values_agree_with_quadrature(stationary):
    env = make("ContinuousLowRank", rank=4, horizon=3, stationary=stationary)
    best, features = regretgym.oracle(env), regretgym.problem(env).features
    model, edges = best.model, np.linspace(0, 1, 9)
    # Between knots φ is a straight line: `quad` asks for too many points to call `features`.
    assert features(1, 0.3, 2) == pytest.approx(features(1, [0.25, 0.375], 2).T @ [0.6, 0.4])
    weights, future = np.zeros((3, 4)), np.zeros(4)
    for step in reversed(range(3)):
        weights[step] = model.theta[step] + future
        q = features(step, edges[:, None, None], np.arange(5)) @ weights[step]

        def value(x, q=q):
            return max(np.interp(x, edges, line) for line in q.T)

        areas = [
            quad(value, *cell, epsabs=1e-13, epsrel=0)[0] for cell in itertools.pairwise(edges)
        ]
        future = areas @ model.density(max(step - 1, 0), edges[:-1] + 1 / 16)
    assert best.tolerance == 0 and best.weights == pytest.approx(weights, abs=1e-10)
    states = np.random.default_rng(0).random((50, 1, 1))
    q = features(0, states, np.arange(5)) @ weights[0]
    assert best.q(0, states, np.arange(5)) == pytest.approx(q, abs=1e-10)
    assert best.v(0, states[:, 0]) == pytest.approx(q.max(axis=1), abs=1e-10)


@pytest.mark.parametrize(("state_dim", "misspecification"), [(1, 0), (3, 0), (2, 0.3)])
def test_continuous_steps_satisfy_the_bellman_equation(state_dim, misspecification):
    model = model_of("ContinuousLowRank", state_dim=state_dim, misspecification=misspecification)
    rng = np.random.default_rng(0)
    for state in [*rng.random((3, state_dim)), np.ones(state_dim)]:
        reached, rewards, _ = model.sample(2, state, np.full(40_000, 1), rng)
        assert reached.min() >= 0 and reached.max() <= 1
        targets = rewards + model.oracle.v(3, reached)
        assert targets.mean() == pytest.approx(model.oracle.q(2, state, 1), abs=targets.std() / 45)
        linear = model.problem.features(2, state, 1) @ model.theta[2]
        assert abs(rewards[0] - linear) <= misspecification + 1e-12


def test_continuous_next_states_have_the_density_of_the_factors():
    model = model_of("ContinuousLowRank", state_dim=2, rank=2)
    reached, *_ = model.sample(0, [0.3, 0.9], np.zeros(100_000), rng=0)
    counts, phases, _ = np.histogram2d(reached.sum(axis=1) % 1, reached[:, 1], 8, [(0, 1)] * 2)
    centers = np.column_stack([phases[:-1] + 1 / 16, np.zeros(8)])
    density = model.density(0, centers) @ model.problem.features(0, [0.3, 0.9], 0)
    assert chisquare(counts.ravel(), np.repeat(density, 8) * 100_000 / 64).pvalue > 1e-3


def test_exactly_one_leaf_of_the_tree_pays():
    env = make("HardTree", horizon=5, instance=3)
    returns = []
    for actions in itertools.product((0, 1), repeat=5):
        env.reset()
        returns.append(sum(env.step(action)[1] for action in actions))
    assert returns == np.eye(32)[env.unwrapped.model.leaf].tolist()
    assert regretgym.oracle(env).v(0, 0) == 1


@pytest.mark.parametrize(("horizon", "rank"), [(1, 6), (3, 6), (5, 10), (7, 26)])
def test_the_trees_features_fit_every_policy_to_within_the_reported_error(horizon, rank):
    model = model_of("HardTree", horizon=horizon, rank=rank)
    mdp, rng = true_mdp(model), np.random.default_rng(0)
    shape = mdp[1].shape
    policies = [*rng.dirichlet([0.3, 0.3], (30, *shape[:2]))]
    policies += [*np.eye(2)[rng.integers(2, size=(30, *shape[:2]))]]
    fit, errors = np.einsum("hsad,hd->hsa", model.phi, model.fit_weights), []
    for policy in [None, *policies]:
        q = dense_q(*mdp, policy)
        errors.append(np.abs(fit * q.max(axis=(1, 2), keepdims=True) - q).max())
    assert max(errors) == pytest.approx(model.fit_error, abs=1e-12)
    least = max(map(best_uniform_error, model.phi, dense_q(*mdp)))
    assert least <= model.fit_error + 1e-9 < 0.37


def test_the_trees_features_would_fit_any_leaf_equally_well():
    model = model_of("HardTree")
    vectors = model.phi[0, :-1].reshape(1024, 62)
    overlaps = np.abs(vectors @ vectors.T - np.eye(1024)).max(axis=1)
    assert overlaps == pytest.approx(31**-0.5, rel=0.01)
    assert model.fit_error == pytest.approx(1 / (1 + 31**0.5), rel=0.01)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("LowRank", dict.fromkeys(SMALL, 1)),
        ("LowRank", {"n_states": 3000, "n_actions": 30, "rank": 40, "horizon": 500}),
        ("LowRank", own_factors(signed=True)),
        ("LowRankLock", {"horizon": 200}),
        ("ContinuousLowRank", {"state_dim": 3}),
        ("HardTree", {"horizon": 1}),
        ("HardTree", {"horizon": 13}),
    ],
)
def test_pictures_follow_the_episode_at_any_size(name, arguments):
    env = make(name, **arguments, render_mode="rgb_array", show_values=True)
    env.reset(seed=0)
    first = env.render()
    while not env.step(0)[2]:
        pass
    assert not np.array_equal(env.render()[40:], first[40:])

"""The metric families: their values against dynamic programming, and their stated constants."""

import math

import gymnasium as gym
import numpy as np
import pytest
from scipy import integrate, optimize, stats

import regretgym
from regretgym.agents import Random

CASES = [
    ("Oil", {}),
    ("Oil", {"sharpness": 10, "instance": 3}),
    ("Oil", {"sharpness": 0.1, "well": 1, "horizon": 12}),
    ("Oil", {"survey": "quadratic"}),
    ("Oil", {"survey": "quadratic", "sharpness": 50, "instance": 5}),
    ("Oil", {"survey": "quadratic", "sharpness": 0.3, "well": 0}),
    ("Ambulance", {}),
    ("Ambulance", {"alpha": 0}),
    ("Ambulance", {"alpha": 0.5}),
    ("Ambulance", {"arrivals": "uniform", "alpha": 0.4}),
    ("Ambulance", {"arrivals": "shifting", "horizon": 8}),
    ("Ambulance", {"arrivals": "shifting", "alpha": 0.7}),
    ("SineBandit", {"noise": 0}),
    ("SmoothMDP", {}),
    ("SmoothMDP", {"state_dim": 3, "action_dim": 2, "instance": 1}),
    ("SmoothMDP", {"state_dim": 1, "action_dim": 4, "horizon": 1}),
]
every_case = pytest.mark.parametrize(("name", "arguments"), CASES)
SHIFTS = [(0, 0.25), (0.25, 0.3), (0.3, 0.5), (0.5, 0.6), (0.6, 0.65)]


def cases_of(family):
    return pytest.mark.parametrize("arguments", [it for name, it in CASES if name == family])


def make(name, **arguments):
    return gym.make(f"regretgym/{name}-v0", **arguments)


def solved(name, **arguments):
    return regretgym.oracle(make(name, **arguments))


def random_points(problem, count, seed=0):
    rng = np.random.default_rng(seed)
    spaces = problem.state_space, problem.action_space
    return [rng.random((count, *space.shape)) for space in spaces]


def assert_matches_grid(best, grid, backup, tolerance):
    """`backup(step, next values)` gives Q on the grid, with states down and actions across."""
    values = np.zeros(len(grid))
    for step in reversed(range(best.model.horizon)):
        action_values = backup(step, values)
        values = action_values.max(axis=1)
        exact = best.q(step, grid[::7, None, None], grid[None, :, None])
        assert np.abs(exact - action_values[::7]).max() < tolerance
        assert np.abs(best.v(step, grid) - values).max() < tolerance


def calls(model, step):
    if model.arrivals == "beta":
        return stats.beta(5, 2)
    low, high = SHIFTS[step % 5] if model.arrivals == "shifting" else (0, 1)
    return stats.uniform(low, high - low)


@cases_of("Oil")
def test_oil_equals_dynamic_programming_on_a_grid(arguments):
    best = solved("Oil", **arguments)
    model = best.model
    grid = np.append(np.linspace(0, 1, 801), model.well)
    distance, is_laplace = np.abs(grid - model.well), model.survey == "laplace"
    survey = (
        np.exp(-model.sharpness * distance) if is_laplace else 1 - model.sharpness * distance**2
    )
    rewards = np.maximum(0, survey - np.abs(grid[:, None] - grid))
    # The grid holds the Laplace optimum itself, and misses the quadratic one by half a spacing.
    tolerance = 1e-12 if is_laplace else model.horizon * model.sharpness / 1600**2 + 1e-12
    assert_matches_grid(best, grid, lambda _, values: rewards + values, tolerance)


@cases_of("Ambulance")
def test_ambulance_equals_dynamic_programming_on_a_grid(arguments):
    best = solved("Ambulance", **arguments)
    grid, alpha = np.linspace(0, 1, 801), best.model.alpha
    apart = np.abs(grid[:, None] - grid)

    def backup(step, values):
        law = calls(best.model, step)
        chances = law.cdf(grid + 1 / 1600) - law.cdf(grid - 1 / 1600)
        return 1 - alpha * apart - (1 - alpha) * apart @ chances + chances @ values

    assert_matches_grid(best, grid, backup, 2e-5)


@pytest.mark.parametrize(("arrivals", "step"), [("beta", 1), ("shifting", 2)])
def test_ambulance_obeys_bellmans_equation_to_ten_digits(arrivals, step):
    best = solved("Ambulance", arrivals=arrivals)
    law, state, action = calls(best.model, step), 0.9, 0.41

    def outcome(call):
        reward = 1 - 0.25 * abs(state - action) - 0.75 * abs(action - call)
        return law.pdf(call) * (reward + best.v(step + 1, call))

    kinks = [action, *best.action(step + 1, [0, 1])[:, 0]]
    mean = integrate.quad(outcome, *law.support(), points=kinks, epsabs=1e-12)[0]
    assert best.q(step, state, action) == pytest.approx(mean, abs=1e-10)
    quantiles = calls(best.model, step).ppf([1 / 3, 2 / 3])
    assert best.action(step, [0, 1])[:, 0] == pytest.approx(quantiles, abs=1e-12)


@pytest.mark.parametrize("arrivals", ["beta", "uniform", "shifting"])
def test_calls_follow_their_law(arrivals):
    model = solved("Ambulance", arrivals=arrivals, horizon=7).model
    for step in (0, 3, 6):
        reached = model.sample(np.full(5000, step), 0.5, 0.5, step)[0][:, 0]
        assert stats.kstest(reached, calls(model, step).cdf).pvalue > 1e-3


def smooth_backup(model, grid):
    """The backup on a grid, from the simulator's rewards and the documented transitions."""
    states, actions = grid[:, None, None], grid[None, :, None]
    drift = 0.2 * grid[:, None] + 0.6 * grid

    def backup(step, values):
        area = integrate.cumulative_trapezoid(values, grid, initial=0)
        later = (np.interp(drift + 0.2, grid, area) - np.interp(drift, grid, area)) / 0.2
        return model.sample(step, states, actions, 0)[1] + later

    return backup


def test_smooth_mdp_equals_dynamic_programming_on_a_grid():
    best, grid = solved("SmoothMDP", instance=2), np.linspace(0, 1, 401)
    assert_matches_grid(best, grid, smooth_backup(best.model, grid), 5e-5)


def test_smooth_mdp_obeys_bellmans_equation_to_ten_digits_in_several_dimensions():
    best = solved("SmoothMDP", state_dim=3, action_dim=2, instance=4)
    (state,), (action,) = random_points(best.model.problem, 1)
    drift = 0.2 * state + 0.6 * action[[0, 1, 0]]
    reached, rewards, _ = best.model.sample(np.full(3000, 1), state, action, 0)
    assert stats.kstest(((reached - drift) / 0.2).ravel(), "uniform").pvalue > 1e-3

    nodes, weights = np.polynomial.legendre.leggauss(10)
    noise = np.stack(np.meshgrid(*[(1 + nodes) / 2] * 3), axis=-1)
    later = best.v(2, drift + 0.2 * noise) @ weights @ weights @ weights / 8
    assert best.q(1, state, action) == pytest.approx(rewards[0] + later, abs=1e-10)


@pytest.mark.parametrize("instance", range(3))
def test_greedy_play_is_not_optimal_on_smooth_mdp(instance):
    best, grid = solved("SmoothMDP", instance=instance), np.linspace(0, 1, 101)
    for step in range(4):
        rewards = best.model.sample(step, grid[:, None, None], grid[None, :, None], 0)[1]
        greedy = grid[rewards.argmax(axis=1)]
        assert np.abs(greedy - best.action(step, grid)[:, 0]).mean() > 0.05


def test_the_sine_bandits_best_arm_beats_a_search():
    def mean(arm):
        return (np.sin(13 * arm) * np.sin(27 * arm) + 1) / 2

    best, grid = solved("SineBandit", noise=0.3), np.linspace(0, 1, 10_001)
    found = optimize.minimize_scalar(lambda arm: -mean(arm), (0.86, 0.8675, 0.87), tol=1e-12)
    assert best.v(0, 0) == pytest.approx(-found.fun, abs=1e-13)
    assert best.v(0, 0) >= mean(grid).max()
    assert best.q(0, 0, grid) == pytest.approx(mean(grid), abs=1e-14)
    noise = best.model.sample(0, 0, grid, 0)[1] - mean(grid)
    assert stats.kstest(noise / 0.3, "norm").pvalue > 1e-3


def test_values_known_in_closed_form():
    well = 0.7 + math.pi / 60
    assert solved("Oil").v(0, 0) == pytest.approx(5 - well)
    assert solved("Oil", survey="quadratic").v(0, 0) == pytest.approx(5 - well + 1 / 20)
    assert solved("Ambulance", arrivals="uniform", alpha=0).v(0, 0.5) == pytest.approx(3.75)
    assert solved("Ambulance", alpha=1, horizon=1000).v(0, 0.5) == pytest.approx(1000)


@every_case
def test_q_is_lipschitz_with_the_stated_constant(name, arguments):
    best = solved(name, **arguments)
    problem = best.model.problem
    assert problem.diameter == 1
    assert problem.lipschitz.shape == (problem.horizon,)
    first = random_points(problem, 20_000)
    for step, constant in enumerate(problem.lipschitz):
        reach = np.geomspace(1e-5, 1, 20_000)[:, None]
        signs = (np.sign(each - 0.5) for each in random_points(problem, 20_000, seed=1 + step))
        second = [np.clip(a + reach * b, 0, 1) for a, b in zip(first, signs, strict=True)]
        slopes = np.abs(best.q(step, *first) - best.q(step, *second)) / problem.metric(
            first, second
        )
        assert constant / 4 < slopes.max() <= constant * (1 + 1e-8)


@every_case
def test_rewards_stay_in_their_range_and_the_best_action_attains_v(name, arguments):
    best = solved(name, **arguments)
    problem = best.model.problem
    steps = np.arange(20_000) % problem.horizon
    states, actions = random_points(problem, 20_000)
    reached, rewards, _ = best.model.sample(steps, states, actions, 0)
    assert 0 <= min(rewards.min(), reached.min()) <= max(rewards.max(), reached.max()) <= 1
    values = best.v(steps, states)
    assert np.abs(best.q(steps, states, best.action(steps, states)) - values).max() < 1e-12
    assert np.all(best.q(steps, states, actions) <= values + 1e-12)


@pytest.mark.parametrize("name", ["Oil", "Ambulance", "SineBandit", "SmoothMDP"])
def test_an_action_outside_the_box_counts_as_the_nearest_inside(name):
    records = []
    for actions in ([7.0, -3.0, 1e300, 0.3, -0.01], [1.0, 0.0, 1.0, 0.3, 0.0]):
        env = regretgym.RecordRegret(make(name))
        env.reset(seed=0)
        steps = [env.step([action]) for action in actions[: regretgym.problem(env).horizon]]
        records.append([(step[0].tolist(), step[1], step[4]) for step in steps])
    assert records[0] == records[1]
    assert records[0][-1][2]["regret"] > 0


def test_a_deterministic_episodes_regret_is_its_realized_regret():
    env = regretgym.RecordRegret(make("Oil", survey="quadratic", sharpness=8))
    Random(env, seed=0).learn(episodes=500)
    assert env.episode_regrets == pytest.approx(env.episode_realized_regrets, abs=1e-12)


def test_the_instance_picks_the_well_unless_one_is_given():
    wells = [solved("Oil", instance=instance).model.well for instance in (1, 2, 1)]
    assert wells[0] == wells[2] != wells[1]
    assert solved("Oil", instance=2, well=0.25).action(0, 0) == [0.25]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("Oil", {"survey": "laplas"}, "Did you mean 'laplace'"),
        ("Oil", {"sharpness": 0}, "sharpness must be"),
        ("Oil", {"well": 1.5}, "well must be"),
        ("Ambulance", {"alpha": -0.1}, "alpha must be"),
        ("Ambulance", {"arrivals": "normal"}, "Unknown arrivals"),
        ("SineBandit", {"noise": math.nan}, "noise must be"),
        ("SmoothMDP", {"state_dim": 0}, "state_dim must be"),
        ("SmoothMDP", {"action_dim": 10**10}, "GB of memory"),
    ],
)
def test_bad_arguments_are_refused_by_name(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        make(name, **arguments)

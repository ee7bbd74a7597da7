"""LQR's dynamics, optimal values and input checks."""

import gymnasium as gym
import numpy as np
import pytest
from scipy.linalg import block_diag, solve_discrete_are

import regretgym

ID = "regretgym/LQR-v0"
EYE, COLUMN = np.eye(2), [[0.0], [1.0]]


def varying(horizon=6, n=3, m=2):
    """A problem that uses every argument, with a matrix for each step."""
    rng = np.random.default_rng(0)

    def squares(*shape):
        roots = rng.normal(size=(*shape, shape[-1]))
        return roots @ roots.mT / shape[-1]

    return {
        "A": rng.normal(0, 0.6, (horizon, n, n)),
        "B": rng.normal(size=(horizon, n, m)),
        "Q": squares(horizon, n),
        "R": squares(horizon, m) + 0.1 * np.eye(m),
        "noise_cov": squares(horizon, n),
        "terminal_cost": squares(n),
        "initial": rng.normal(size=n),
        "initial_cov": squares(n),
    }


def returns_of(policy, copies, **arguments):
    envs = gym.make_vec(ID, copies, observe_step=False, **arguments)
    states, total = envs.reset(seed=0)[0], np.zeros(copies)
    for step in range(envs.problem.horizon):
        states, rewards, *_ = envs.step(policy(step, states))
        total += rewards
    return total


def test_the_laplacian_has_its_known_value():
    assert regretgym.oracle(gym.make(ID)).v(0, [0, 0, 0]) == pytest.approx(-620.454665950085, 1e-13)


@pytest.mark.parametrize(
    "arguments",
    [{"system": name} for name in ("laplacian", "Boeing747", "double-integrator", "random")]
    + [{"system": "random", "state_dim": 40, "instance": 3}],
)
def test_at_long_horizons_the_recursion_reaches_scipys_solution(arguments):
    best = regretgym.oracle(gym.make(ID, horizon=1_500, **arguments))
    A, B, Q, R, noise = (getattr(best.model, name)[0] for name in ("A", "B", "Q", "R", "noise_cov"))
    P = solve_discrete_are(A, B, Q, R)
    np.testing.assert_allclose(best.P[0], P, rtol=1e-9, atol=1e-9)
    gain = -np.linalg.solve(R + B.T @ P @ B, B.T @ P @ A)
    np.testing.assert_allclose(best.gains[0], gain, atol=1e-9)
    assert best.noise_cost[0] - best.noise_cost[1] == pytest.approx(np.trace(P @ noise))


def test_without_noise_the_value_is_that_of_one_least_squares_problem_in_all_actions():
    given = varying() | {"noise_cov": 0, "initial_cov": 0}
    free, forced = [given["initial"]], [np.zeros((3, 12))]
    for step, (A, B) in enumerate(zip(given["A"], given["B"], strict=True)):
        free.append(A @ free[-1])
        forced.append(A @ forced[-1] + B @ np.eye(2, 12, 2 * step))
    free, forced = np.concatenate(free), np.concatenate(forced)
    Q, R = block_diag(*given["Q"], given["terminal_cost"]), block_diag(*given["R"])
    actions = -np.linalg.solve(R + forced.T @ Q @ forced, forced.T @ Q @ free)
    states = free + forced @ actions

    best = regretgym.oracle(gym.make(ID, **given))
    assert best.v(0, given["initial"]) == pytest.approx(
        -states @ Q @ states - actions @ R @ actions
    )
    np.testing.assert_allclose(best.action(range(6), states.reshape(7, 3)[:6]).ravel(), actions)


@pytest.mark.parametrize("error", [0.0, 0.2])
def test_evaluate_agrees_with_monte_carlo(error):
    best = regretgym.oracle(gym.make(ID, **varying()))
    gains = best.gains + np.random.default_rng(1).normal(0, error, best.gains.shape)
    returns = returns_of(lambda step, states: states @ gains[step].T, 100_000, **varying())
    assert returns.mean() == pytest.approx(
        best.evaluate(gains), abs=4 * returns.std() / 100_000**0.5
    )


@pytest.mark.parametrize("step", [0, 5])
def test_q_is_the_reward_plus_the_next_value(step):
    best = regretgym.oracle(gym.make(ID, **varying()))
    state, action = [1.0, -2.0, 0.5], [0.3, -1.0]
    reached, rewards, _ = best.model.sample(step, np.tile(state, (100_000, 1)), action, rng=0)
    targets = rewards + best.v(step + 1, reached)
    spread = targets.std() / 100_000**0.5
    assert targets.mean() == pytest.approx(best.q(step, state, action), abs=4 * spread)


def test_a_huge_terminal_cost_loses_no_digits():
    best = regretgym.oracle(gym.make(ID, A=1, B=1, terminal_cost=1e14, horizon=1))
    assert best.P[0, 0, 0] == pytest.approx(2 - 1 / (1e14 + 1), rel=1e-13)


def test_every_way_of_writing_a_system_gives_the_same_one():
    A = [[1, 0.1], [0, 1]]
    full = regretgym.oracle(gym.make(ID, A=A, B=COLUMN, Q=2 * EYE, R=[[3.0]]))
    for short in (
        {"A": np.float64(A), "B": [0, 1], "Q": 2, "R": 3},
        {"A": [A] * 20, "B": COLUMN, "Q": [2, 2], "R": [3] * 20},
    ):
        env = gym.make(ID, **short)
        np.testing.assert_array_equal(regretgym.oracle(env).P, full.P)
        assert regretgym.problem(env).stationary
    assert full.evaluate([-1, -1]) == full.evaluate([[[-1, -1]]] * 20) > full.evaluate(0)
    assert regretgym.problem(gym.make(ID, A=[A] * 7, B=COLUMN)).horizon == 7


def test_a_singular_covariance_may_have_been_rounded():
    direction = np.float32([0.1, 0.7, 0.3])
    model = gym.make(ID, noise_cov=np.outer(direction, direction)).unwrapped.model
    noise, _, _ = model.sample(0, np.zeros((50, 3)), np.zeros(3), rng=0)
    np.testing.assert_allclose(np.cross(noise, direction), 0, atol=1e-3)


def test_random_systems_are_controllable_and_follow_the_instance():
    first, again, other = (
        gym.make(ID, system="random", state_dim=6, action_dim=1, instance=i).unwrapped.model
        for i in (1, 1, 2)
    )
    assert np.array_equal(first.A, again.A)
    assert not np.array_equal(first.A, other.A)
    reach = [np.linalg.matrix_power(first.A[0], power) @ first.B[0] for power in range(6)]
    assert np.linalg.matrix_rank(np.hstack(reach)) == 6


@pytest.mark.parametrize(
    "arguments", [{}, {"system": "double-integrator", "initial": [100, 0]}, varying()]
)
def test_the_action_space_holds_optimal_play_and_is_not_much_larger(arguments):
    env = gym.make(ID, **arguments)
    gains, shares = regretgym.oracle(env).gains, []

    def optimal(step, states):
        shares.append(np.abs(states @ gains[step].T) / env.action_space.high)
        return states @ gains[step].T

    returns_of(optimal, 1_000, **arguments)
    assert 0.1 < np.max(shares) < 1


def test_actions_beyond_the_users_limit_are_not_clipped():
    env = gym.make(ID, A=1, B=2, noise_cov=0, action_limit=0.5, observe_step=False)
    assert env.action_space.high == [0.5]
    env.reset(seed=0)
    assert env.step([10.0])[:2] == ([20.0], -100.0)


@pytest.mark.parametrize("arguments", [{}, {"A": 1.3, "B": 1}, varying()])
def test_a_cut_episode_is_charged_more_than_any_play_in_the_action_space_costs(arguments):
    arguments = arguments | {"initial": 2.0, "initial_cov": 0}
    env = gym.make(ID, **arguments)
    model, high, gains = env.unwrapped.model, env.action_space.high, regretgym.oracle(env).gains
    for perverse in (
        lambda step, states: np.tile(high, (len(states), 1)),
        lambda step, states: -high * np.sign(states @ gains[min(step, len(gains) - 2)].T),
    ):
        worst = model.worst_value(0, model.initial)
        assert -np.inf < worst < returns_of(perverse, 500, **arguments).mean()


@pytest.mark.parametrize(
    "arguments", [{"A": 10, "B": 1}, {"A": [[1, 0], [0, 10]], "B": EYE, "Q": [1, 0]}]
)
def test_a_diverging_run_ends_in_an_error_and_a_finite_regret(arguments):
    env = regretgym.RecordRegret(gym.make(ID, horizon=1_000, **arguments))
    env.reset(seed=0)
    with pytest.raises(OverflowError, match="diverged at step"):
        while True:
            assert np.isfinite(env.step(np.zeros(env.action_space.shape))[0]).all()
    env.reset()
    assert np.isfinite(env.episode_regrets + env.episode_realized_regrets).all()
    assert env.episode_regrets[0] > 1e3


def test_costs_beyond_floating_point_are_errors():
    with pytest.raises(OverflowError, match="cannot steady"):
        gym.make(ID, A=10, B=0, horizon=200)
    with pytest.raises(OverflowError, match="policy diverges"):
        regretgym.oracle(gym.make(ID, horizon=200)).evaluate(100)


def spoiled(step, matrix):
    return [matrix if each == step else EYE for each in range(20)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"A": spoiled(3, [[1, np.nan], [0, 1]])}, r"A at step 3: A\[0, 1\] is nan"),
        ({"A": spoiled(4, np.eye(3))}, r"A at step 4 has shape \(3, 3\)"),
        ({"A": [[1, 2, 3], [4, 5, 6]]}, r"A must have shape \(2, 2\)"),
        ({"A": "identity"}, "A must be a rectangular array"),
        ({"A": []}, "A must be a matrix"),
        ({"B": np.ones((3, 2))}, r"B must have shape \(2, 2\)"),
        ({"B": None}, "both A and B"),
        ({"B": [EYE] * 5, "horizon": 6}, "B has matrices for 5 steps, but needs 6"),
        ({"R": spoiled(7, np.ones((2, 2)))}, "R at step 7 is not positive definite"),
        ({"R": 0}, "R is not positive definite"),
        ({"Q": spoiled(2, [[1, 2], [2, 1]])}, "Q at step 2 is not positive semidefinite"),
        ({"Q": [1e8, -1]}, "Q is not positive semidefinite"),
        ({"Q": [[1, 1], [0, 1]]}, "Q is not symmetric"),
        ({"noise_cov": spoiled(19, -EYE)}, "noise_cov at step 19 is not positive semidefinite"),
        ({"terminal_cost": -1}, "terminal_cost is not positive semidefinite"),
        ({"initial_cov": np.eye(3)}, r"initial_cov must have shape \(2, 2\)"),
        ({"initial": [1, 2, 3]}, "initial must be one number or 2"),
        ({"initial": 1e200}, "initial is beyond"),
        ({"action_limit": [1, 0]}, "action_limit must be above 0"),
        ({"system": "boeing747"}, "not both"),
        ({"system": "boing747"}, "Did you mean 'boeing747'"),
        ({"state_dim": 4}, 'add system="random"'),
        ({"A": None, "B": None, "system": "random", "state_dim": 10**6}, "memory"),
    ],
)
def test_bad_input_names_the_matrix_and_the_step(arguments, message):
    with pytest.raises(ValueError, match=message):
        gym.make(ID, **{"A": EYE, "B": EYE} | arguments)


@pytest.mark.parametrize(
    "arguments",
    [{"A": 1, "B": 1, "Q": 0, "noise_cov": 0}, {"A": 50, "B": 1}, {"Q": [1, 0, 0], "horizon": 1}],
)
def test_degenerate_and_diverging_systems_can_be_drawn(arguments):
    env = gym.make(ID, render_mode="rgb_array", show_values=True, **arguments)
    env.reset(seed=0)
    first = env.render()
    while not env.step(env.action_space.high)[2]:
        pass
    assert (env.render()[40:] != first[40:]).any()

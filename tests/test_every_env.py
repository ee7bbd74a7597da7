"""What every registered environment promises."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pygame
import pytest
from gymnasium.utils.env_checker import check_env

import regretgym
from examples import CASES, make, make_vec, play, some_actions
from regretgym.agents import Optimal, Random
from regretgym.registry import ENVIRONMENTS

pytestmark = [
    pytest.mark.parametrize("case", CASES),
    # Advice on scaling and dtypes, and on LQR's states being unbounded, which they are.
    pytest.mark.filterwarnings("ignore:.*(recommend|infinity|unconventional shape)"),
]


def test_passes_gymnasiums_check(case):
    check_env(make(case).unwrapped, skip_render_check=True)


def test_passes_sb3s_check(case):
    from stable_baselines3.common.env_checker import check_env

    check_env(make(case))


def test_the_registry_knows_its_traits(case):
    assert regretgym.problem(make(case)).traits == ENVIRONMENTS[CASES[case][0]].traits


def test_building_and_stepping_do_not_solve(case):
    env = make(case)
    env.reset(seed=0)
    play(env, some_actions(env, 3))
    assert "oracle" not in vars(env.unwrapped.model)


def test_a_seed_repeats_the_noise_and_never_changes_the_problem(case):
    env, other = make(case), make(case)
    actions = some_actions(env, 60)
    other.reset(seed=99)
    play(other, actions)
    env.reset(seed=1)
    other.reset(seed=1)
    assert play(env, actions) == play(other, actions)


def test_episodes_terminate_by_the_horizon_and_stay_in_their_spaces(case):
    env = make(case)
    problem = regretgym.problem(env)
    assert env.spec.max_episode_steps is None
    with pytest.raises(gym.error.ResetNeeded):
        env.step(env.action_space.sample())
    env.reset(seed=0)
    for action in some_actions(env, problem.horizon):
        observation, _, terminated, truncated, _ = env.step(action)
        assert observation in env.observation_space
        assert not truncated
        if terminated:
            break
    assert terminated
    with pytest.raises(gym.error.ResetNeeded):
        env.step(action)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_in_mid_episode_after_rendering_goes_on_alike(case, clone):
    env = regretgym.RecordRegret(make(case, render_mode="rgb_array"))
    actions = some_actions(env, 50)
    env.reset(seed=3)
    play(env, actions[:2])
    env.render()
    twin = clone(env)
    assert np.array_equal(twin.render(), env.render())
    assert play(twin, actions) == play(env, actions)
    assert twin.episode_regrets == env.episode_regrets


def test_each_copy_of_a_vector_equals_a_single_environment(case):
    seeds = [5, 6, 70]
    vector = regretgym.RecordRegret(make_vec(case, 3))
    reference = regretgym.RecordRegret(make_vec(case, 3, vectorization_mode="sync"))
    np.testing.assert_equal(vector.reset(seed=seeds)[0], reference.reset(seed=seeds)[0])
    steps = 2 * regretgym.problem(vector).horizon + 3
    for actions in zip(*(some_actions(vector, steps, seed) for seed in seeds), strict=True):
        np.testing.assert_equal(vector.step(np.array(actions)), reference.step(np.array(actions)))
    assert len(vector.episode_regrets) >= 6
    assert vector.episode_regrets == reference.episode_regrets


@pytest.mark.parametrize("bad", [float("nan"), "left", None, [[0, 1]] * 7])
def test_a_bad_action_is_refused_and_changes_nothing(case, bad):
    env, twin = make(case), make(case)
    env.reset(seed=0)
    twin.reset(seed=0)
    with pytest.raises(ValueError, match="action"):
        env.step(bad)
    actions = some_actions(env, 5)
    assert play(env, actions) == play(twin, actions)


def test_a_misspelt_argument_suggests_the_nearest(case):
    with pytest.raises(TypeError, match="Did you mean 'show_values'"):
        make(case, show_value=True)


def test_frames_show_progress_and_values(case):
    plain, overlaid = (make(case, render_mode="rgb_array", show_values=on) for on in (False, True))
    plain.reset(seed=0)
    overlaid.reset(seed=0)
    first = plain.render()
    assert first.dtype == np.uint8
    assert first.shape[2] == 3
    pygame.quit()  # as another package's environment does when it closes
    assert not np.array_equal(first, overlaid.render())
    for action in some_actions(plain, regretgym.problem(plain).horizon):
        overlaid.step(action)
        if plain.step(action)[2]:
            break
    assert not np.array_equal(first[40:], plain.render()[40:])
    assert overlaid.render().shape == first.shape


def test_a_window_opens_without_a_display(case):
    env = make(case, render_mode="human")
    env.reset(seed=0)
    env.step(some_actions(env, 1)[0])
    assert np.ptp(pygame.surfarray.array3d(pygame.display.get_surface())) > 0
    assert all(action in env.action_space for action in env.get_keys_to_action().values())
    env.close()
    assert not pygame.display.get_init()


def test_optimal_play_has_no_regret(case):
    env = regretgym.RecordRegret(make(case))
    Optimal(env, seed=0).learn(episodes=10)
    assert env.episode_regrets == [0.0] * 10


def test_under_uniform_play_mean_return_plus_mean_regret_is_the_optimal_value(case):
    env = regretgym.RecordRegret(make(case))
    episodes = 50 if "MountainCar" in case else 20_000  # there it holds in every episode
    Random(env, seed=0).learn(episodes=episodes)
    assert min(env.episode_regrets) >= 0
    excess = np.subtract(env.episode_regrets, env.episode_realized_regrets)
    assert abs(excess.mean()) <= 4 * excess.std() / np.sqrt(episodes) + 1e-9


def test_v_is_the_largest_q_and_obeys_the_bellman_equation(case):
    env = make(case, observe_step=False)
    best, horizon = regretgym.oracle(env), regretgym.problem(env).horizon
    state, _ = env.reset(seed=0)
    assert best.v(horizon, state) == 0
    for step, action in enumerate(some_actions(env, min(horizon, 4))):
        value = best.v(step, state)
        assert best.q(step, state, best.action(step, state)) == pytest.approx(value, abs=1e-8)
        assert best.q(step, state, action) <= value + 1e-8
        draws = 2 if "MountainCar" in case else 4000
        reached, rewards, _ = best.model.sample(np.full(draws, step), state, action, 0)
        targets = rewards + best.v(step + 1, reached)
        error = abs(targets.mean() - best.q(step, state, action))
        assert error <= 4.5 * targets.std() / np.sqrt(draws) + 1e-8
        state, _, terminated, _, _ = env.step(action)
        if terminated:
            break

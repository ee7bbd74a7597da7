"""Tile-coding, radial-basis and Fourier features, as wrappers and inside the linear agents."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import TransformObservation

from regretgym.agents import RLSVI
from regretgym.envs.feature_wrappers import FourierFeatures, RadialBasisFeatures, TileFeatures

WRAPPERS = [TileFeatures, RadialBasisFeatures, FourierFeatures]
SPACE = gym.make("MountainCar-v0").observation_space
LOW, HIGH = SPACE.low.astype(float), SPACE.high.astype(float)
UNITS = np.random.default_rng(0).random((50, 2))
GRID = np.array(list(np.ndindex(5, 5)))


def features(wrapper, units, **arguments):
    env = wrapper(gym.make("MountainCar-v0"), **arguments)
    return np.array([env.observation(LOW + unit * (HIGH - LOW)) for unit in np.asarray(units)])


def test_each_tiling_is_a_shifted_grid():
    tiles = features(TileFeatures, UNITS, resolution=5, tilings=4).reshape(-1, 5, 5, 4)
    assert (tiles.sum(axis=(1, 2)) == 1).all()
    for tiling, shifts in enumerate([(0, 0), (1, 3), (2, 2), (3, 1)]):
        edges = [(np.arange(1, 5) - shift / 4) / 4 for shift in shifts]
        rows, columns = (np.digitize(UNITS[:, axis], edges[axis]) for axis in (0, 1))
        assert tiles[np.arange(len(UNITS)), rows, columns, tiling].all()


def test_radial_basis_features_are_normalised_gaussians():
    bumps = np.exp(-((UNITS[:, None] - GRID / 4) ** 2).sum(axis=2) / (2 * (1 / 8) ** 2))
    expected = bumps / bumps.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(
        features(RadialBasisFeatures, UNITS, resolution=5), expected, atol=1e-12
    )


def test_fourier_features_are_cosines():
    expected = np.cos(np.pi * UNITS @ GRID.T)
    np.testing.assert_allclose(features(FourierFeatures, UNITS, resolution=5), expected, atol=1e-12)


@pytest.mark.parametrize("wrapper", WRAPPERS)
class TestEachWrapper:
    def test_states_beyond_the_box_count_as_on_its_edge(self, wrapper):
        beyond, edge = features(wrapper, [[-3, 9], [0, 1]])
        np.testing.assert_allclose(beyond, edge, atol=1e-12)

    @pytest.mark.filterwarnings("ignore:.*(different from the unwrapped|symmetric and normalized)")
    @pytest.mark.parametrize(
        "env_id", ["MountainCar-v0", "regretgym/MountainCar-v0", "Pendulum-v1"]
    )
    def test_it_passes_gymnasiums_checks_and_pickles(self, wrapper, env_id):
        env = wrapper(gym.make(env_id), resolution=3)
        check_env(env, skip_render_check=True)
        twin = pickle.loads(pickle.dumps(env))
        assert np.array_equal(twin.reset(seed=1)[0], env.reset(seed=1)[0])
        assert gym.make(env.spec).observation_space == env.observation_space

    def test_the_step_stays_in_the_observation(self, wrapper):
        env = wrapper(gym.make("regretgym/MountainCar-v0", horizon=8))
        env.reset(seed=0)
        assert [env.step(1)[0][-1] for _ in range(2)] == [1 / 8, 2 / 8]

    def test_an_unbounded_box_is_refused(self, wrapper):
        with pytest.raises(ValueError, match=r"state\[1\] has no bound"):
            wrapper(gym.make("CartPole-v1"))


def test_a_wrapper_needs_no_time_limit():
    env = TileFeatures(gym.make("MountainCar-v0").unwrapped)
    assert env.reset(seed=0)[0].sum() == 4


def test_sizes_beyond_memory_are_refused():
    with pytest.raises(ValueError, match="GB of memory"):
        TileFeatures(gym.make("Acrobot-v1"), resolution=100)
    with pytest.raises(ValueError, match="GB of memory"):
        RLSVI(gym.make("Acrobot-v1"), resolution=6)


def test_an_agent_learns_the_same_through_the_wrapper_as_from_its_own_tiles():
    plain, inner = (gym.make("regretgym/MountainCar-v0", horizon=60) for _ in range(2))
    for env in (plain, TileFeatures(inner)):
        RLSVI(env, seed=0).learn(episodes=4)
    assert np.array_equal(plain.unwrapped.episodes.states, inner.unwrapped.episodes.states)


def test_the_default_agent_learns_gymnasiums_mountain_car():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make("MountainCar-v0"))
    RLSVI(env, seed=0).learn(episodes=70)
    assert np.mean(list(env.length_queue)[-20:]) < 180


def test_the_default_agent_avoids_early_endings_that_cost_it():
    box = Box(-np.array([2.4, 2, 0.21, 2]), np.array([2.4, 2, 0.21, 2]), dtype=np.float64)
    pole = gym.make("CartPole-v1", max_episode_steps=100)
    pole = TransformObservation(pole, lambda state: np.clip(state, box.low, box.high), box)
    env = gym.wrappers.RecordEpisodeStatistics(pole)
    RLSVI(env, seed=0).learn(episodes=80)
    assert np.mean(list(env.length_queue)[-20:]) > 60  # uniform play lasts about 22 steps

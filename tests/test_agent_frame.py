"""`learn`, `predict`, `save` and `load`, also on environments that are not ours."""

from typing import NamedTuple

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.wrappers import RecordEpisodeStatistics

import regretgym
from regretgym.agents import LSVIPHE, RLSVI, Agent, OptLSVI, saving
from regretgym.core.compiled import compiled

RIVER = "regretgym/RiverSwim-v0"


@pytest.mark.parametrize("agent_class", [OptLSVI, RLSVI, LSVIPHE])
def test_they_learn_gymnasiums_frozen_lake(agent_class):
    env = RecordEpisodeStatistics(gym.make("FrozenLake-v1"), buffer_length=300)
    agent_class(env, seed=0).learn(episodes=1200)
    assert env.episode_count == 1200
    assert np.mean(env.return_queue) > 0.5  # the best policy wins 74% of the time, uniform play 1%


def test_rewards_of_unknown_size_do_not_stop_learning():
    env = RecordEpisodeStatistics(gym.make("CliffWalking-v1"), buffer_length=5)
    agent = OptLSVI(env, seed=0, horizon=50, scale=0.001).learn(episodes=300)
    observation, _ = env.reset()
    for _ in range(13):  # the shortest way
        observation, _, terminated, _, _ = env.step(agent.predict(observation)[0])
    assert terminated


def test_an_environment_without_a_horizon_asks_for_one():
    with pytest.raises(ValueError, match="horizon is unknown"):
        RLSVI(gym.make("CliffWalking-v1"))


def test_tuples_of_discrete_observations_are_states():
    env = gym.make("Blackjack-v1")
    agent = OptLSVI(env, seed=0, horizon=10, reward_range=(-1, 1), return_range=(-1, 1), scale=0.5)
    agent.learn(episodes=3000)
    assert agent.predict((20, 10, 0))[0] == 0  # stick


@pytest.mark.parametrize("wrap", [lambda env: env, gym.Wrapper])
def test_learn_takes_exactly_the_steps_asked_and_calls_add_up(wrap):
    whole, parts = (regretgym.RecordRegret(wrap(gym.make(RIVER))) for _ in range(2))
    RLSVI(whole, seed=1).learn(total_timesteps=1010)
    agent = RLSVI(parts, seed=1).learn(7).learn(episodes=3).learn(0).learn(950)
    assert agent.num_timesteps == 1010
    assert len(parts.episode_regrets) == 50
    assert parts.episode_regrets == whole.episode_regrets


def test_learn_starts_afresh_when_someone_else_has_used_the_environment():
    env = regretgym.RecordRegret(gym.make(RIVER))
    agent = RLSVI(env, seed=0).learn(5)
    env.step(0)
    agent.learn(episodes=1)
    assert agent.num_timesteps == 25
    assert len(env.episode_regrets) == 2


def test_a_subclass_that_overrides_observe_is_not_skipped():
    class Counting(RLSVI):
        calls = 0

        def observe(self, *transition):
            self.calls += 1
            super().observe(*transition)

    assert Counting(gym.make(RIVER), seed=0).learn(45).calls == 45


def test_a_time_limit_below_the_horizon_keeps_the_step_count_right():
    env = gym.make(RIVER, observe_step=False, max_episode_steps=5)
    assert RLSVI(env, seed=0).learn(12).tally.step[0] == 2


def test_a_loaded_agent_predicts_without_an_environment(tmp_path):
    agent = LSVIPHE(gym.make(RIVER), seed=0, samples=3).learn(episodes=200)
    agent.save(tmp_path / "agent.npz")
    loaded = LSVIPHE.load(tmp_path / "agent.npz")
    observations = np.indices((20, 6)).reshape(2, -1).T
    assert np.array_equal(loaded.predict(observations)[0], agent.predict(observations)[0])
    assert loaded.samples == 3
    with pytest.raises(ValueError, match="no environment"):
        loaded.learn(1)


def test_load_refuses_what_does_not_fit(tmp_path, monkeypatch):
    path = tmp_path / "agent"
    RLSVI(gym.make(RIVER)).save(path)
    with pytest.raises(ValueError, match="holds a RLSVI"):
        OptLSVI.load(path)
    with pytest.raises(ValueError, match="observation_space"):
        RLSVI.load(path, gym.make(RIVER, n_states=7))
    monkeypatch.setattr(saving, "FORMAT_VERSION", 0)
    with pytest.raises(ValueError, match="has format 1"):
        RLSVI.load(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="damaged"):
        RLSVI.load(path)


def test_load_never_unpickles(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").mkdir, ()

    np.savez(tmp_path / "agent.npz", tree=np.array([Trap()], object))
    with pytest.raises(ValueError, match="not a saved regretgym agent"):
        RLSVI.load(tmp_path / "agent.npz")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("rewards", [(-10, 10), (10, -10)])
def test_learned_bounds_cover_the_return_from_every_step(rewards):
    agent = OptLSVI(gym.make("FrozenLake-v1", max_episode_steps=2))
    for reward in rewards:
        agent.observe(0, 0, reward, 0, False)
    assert agent.bounds.floor(1) <= rewards[1] <= agent.bounds.ceiling(1)


@compiled
class Counts(NamedTuple):
    """Pushes harder as rewards fall. It has the name of a class inside our own learners."""

    bounds: NamedTuple

    def plan(self):
        pass

    def act(self, step, state, action):
        action[:] = self.bounds.floor(step) / 1e4

    def observe(self, step, state, action, reward, next_state, ended):
        return False


class ReadsItsBounds(Agent):
    def build(self, stream):
        return Counts(self.bounds)


def test_an_agent_that_reads_unknown_bounds_plays_alike_with_and_without_a_wrapper():
    returns = []
    for wrap in (lambda env: env, gym.Wrapper):
        env = regretgym.RecordRegret(wrap(gym.make("regretgym/LQR-v0", horizon=3)))
        agent = ReadsItsBounds(env, seed=0).learn(episodes=5)
        assert agent.bounds.floor(0) < 0
        returns.append(env.episode_returns)
    assert returns[0] == returns[1]


def test_a_users_class_may_have_the_name_of_one_of_ours(tmp_path):
    for agent_class in (RLSVI, ReadsItsBounds):
        env = gym.make(RIVER)
        agent = agent_class(env, seed=0).learn(episodes=3)
        agent.save(tmp_path / "agent.npz")
        loaded = agent_class.load(tmp_path / "agent.npz", env)
        assert repr(loaded.learner) == repr(agent.learner)
        assert type(loaded.learner) is type(agent.learner)
        assert loaded.learn(episodes=1).num_timesteps == 80

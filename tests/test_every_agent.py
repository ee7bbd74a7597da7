"""What every agent of ours promises, on every environment that it runs on."""

import copy
import pickle
from pkgutil import resolve_name

import gymnasium as gym
import numpy as np
import pytest

import regretgym
from examples import CASES, make
from regretgym import registry

OURS = [name for name, row in registry.AGENTS.items() if row.path.startswith("regretgym.")]
ENV_TRAITS = {case: registry.ENVIRONMENTS[name].traits for case, (name, _) in CASES.items()}
PAIRS = [
    (name, case)
    for name in OURS
    for case, traits in ENV_TRAITS.items()
    if name in registry.agents_for(traits)
]
ONE_PAIR_EACH = list({name: (name, case) for name, case in reversed(PAIRS)}.values())


def agent_class(name):
    return resolve_name(registry.AGENTS[name].path)


def trained(name, case, steps, seed=0):
    env = regretgym.RecordRegret(make(case))
    return agent_class(name)(env, seed=seed).learn(steps), env


@pytest.mark.parametrize(("name", "case"), PAIRS)
def test_learn_and_step_by_step_play_give_identical_numbers(name, case):
    episodes = 2 if "MountainCar" in case or name == "boot-dqn" else 30
    fast = regretgym.RecordRegret(make(case))
    agent_class(name)(fast, seed=4).learn(episodes=episodes)

    slow = regretgym.RecordRegret(make(case))
    agent = agent_class(name)(slow, seed=4)
    for episode in range(episodes):
        observation, _ = slow.reset(seed=None if episode else 4)
        terminated = False
        while not terminated:
            action = agent.act(observation)
            reached, reward, terminated, _, _ = slow.step(action)
            agent.observe(observation, action, reward, reached, terminated)
            observation = reached
    assert slow.episode_regrets == fast.episode_regrets
    assert slow.episode_returns == fast.episode_returns


@pytest.mark.parametrize(("name", "case"), ONE_PAIR_EACH)
class TestEachAgent:
    def test_a_saved_agent_goes_on_as_if_it_had_never_stopped(self, name, case, tmp_path):
        whole, unbroken = trained(name, case, 500)
        agent, before = trained(name, case, 213)
        agent.save(tmp_path / "agent")
        after = regretgym.RecordRegret(make(case))
        resumed = agent_class(name).load(tmp_path / "agent", after).learn(287)
        assert resumed.num_timesteps == whole.num_timesteps == 500
        assert before.episode_regrets + after.episode_regrets == unbroken.episode_regrets

    @pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
    def test_a_copy_goes_on_alike(self, name, case, clone):
        agent, env = trained(name, case, 107)
        twin = clone(agent)
        assert twin.learn(100).env.episode_regrets == agent.learn(100).env.episode_regrets
        assert twin.env is not env

    def test_predict_takes_batches_and_leaves_learning_unchanged(self, name, case):
        _, unbroken = trained(name, case, 300)
        agent, env = trained(name, case, 150)
        observation, _ = make(case).reset(seed=0)
        assert agent.predict(observation)[0] in env.action_space
        actions, _ = agent.predict(np.stack([observation] * 3))
        assert actions.shape == (3, *env.action_space.shape)
        assert agent.learn(150).env.episode_regrets == unbroken.episode_regrets

    def test_its_grid_holds_settings_that_it_accepts(self, name, case):
        for setting, values in agent_class(name).grid.items():
            for value in values:
                agent = agent_class(name)(make(case), seed=0, **{setting: value})
                assert agent.settings[setting] == value

    def test_a_misspelt_setting_suggests_the_nearest(self, name, case):
        with pytest.raises(TypeError, match="Did you mean 'horizon'"):
            agent_class(name)(make(case), horizn=3)

    def test_an_observation_outside_the_space_is_refused(self, name, case):
        agent = agent_class(name)(make(case), seed=0)
        for bad in (np.full(agent.problem.observation_space.shape, np.nan), [0] * 17, "start"):
            with pytest.raises(ValueError, match="observation"):
                agent.act(bad)


@pytest.mark.parametrize("name", [name for name in OURS if not registry.AGENTS[name].knows])
def test_a_learner_needs_nothing_but_the_problem(name):
    case = dict(ONE_PAIR_EACH)[name]
    env = make(case)
    agent = agent_class(name)(regretgym.problem(env), seed=0)
    assert agent.act(env.reset(seed=0)[0]) in env.action_space
    with pytest.raises(PermissionError):
        agent_class(name)(env).true_model()


def test_an_agent_that_cannot_run_is_refused_with_those_that_can():
    with pytest.raises(ValueError, match=r"rlsvi needs Discrete actions.*adopt-ql"):
        agent_class("rlsvi")(gym.make("regretgym/Oil-v0"))

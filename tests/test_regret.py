"""`RecordRegret`: wrappers, cut episodes, vectors, and Stable-Baselines3."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers

import regretgym
from regretgym import RecordRegret
from regretgym.agents import RLSVI

RIVER = "regretgym/RiverSwim-v0"
BEST = 3.397263959151


def finish(env, policy):
    observation, _ = env.reset(seed=0)
    while True:
        observation, _, terminated, truncated, info = env.step(policy(observation))
        if terminated or truncated:
            return info


def test_regret_is_the_sum_of_gaps_and_comes_on_the_last_step_only():
    env = RecordRegret(gym.make(RIVER))
    best, rng = regretgym.oracle(env), np.random.default_rng(0)
    (step, state), _ = env.reset(seed=0)
    gaps = earned = 0.0
    while step < 20:
        action = int(rng.random() < 0.8)
        gaps += best.v(step, state) - best.q(step, state, action)
        (step, state), reward, terminated, _, info = env.step(action)
        earned += reward
        assert bool(info) == terminated
    assert info == {"regret": pytest.approx(gaps), "realized_regret": pytest.approx(BEST - earned)}
    assert env.episode_regrets == [info["regret"]]


def test_wrappers_that_change_what_the_agent_sees_do_not_change_regret():
    inner = gym.make(RIVER)
    disguised = wrappers.TransformAction(inner, lambda action: 1 - action, inner.action_space)
    disguised = wrappers.TransformReward(wrappers.FlattenObservation(disguised), lambda _: 100.0)
    env = RecordRegret(disguised)
    assert finish(env, lambda _: 1)["regret"] == pytest.approx(BEST - 20 * 0.005)
    assert env.episode_returns == [pytest.approx(20 * 0.005)]


@pytest.mark.parametrize(
    "name", ["RiverSwim-v0", "DeepSea-v0", "Oil-v0", "LQR-v0", "MountainCar-v0"]
)
def test_cutting_an_episode_short_never_lowers_its_regret(name):
    def regret(cut_inside=None, cut_outside=None):
        recorder = RecordRegret(gym.make(f"regretgym/{name}", max_episode_steps=cut_inside))
        env = wrappers.TimeLimit(recorder, cut_outside) if cut_outside else recorder
        finish(env, lambda _: np.zeros(env.action_space.shape, env.action_space.dtype)[()])
        env.reset()
        env.reset()
        (only,) = recorder.episode_regrets
        return only

    assert regret(cut_inside=2) == regret(cut_outside=2) >= regret() - 1e-12


def test_a_wrapper_below_that_resets_by_itself_loses_no_episode():
    env = RecordRegret(wrappers.Autoreset(gym.make(RIVER, horizon=3)))
    env.reset(seed=0)
    for _ in range(3 * 4):
        env.step(1)
    assert len(env.episode_regrets) == 3


def test_vector_statistics_skip_the_autoreset_step():
    env = RecordRegret(gym.make_vec(RIVER, 2))
    env.reset(seed=0)
    infos = [env.step([0, 0])[4] for _ in range(41)]
    assert [step for step, info in enumerate(infos) if info] == [19, 40]
    assert env.episode_regrets == pytest.approx([BEST - 0.1] * 4)


def test_a_partial_reset_records_only_what_it_abandons():
    env = RecordRegret(gym.make_vec(RIVER, 3))
    env.reset(seed=0)
    env.step([0, 0, 0])
    options = {"reset_mask": np.array([False, True, False])}
    observations, _ = env.reset(options=options)
    assert observations[:, 0].tolist() == [1, 0, 1]
    assert env.episode_regrets == [pytest.approx(BEST - 0.005)]
    assert "reset_mask" in options


def test_vectors_with_neighbouring_seeds_share_no_stream():
    draws = []
    for seed in (0, 1):
        env = gym.make_vec("regretgym/DeepSea-v0", 50, size=1, stochastic=True)
        env.reset(seed=seed)
        draws += env.step(np.zeros(50, int))[1].tolist()
    assert len(set(draws)) == 100


def test_spawned_workers_find_the_ids_and_report_regret():
    env = gym.make_vec(
        f"regretgym:{RIVER}",
        1,
        vectorization_mode="async",
        vector_kwargs={"context": "spawn"},
        wrappers=[RecordRegret],
        horizon=1,
    )
    env.reset(seed=0)
    assert env.step([1])[4]["regret"].tolist() == [0.005]
    with pytest.raises(ValueError, match=r"wrappers=\[RecordRegret\]"):
        RecordRegret(env)
    env.close()


def test_an_environment_without_optimal_values_says_so():
    with pytest.raises(ValueError, match=r"optimal values of .*CartPole.* are unknown"):
        RecordRegret(gym.make("CartPole-v1"))


def test_the_sb3_vec_env_steps_as_sb3s_own_does():
    from stable_baselines3.common.vec_env import DummyVecEnv

    arguments = {"id": "regretgym/DeepSea-v0", "size": 3}
    recorder = RecordRegret(gym.make_vec(num_envs=4, **arguments))
    ours = regretgym.SB3VecEnv(recorder)
    theirs = DummyVecEnv([lambda: RecordRegret(gym.make(**arguments))] * 4)
    np.testing.assert_equal(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(0).integers(2, size=(9, 4)):
        *arrays, infos = ours.step(actions)
        *expected, expected_infos = theirs.step(actions)
        np.testing.assert_equal(arrays, expected)
        if expected[2].all():
            np.testing.assert_equal(infos, list(expected_infos))
    assert len(recorder.episode_regrets) == 12


def test_sb3_trains_on_our_vector_and_evaluates_our_agents():
    from stable_baselines3 import A2C
    from stable_baselines3.common.evaluation import evaluate_policy

    recorder = RecordRegret(gym.make_vec(RIVER, 4))
    A2C("MlpPolicy", regretgym.SB3VecEnv(recorder), seed=0).learn(160)
    assert len(recorder.episode_regrets) == 8

    agent = RLSVI(gym.make("regretgym/DeepSea-v0"), seed=0).learn(episodes=500)
    mean, _ = evaluate_policy(agent, gym.make("regretgym/DeepSea-v0"), 3, warn=False)
    assert mean == pytest.approx(0.99)

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.classic_control.mountain_car import MountainCarEnv
from gymnasium.error import ResetNeeded
from gymnasium.wrappers import Autoreset, TimeLimit, TransformAction, TransformObservation
from literal.car_bound import can_arrive, fewest_possible_steps, states_near_edges
from literal.car_search import steps_found

import regretgym
from regretgym.agents import Optimal, Random
from regretgym.envs.lookup import has_oracle
from regretgym.envs.wrappers import SparseReward, StepInObservation

DENSE, SPARSE = "regretgym/MountainCar-v0", "regretgym/SparseMountainCar-v0"
LOW, HIGH = (-1.2, -0.07), (0.6, 0.07)
BEST = regretgym.oracle(gym.make(DENSE))


def replay(start, actions):
    """Gymnasium's states and terminations."""
    theirs, states, ends = MountainCarEnv(), [], []
    theirs.state = tuple(start)
    for action in actions:
        ends.append(theirs.step(int(action))[2])
        states.append(theirs.state)
    return np.array(states, np.float64), ends


def rock(observation):
    return 2 * (np.asarray(observation)[..., 1] >= 0)


def play(env, policy=rock, seed=0):
    """The observations, the rewards and the last info of one episode."""
    observations, rewards, over = [env.reset(seed=seed)[0]], [], False
    while not over:
        observation, reward, terminated, truncated, info = env.step(policy(observations[-1]))
        observations.append(observation)
        rewards.append(reward)
        over = terminated or truncated
    return np.array(observations), rewards, info


def test_a_single_environment_follows_gymnasium_bit_for_bit():
    for seed in range(5):
        states, rewards, _ = play(gym.make(DENSE, observe_step=False), seed=seed)
        theirs, ends = replay(states[0], rock(states[:-1]))
        assert -0.6 <= states[0, 0] <= -0.4
        assert np.array_equal(states[1:], theirs)
        assert ends == [False] * (len(ends) - 1) + [True]
        assert set(rewards) == {-1}


def test_the_vector_environment_follows_gymnasium_bit_for_bit():
    envs = gym.make_vec(SPARSE, 6, observe_step=False)
    starts, _ = envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(3, size=(80, 6))
    states = np.array([envs.step(row)[0] for row in actions])
    for each in range(6):
        assert np.array_equal(states[:, each], replay(starts[each], actions[:, each])[0])


@pytest.mark.parametrize("agent", [Optimal, Random])
def test_the_compiled_loop_follows_gymnasium_bit_for_bit(agent):
    env = gym.make(DENSE)
    agent(env, seed=0).learn(episodes=1)
    log = env.unwrapped.log
    steps = log.steps[0]
    theirs, _ = replay(log.states[0, 0], log.actions[0, :steps, 0])
    assert steps > 80
    assert np.array_equal(log.states[0, 1 : steps + 1], theirs)


def test_the_wall_the_top_speed_and_the_goal_act_as_in_gymnasium():
    rng = np.random.default_rng(0)
    states = np.clip(rng.uniform((-1.3, -0.08), (0.7, 0.08), (600, 2)), LOW, HIGH)
    actions = rng.integers(3, size=600)
    reached, rewards, ends = gym.make(SPARSE).unwrapped.model.sample(0, states, actions)
    theirs = [replay(state, [action]) for state, action in zip(states, actions, strict=True)]
    assert np.array_equal(reached, [each[0][0] for each in theirs])
    assert ends.tolist() == [each[1][0] for each in theirs] == (rewards == 1).tolist()


def test_the_fewest_steps_from_rest():
    starts = [-0.6, -0.58, -0.52, -0.5, -0.48, -0.46, -0.44, -0.42, -0.4]
    steps = -BEST.v(0, [(start, 0) for start in starts])
    assert steps.tolist() == [104, 103, 103, 102, 101, 94, 88, 85, 83]


def test_every_value_is_that_of_a_plan_that_replays_in_gymnasium():
    rng = np.random.default_rng(0)
    moving = rng.uniform(LOW, (0.49, 0.07), (25, 2))
    used = set()
    for start in [*moving, *states_near_edges(1, 2e-6, rng)[70::3], (-0.20066465, 0.00342863)]:
        theirs, earned, ended = MountainCarEnv(), 0, False
        theirs.state = tuple(start)
        while not ended:
            action = BEST.action(-earned, theirs.state)
            _, reward, ended, _, _ = theirs.step(action)
            earned += reward
            used.add(action)
        assert earned == BEST.v(0, start)
    assert used == {0, 1, 2}


def test_the_values_meet_a_lower_bound_over_all_plans():
    rng = np.random.default_rng(1)
    starts = np.column_stack([rng.uniform(-0.6, -0.4, 100), np.zeros(100)])
    rim = np.clip(rng.uniform((-3, -0.2), (2, 0.2), (300, 2)), LOW, HIGH)
    near_edges = states_near_edges(20, 2e-6, rng)
    states = np.concatenate([starts, rng.uniform(LOW, HIGH, (1500, 2)), rim, near_edges])
    assert np.array_equal(-BEST.v(0, states), fewest_possible_steps(states))


def test_a_full_search_settles_a_start_that_the_bounds_padding_leaves_open():
    start = (-0.4823, 0.0)
    assert (fewest_possible_steps(np.array([start]))[0], BEST.v(0, start)) == (101, -102)
    assert not can_arrive(start, 101)
    assert can_arrive((-0.48229, 0.0), 101)


def test_a_forward_search_over_all_actions_finds_nothing_quicker():
    states = [
        (-0.5, 0),
        (-0.55, -0.002),
        (-1.1, -0.05),
        (-0.75, -0.01),
        (0.3, -0.06),
        (0.55, -0.01),
    ]
    excess = [steps_found(*state) + BEST.v(0, state) for state in states]
    assert min(excess) == 0
    assert max(excess) <= 2


@pytest.mark.parametrize("env_id", [DENSE, SPARSE])
def test_the_values_satisfy_bellmans_equation_at_every_step(env_id):
    best, rng = regretgym.oracle(gym.make(env_id, horizon=120)), np.random.default_rng(2)
    steps, states = rng.integers(120, size=(200, 1)), rng.uniform(LOW, (0.49, 0.07), (200, 1, 2))
    reached, rewards, ends = best.model.sample(steps, states, [0, 1, 2])
    q = best.q(steps, states, [0, 1, 2])
    assert np.array_equal(q, rewards + ~ends * best.v(steps + 1, reached))
    assert np.array_equal(q.max(axis=1, keepdims=True), best.v(steps, states))
    assert np.array_equal(best.q(steps, states, best.action(steps, states)), best.v(steps, states))


def test_the_horizon_decides_whether_the_goal_is_in_reach():
    assert regretgym.oracle(gym.make(SPARSE)).v([398, 399], (-0.5, 0)).tolist() == [1, 0]
    assert BEST.v([98, 99, 150, 200], (-0.5, 0)).tolist() == [-102, -101, -50, 0]
    assert BEST.v(3, (0.52, 0.01)) == BEST.q(3, (0.52, 0.01), 0) == 0


def test_a_state_off_the_road_is_refused_but_float32_rounding_is_not():
    assert BEST.v(0, np.array(LOW, np.float32)) == BEST.v(0, LOW)
    for ask in (BEST.v, BEST.action, lambda step, state: BEST.q(step, state, 0)):
        with pytest.raises(ValueError, match=r"state\[1, 1\] is -0.5, outside"):
            ask(0, [(-0.5, 0), (0, -0.5)])


def test_regret_is_the_sum_of_the_gaps():
    env = regretgym.RecordRegret(gym.make(DENSE, observe_step=False))
    states, _, info = play(env)
    steps, states = np.arange(len(states) - 1), states[:-1]
    assert info["regret"] == np.sum(BEST.v(steps, states) - BEST.q(steps, states, rock(states))) > 0


@pytest.mark.parametrize(("env_id", "worst"), [(DENSE, -200), (SPARSE, 0)])
def test_a_cut_episode_counts_as_never_arriving(env_id, worst):
    env = regretgym.RecordRegret(TimeLimit(gym.make(env_id, observe_step=False), 60))
    states, _, info = play(env)
    best = regretgym.oracle(env).v(0, states[0])
    assert info["regret"] == info["realized_regret"] == best - worst


def test_beating_the_oracle_is_an_error():
    env = regretgym.RecordRegret(gym.make(DENSE))
    env.reset(seed=0)
    env.step(2)
    env.unwrapped.episodes.states[0, 1] = (0.49, 0.05)
    with pytest.raises(RuntimeError, match="beat MountainCar's oracle"):
        env.step(2)


def test_gymnasiums_own_car_has_an_oracle_and_no_regret_under_it():
    env = regretgym.RecordRegret(gym.make("MountainCar-v0"))
    best = regretgym.oracle(env)
    states, rewards, info = play(env, lambda _: best.action(0, env.unwrapped.state))
    assert info["regret"] == info["realized_regret"] == 0
    assert env.episode_returns == [sum(rewards)] == [best.v(0, states[0])]
    states, _, info = play(env, lambda _: 1)
    assert info["regret"] == 200 + best.v(0, states[0])


def test_wrappers_on_gymnasiums_car_do_not_falsify_regret():
    class Repeat(gym.Wrapper):
        def step(self, action):
            result = self.env.step(action)
            return result if result[2] or result[3] else self.env.step(action)

    inner = gym.make("MountainCar-v0")
    flipped = TransformAction(Repeat(inner), lambda action: 2 - action, inner.action_space)
    env = regretgym.RecordRegret(TransformObservation(flipped, np.negative, None))
    states, _, info = play(env)
    assert len(states) < 100
    assert info["regret"] == inner._elapsed_steps + BEST.v(0, -states[0])


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: regretgym.RecordRegret(StepInObservation(SparseReward(env))),
        lambda env: regretgym.RecordRegret(SparseReward(StepInObservation(env))),
    ],
)
def test_the_wrappers_turn_gymnasiums_car_into_the_sparse_one(wrap):
    env, ours = wrap(gym.make("MountainCar-v0", max_episode_steps=500)), gym.make(SPARSE)
    observations, rewards, info = play(env)
    assert rewards == [0] * (len(rewards) - 1) + [1]
    assert np.array_equal(observations[:, 2], np.arange(len(observations)) / 500)
    assert all(each in env.observation_space for each in observations)
    assert (info["regret"], env.episode_returns) == (0, [1])
    assert play(env, lambda _: 1)[2]["regret"] == 1
    told, same = regretgym.problem(env), regretgym.problem(ours)
    assert (told.horizon, told.return_range) == (same.horizon, same.return_range)
    assert told.encoding.read(observations[7], np.zeros(2)) == 7


def test_abandoned_automatic_and_vector_episodes_of_gymnasiums_car_are_recorded():
    env = regretgym.RecordRegret(Autoreset(gym.make("MountainCar-v0", max_episode_steps=150)))
    start, _ = env.reset(seed=0)
    for _ in range(2 * 151 + 5):
        env.step(1)
    env.reset()
    assert env.episode_returns == [-150, -150, -5]
    assert env.episode_regrets[0] == 150 + BEST.v(0, start)
    assert all(46 <= regret <= 67 for regret in env.episode_regrets)

    envs = regretgym.RecordRegret(gym.make_vec("MountainCar-v0", 2))
    starts, _ = envs.reset(seed=0)
    infos = [envs.step([1, 1])[4] for _ in range(200)]
    assert np.array_equal(infos[-1]["regret"], 200 + regretgym.oracle(envs).v(0, starts))


def test_a_recorded_gymnasium_car_can_be_copied_and_remade_from_its_spec():
    env = regretgym.RecordRegret(SparseReward(gym.make("MountainCar-v0")))
    env.reset(seed=0)
    env.step(0)
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        while not any(twin.step(1)[2:4]):
            pass
        assert twin.episode_regrets == [1]
    assert play(gym.make(env.spec))[2]["regret"] == 0


def test_a_start_may_be_set_by_hand_but_a_jump_is_an_error():
    env = regretgym.RecordRegret(gym.make("MountainCar-v0"))
    env.reset(seed=0)
    env.unwrapped.state = np.array([0.49, 0.05], np.float32)
    assert env.step(2)[4]["regret"] == 0
    with pytest.raises(ResetNeeded):
        env.step(2)
    env.reset()
    env.step(2)
    env.unwrapped.state = (0.0, 0.0)
    with pytest.raises(RuntimeError, match="changed during an episode"):
        env.step(2)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: gym.make("MountainCar-v0", goal_velocity=0.02), "unknown with goal_velocity=0.02"),
        (lambda: TimeLimit(type("Mine", (MountainCarEnv,), {})(), 200), "are unknown"),
        (lambda: gym.make("MountainCarContinuous-v0"), "are unknown"),
        (MountainCarEnv, "no time limit"),
    ],
)
def test_a_car_that_the_model_does_not_describe_is_refused(make, words):
    assert not has_oracle(make())
    for function in (regretgym.oracle, regretgym.RecordRegret):
        with pytest.raises(ValueError, match=words):
            function(make())


def test_the_step_can_be_added_to_discrete_observations():
    env = StepInObservation(gym.make("FrozenLake-v1", is_slippery=False))
    assert env.observation_space == gym.spaces.MultiDiscrete([101, 16])
    assert [env.reset(seed=0)[0].tolist(), env.step(2)[0].tolist()] == [[0, 0], [1, 1]]


def test_the_step_starts_again_when_a_wrapper_below_resets():
    env = StepInObservation(Autoreset(gym.make("MountainCar-v0", max_episode_steps=2)))
    env.reset(seed=0)
    assert [env.step(1)[0][2] for _ in range(4)] == [0.5, 1, 0, 0.5]


def test_the_wrappers_refuse_what_they_would_get_wrong():
    with pytest.raises(ValueError, match="SparseMountainCar-v0"):
        SparseReward(gym.make(DENSE))
    with pytest.raises(ValueError, match="already include the step"):
        StepInObservation(gym.make(DENSE))

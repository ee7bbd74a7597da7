"""`run` and `check_agent`: every kind of agent gets the same problem, noise and episodes."""

import random
import sys
import tempfile
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from outside_agents import Coin

import regretgym
from regretgym import check_agent, run
from regretgym.agents import RLSVI
from regretgym.experiments import env_ids, referee, seeds, single_run
from regretgym.experiments.checking import AgentError

RIVER = "RiverSwim-v0"
SHORT = {"n_states": 3, "horizon": 4}


def by_hand(env, agent, episodes, seed):
    env = regretgym.RecordRegret(env)
    for episode in range(episodes):
        observation, _ = env.reset(seed=None if episode else seed)
        over = False
        while not over:
            action = agent.act(observation)
            reached, reward, terminated, truncated, _ = env.step(action)
            agent.observe(observation, action, reward, reached, terminated)
            observation, over = reached, terminated or truncated
    return env


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(referee, "CHUNK", 7)
    monkeypatch.setattr(single_run, "CHUNK", 7)


@pytest.mark.parametrize("maker", [Coin, RLSVI])
@pytest.mark.parametrize("kwargs", [{}, {"max_episode_steps": 5}])
def test_a_run_equals_a_loop_written_by_hand(maker, kwargs):
    result = run(maker, RIVER, episodes=30, seed=4, env_kwargs=kwargs)
    env = gym.make(f"regretgym/{RIVER}", **kwargs)
    expected = by_hand(env, maker(env, seed=4), 30, 4)
    assert result.regret.tolist() == expected.episode_regrets
    assert result.realized_regret.tolist() == expected.episode_realized_regrets
    assert result.returns.tolist() == expected.episode_returns


def test_every_way_to_name_an_agent_gives_the_same_numbers():
    forms = [
        " RLSVI ",
        "regretgym.agents:RLSVI",
        partial(RLSVI, scale=0.01),
        lambda env, seed: RLSVI(env, seed=seed),
        lambda env, s: RLSVI(regretgym.problem(env), seed=s),
    ]
    expected = run(RLSVI, RIVER, 20).regret
    for form in forms:
        assert np.array_equal(run(form, "riverswim", 20).regret, expected)


def test_an_agent_plays_exactly_the_episodes_and_is_told_them_if_it_asks():
    def maker(env, seed, episodes):
        assert episodes == 23
        return Coin(env, seed)

    agent = run(maker, RIVER, episodes=23).agent
    assert (agent.ends, agent.steps) == (23, 23 * 20)


def test_a_function_that_owns_its_loop_is_stopped_and_cannot_choose_the_noise():
    def forever(env, seed):
        while True:
            try:
                env.reset(seed=99)
            except Exception:
                continue
            while not env.step(1)[2]:
                pass

    expected = run(Coin, RIVER, 25, 3, agent_kwargs={"chance": 1}).returns
    assert np.array_equal(run(forever, RIVER, 25, 3).returns, expected)
    assert expected.std() > 0


def test_a_loop_that_stops_early_is_an_error():
    with pytest.raises(RuntimeError, match="after 0 of 5 episodes"):
        run(lambda env, seed: None, RIVER, 5)


def test_agents_that_use_global_generators_repeat_and_leave_them_as_they_were():
    class Global(Coin):
        def __init__(self, env, seed):
            super().__init__(env, seed)
            self.space = env.action_space

        def act(self, observation):
            return (random.randrange(2) + np.random.randint(2) + self.space.sample()) % 2

    np.random.seed(5)
    expected = np.random.RandomState(5).random()
    first, again, other = (run(Global, RIVER, 10, seed).regret for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.random.random() == expected


def test_seeds_vary_the_instance_unless_it_is_pinned():
    def action_map(seed, **kwargs):
        env = single_run.env_for_seed("DeepSea-v0", seed, kwargs)
        return env.unwrapped.model.right_action.tobytes()

    assert len({action_map(seed) for seed in range(5)}) == 5
    assert len({action_map(seed, instance=3) for seed in range(5)}) == 1
    assert max(map(seeds.instance, range(300))) < 2**31
    assert all(2**31 <= seeds.instance(seeds.FIRST_TUNING_SEED + i) < 2**32 for i in range(300))


@pytest.mark.parametrize("agent", [Coin, "rlsvi"])
def test_other_packages_environments_give_returns(agent):
    result = run(agent, "frozenlake-v1", 40, env_kwargs={"desc": ["SF", "FG"]})
    assert result.regret is None
    assert len(result.returns) == 40 and set(result.returns) == {1.0}


def test_another_packages_environment_does_not_share_the_agents_stream():
    def spy(env, seed):
        env.reset()
        ours = np.random.default_rng(seed).random(5)
        assert not set(ours) & set(env.unwrapped.np_random.random(5))
        return Coin(env, seed)

    assert len(run(spy, "FrozenLake-v1", 1).returns) == 1


def test_a_short_id_is_ours_and_gymnasiums_has_a_prefix():
    assert env_ids.env_spec("MountainCar-v0").id == "regretgym/MountainCar-v0"
    assert env_ids.env_spec("gymnasium/mountaincar-v0").id == "MountainCar-v0"


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ppo", {"n_steps": 16, "batch_size": 16, "n_epochs": 1}),
        ("dqn", {"learning_starts": 8, "buffer_size": 100}),
        ("sb3_contrib:QRDQN", {"buffer_size": 100, "policy_kwargs": {"n_quantiles": 3}}),
    ],
)
def test_sb3_plays_exactly_the_episodes_undiscounted(name, settings):
    before = repr(settings)
    first, again = (run(name, RIVER, 9, 1, SHORT, settings) for _ in range(2))
    assert len(first.regret) == 9 and np.array_equal(first.regret, again.regret)
    assert first.agent.gamma == 1.0 and repr(settings) == before


def test_sb3_through_run_equals_sb3_alone():
    from stable_baselines3 import A2C

    env = regretgym.RecordRegret(gym.make(f"regretgym/{RIVER}", **SHORT))
    A2C("MlpPolicy", env, gamma=1.0, seed=2).learn(40)
    assert run(A2C, RIVER, 10, 2, SHORT).regret.tolist() == env.episode_regrets


def test_sb3_leaves_no_folders_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run("a2c", RIVER, episodes=3, env_kwargs=SHORT)
    assert not list(tmp_path.glob("SB3*"))


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install .*\[sb3\]"):
        run("ppo", RIVER, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent": "rlsv"}, "Did you mean 'rlsvi'"),
        ({"env": "RiverSwin-v0"}, "Did you mean 'RiverSwim-v0'"),
        ({"agent_kwargs": {"chanse": 1}}, "Did you mean 'chance'"),
        ({"agent_kwargs": {"seed": 1}}, "each run passes its own"),
        ({"env_kwargs": {"n_state": 3}}, "Did you mean 'n_states'"),
        ({"episodes": 0}, "episodes must be"),
        ({"episodes": 10**12}, "GB of memory"),
        ({"seed": -1}, "seed must be"),
        ({"agent": "lqr-ts"}, "needs linear dynamics.*Agents that run on it: lsvi"),
        ({"agent": "mine.py"}, "mine.py:MyAgent"),
        ({"agent": "outside_agents:Con"}, "Did you mean 'Coin'"),
        ({"agent": Coin(None, 0)}, "not a Coin object"),
        ({"agent": lambda env: None}, r"as \(env, seed\)"),
        ({"agent": lambda env, seed: object()}, r"needs a method act\(observation\)"),
        ({"env": gym.make("FrozenLake-v1")}, "must be an id"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        run(**{"agent": Coin, "env": RIVER, "episodes": 2} | arguments)


def with_(**members):
    return type("Mine", (Coin,), members)


def stepping(self, env, seed):
    Coin.__init__(self, env, seed)
    self.act = lambda observation: env.step(0)


@pytest.mark.parametrize("agent", [Coin, "outside_agents:Coin", "rlsvi"])
def test_check_agent_passes_sound_agents(agent):
    assert check_agent(agent) is None


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (with_(__init__=lambda self, env: None), "must take the environment and a seed"),
        (with_(__init__=lambda self, env, seed: env.n_states), "Building Mine.*AttributeError"),
        (with_(observe=None), "needs a method observe"),
        (with_(observe=lambda self, s, a, r, n: None), r"has observe\(s, a, r, n\), but is called"),
        (with_(act=lambda self, o: None), "return statement missing"),
        (with_(act=lambda self, o: (1, None)), "Return the action alone"),
        (with_(act=lambda self, o: 2), r"returned 2, which is not in the action space"),
        (with_(act=lambda self, o: 0.5), "not in the action space"),
        (with_(act=lambda self, o: [0][o]), r"Mine.act\(array.*observations are MultiDiscrete"),
        (with_(observe=lambda self, o, a, r, n, t: np.zeros(20)[n[0]]), "step is H"),
        (with_(act=lambda self, o: np.random.default_rng().integers(2)), "differently twice"),
        (with_(__init__=stepping), "The harness does that"),
        (with_(grid={"chanse": (1, 2)}), "Did you mean 'chance'"),
        (with_(grid={"chance": 0.5}), "needs a list of values"),
        (with_(stream=(each for each in "ab")), "Packing Mine for a worker"),
    ],
)
def test_check_agent_says_what_is_wrong(agent, message):
    with pytest.raises(AgentError, match=f"(?s){message}"):
        check_agent(agent, episodes=3)

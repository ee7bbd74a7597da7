"""Comparisons: their numbers, statistics, tables, plots, sweeps and tuning."""

import csv
import io
import warnings
from functools import partial

import numpy as np
import pytest
import scipy.stats
from outside_agents import Coin, Unlucky

import regretgym
from regretgym import run
from regretgym.experiments import plots, run_file, statistics
from regretgym.experiments.comparison import FailedRunsWarning
from regretgym.experiments.manifest import Arm, Manifest
from regretgym.experiments.outputs import image
from regretgym.experiments.store import Store
from regretgym.experiments.study import Study

RIVER = "RiverSwim-v0"
compare = partial(regretgym.compare, workers=0, progress=False)


def study_of(regrets):
    """A study that holds these arrays of shape (seeds, episodes), by label."""
    store, arms = Store(None), []
    for key, (label, rows) in enumerate(regrets.items()):
        arms.append(Arm(label, label, {}, {}, {}, list(range(len(rows))), str(key), str(key)))
        for seed, row in enumerate(rows):
            store.put(str(key), seed, run_file.encode({"regret": row, "seconds": seed}))
    return Study(Manifest(RIVER, {}, len(row), True, arms), store)


@pytest.fixture(scope="module")
def study():
    settings = {"Bold": {"chance": 0.9}}
    return compare([Coin, "bold=outside_agents:Coin"], RIVER, 12, 4, agent_kwargs=settings)


def test_a_comparison_holds_the_runs_that_run_gives(study):
    assert list(study.regret) == ["Coin", "bold"] and study.regret["bold"].shape == (4, 12)
    for seed in range(4):
        expected = run(Coin, RIVER, 12, seed, agent_kwargs={"chance": 0.9})
        assert np.array_equal(study.regret["bold"][seed], expected.regret)
        assert np.array_equal(study.returns["bold"][seed], expected.returns)


def test_the_frame_has_a_row_for_each_agent_seed_and_episode(study):
    frame = study.to_frame().set_index(["agent", "seed", "episode"])
    assert len(frame) == 2 * 4 * 12
    assert frame.loc[("bold", 2, 5), "regret"] == study.regret["bold"][2, 4]


def test_the_table_agrees_with_numpy_and_scipys_bootstrap():
    rows = np.random.default_rng(1).exponential(size=(40, 30))
    totals, row = rows.sum(axis=1), study_of({"a": rows}).table().iloc[0]
    interval = scipy.stats.bootstrap([totals], np.mean, method="percentile").confidence_interval
    assert [row["mean"], row["median"], row.worst, row.final] == pytest.approx(
        [totals.mean(), np.median(totals), totals.max(), rows[:, -3:].mean()]
    )
    assert (row.worst_seed, row.seconds) == (totals.argmax(), 19.5)
    assert (row.low, row.high) == pytest.approx(interval, abs=0.2)


def test_differences_are_paired_by_seed():
    rows = np.random.default_rng(1).exponential(100, size=(10, 5))
    row = study_of({"a": rows + 1, "b": rows[:6]}).differences().iloc[0]
    assert (row.agent, row.minus, row.seeds) == ("a", "b", 6)
    assert [row["mean"], row.low, row.high] == pytest.approx([5, 5, 5])


@pytest.mark.parametrize("power", [0.0, 0.5, 1.0])
def test_the_fitted_exponent_of_a_power_law_is_its_power(power):
    regret = np.diff(np.arange(1, 5001) ** power, prepend=0)
    assert study_of({"a": [regret, 3 * regret]}).table().exponent[0] == pytest.approx(power)


def test_no_regret_one_seed_and_one_episode_give_blanks_and_no_warnings():
    with warnings.catch_warnings(action="error"):
        row = study_of({"a": [[0.0]]}).table().iloc[0]
    assert row["mean"] == 0 and np.isnan([row.low, row.exponent]).all()


def test_episodes_to_solve_follow_bsuites_rule():
    # After 90 bad episodes, the 101st brings their share under 0.9.
    solves, never = np.repeat([1.0, 0.05], [90, 110]), np.ones(200)
    assert statistics.episodes_to_solve(solves) == 101
    table = study_of({"a": [solves, solves, never], "b": [solves, never, never]}).measure("solve")
    assert table.solve.tolist() == [101, np.inf] and table.solved.tolist() == [2, 1]


def test_a_failed_seed_is_reported_and_no_statistic_averages_the_rest():
    with pytest.warns(FailedRunsWarning, match="seed 1. RuntimeError: out of cheese"):
        study = compare([Unlucky, Coin], RIVER, 5, 3)
    assert "nan" in study.failures["Unlucky"][2].cause
    assert np.isnan(study.regret["Unlucky"]).all(axis=1).tolist() == [False, True, True]
    table = study.table().set_index("agent")
    measured = ["mean", "low", "high", "median", "worst", "final", "exponent", "seconds"]
    assert table.loc["Unlucky", measured].isna().all() and table.failed.tolist() == [2, 0]
    assert table.loc["Coin", measured].notna().all()
    assert study.differences()["mean"].isna().all() and np.isnan(study.measure("solve").solve[0])
    ax = study.plot(plots.file_axes())
    assert np.isnan(ax.lines[0].get_ydata()).all()
    assert ax.get_legend().get_texts()[0].get_text() == "Unlucky (2 failed)"


def test_labels_stay_text_in_every_style():
    label = r"=SUM(A1)|<b>_50% & $\x{$ [a](b)"
    study = study_of({label: np.ones((2, 3)), "_hidden": np.ones((2, 3))})
    assert list(csv.reader(io.StringIO(study.table("CSV"))))[1][0] == f"'{label}"
    assert label in study.table("text")
    assert r"=SUM(A1)\|&lt;b&gt;\_50% &amp; \$\\x{\$ [a\](b)" in study.table("markdown")
    latex = r"\textbar{}\textless{}b\textgreater{}\_50\% \& \$\textbackslash{}x\{\$ {[}a](b)"
    assert latex in study.table("latex")
    ax = study.plot(plots.file_axes())
    assert len(ax.get_legend().get_texts()) == 2 and b"_hidden" in image(ax, "svg")


def test_tables_and_plots_mark_an_agent_that_knows_more():
    study = compare(["optimal", Coin], RIVER, 3, 2)
    assert "optimal *" in study.table("text")
    assert "* optimal knows more than the others: the optimal policy." in study.notes()
    assert study.table().knows.tolist() == ["the optimal policy", ""]


def test_the_plot_shows_the_mean_and_says_what_its_bands_are(study):
    ax = study.plot(log=True)
    expected = study.regret["bold"].cumsum(axis=1).mean(axis=0)
    assert ax.lines[1].get_ydata() == pytest.approx(expected)
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert "95% bootstrap interval over 4 seeds" in ax.texts[0].get_text()
    assert ax.lines[0].get_linestyle() != ax.lines[1].get_linestyle()


def test_an_agents_sweep_leaves_the_others_as_level_lines():
    study = compare({"a": Coin, "b": Coin}, RIVER, 5, 2, sweep={"a.chance": [1.0, 0.0, 0.5]})
    assert list(study.regret) == ["a (chance=1.0)", "a (chance=0.0)", "a (chance=0.5)", "b"]
    means = study.table()["mean"].tolist()
    swept, _, level, _ = study.plot_sweep(ax=plots.file_axes()).lines
    assert swept.get_xydata().tolist() == [[0, means[1]], [0.5, means[2]], [1, means[0]]]
    assert level.get_ydata().tolist() == [means[2]] * 2


def test_sweeps_cross_and_joined_settings_move_together():
    sweep = {"n_states,horizon": [(3, 4), (5, 8)], "variant": ["osband", "ayoub"]}
    study = compare(Coin, RIVER, 5, 2, sweep=sweep)
    expected = run(Coin, RIVER, 5, 1, {"n_states": 5, "horizon": 8, "variant": "ayoub"}).regret
    assert np.array_equal(study.regret["Coin (n_states=5, horizon=8, variant=ayoub)"][1], expected)
    legend = study.plot_sweep("exponent", plots.file_axes()).get_legend().get_texts()
    assert [each.get_text() for each in legend] == ["Coin (variant=osband)", "Coin (variant=ayoub)"]
    assert study.differences().empty  # no two rows face the same problem


def test_tuning_picks_the_best_with_equal_budgets_and_says_when_it_is_at_the_edge():
    grids = {"wide": {"chance": [0.0, 0.2, 0.4, 0.6, 0.8, 1.0]}, "fixed": {}}
    agents = {"own": Coin, "wide": Coin, "fixed": Coin}
    study = compare(agents, RIVER, 6, 2, grids=grids, tune_seeds=2, tune_episodes=4)
    tried = study.tuning()
    assert tried.groupby("agent").seeds.sum().to_dict() == {"own": 12, "wide": 12}
    assert tried[tried.chosen].settings.tolist() == ["chance=1.0"] * 2
    assert "own was tuned to chance=1.0; chance is at the edge of the grid." in study.notes()
    assert "fixed was not tuned." in study.notes()
    expected = run(Coin, RIVER, 6, 1, agent_kwargs={"chance": 1.0}).regret
    assert np.array_equal(study.regret["own"][1], expected)


@pytest.mark.parametrize("pinned", [{}, {"instance": 7}])
def test_tuning_meets_no_seed_or_instance_of_the_evaluation(pinned, capsys):
    def spy(env, seed, chance=0.5):
        print(seed, env.unwrapped.spec.kwargs["instance"])
        return Coin(env, seed, chance)

    grids = {"spy": {"chance": [0.1, 0.9]}}
    compare(spy, "DeepSea-v0", 2, 3, env_kwargs=pinned, grids=grids, tune_seeds=3)
    seen = np.loadtxt(io.StringIO(capsys.readouterr().out))
    assert len(seen) == 9 and not set(seen[:6].flat) & set(seen[6:].flat)


def test_a_candidate_that_fails_cannot_win_and_returns_are_maximised():
    def fragile(env, seed, action=0):
        if action == 3 and seed % 2:
            raise RuntimeError("odd")
        return Coin(env, seed, chance=action)

    lake = {"desc": ["SF", "GF"], "is_slippery": False}
    grids = {"fragile": {"action": [3, 0, 1]}}
    study = compare(fragile, "FrozenLake-v1", 2, 2, env_kwargs=lake, grids=grids, tune_seeds=2)
    assert study.tuning().failure.tolist() == ["RuntimeError: odd", "", ""]
    assert study.arms["fragile"].agent_kwargs == {"action": 1}
    assert study.table()["mean"][0] == 2 and "Total return" in study.table("text")
    with pytest.raises(ValueError, match=r"use study\.returns"):
        study.regret["fragile"]


def test_what_an_agent_refuses_is_left_out_of_its_own_grid_but_not_of_the_users(monkeypatch):
    grid = {"scale": (-1.0, 0.01, 0.1)}
    monkeypatch.setattr(regretgym.agents.RLSVI, "grid", grid)
    study = compare("rlsvi", RIVER, 2, 1, tune=True, tune_seeds=1)
    assert study.tuning().settings.tolist() == ["scale=0.01", "scale=0.1"]
    assert "Tuning rlsvi left out scale=-1.0: scale must be" in " ".join(study.notes())
    with pytest.raises(ValueError, match="scale must be"):
        compare("rlsvi", RIVER, 2, 1, grids={"rlsvi": grid})


def test_an_agent_whose_every_candidate_fails_has_no_results():
    with pytest.warns(FailedRunsWarning, match="Every candidate failed in tuning. TypeError"):
        study = compare(Coin, RIVER, 2, 2, grids={"Coin": {"chance": ["a", "b"]}}, tune_seeds=1)
    assert list(study.failures["Coin"]) == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": [Coin, "lqr-ts"]}, "lqr-ts needs linear dynamics.*Agents that run on it"),
        ({"agents": [Coin, Coin]}, "Two agents have the label 'Coin'"),
        ({"agents": []}, "at least one agent"),
        ({"agents": {"a\nb": Coin}}, "one line of text"),
        ({"agents": ["rlsvi"], "agent_kwargs": {"rlsvi": {"scale": -1}}}, "scale must be"),
        ({"agent_kwargs": {"Con": {}}}, "Did you mean 'Coin'"),
        ({"agent_kwargs": {"Coin": 3}}, "must be a mapping"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": [1, 1]}, "distinct seeds"),
        ({"seeds": [2**31]}, "a seed must be"),
        ({"sweep": {"n_states": [3, 0]}}, "n_states must be"),
        ({"sweep": {"n_states": [3, 3]}}, "repeats a value"),
        ({"sweep": {"n_states": 3}}, "needs a list"),
        ({"sweep": {"n_states,horizon": [(3,)]}}, "needs 2 values"),
        ({"sweep": {"n_states": [3]}, "env_kwargs": {"n_states": 3}}, "both set and swept"),
        ({"grids": {"Coin": {"chanse": [1]}}}, "Did you mean 'chance'"),
        ({"agents": ["random"], "tune": True}, "nothing to tune"),
        ({"figure": {"measure": "exponnent"}}, "Did you mean 'exponent'"),
        ({"figure": {"reference": {"theory": [1]}}}, "needs 0 values"),
        ({"workers": -1}, "workers must be"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_runs(arguments, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(**{"agents": [Coin], "env": RIVER, "out": tmp_path / "out"} | arguments)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("env", ["Oil-v0", "LQR-v0"])
def test_sb3s_continuous_agents_run_for_exactly_the_episodes_asked(env):
    study = regretgym.compare(
        ["sac", "td3", "ppo"], env, 22, 1, env_kwargs={"horizon": 5}, workers=0, progress=False
    )
    assert not study.failures
    for regret in study.regret.values():
        assert regret.shape == (1, 22)
        assert (regret > 0).all()


def test_luck_in_the_first_episodes_does_not_solve_a_stochastic_sea():
    regret = np.array([0.0] + [0.4] * 199 + [0.0] * 100)
    assert statistics.episodes_to_solve(regret) == 1
    assert statistics.episodes_to_solve(regret, stochastic=True) == 249


def test_greek_labels_reach_latex_as_commands():
    study = regretgym.compare({"ε-greedy, Σ": "random"}, "RiverSwim-v0", 2, 2, workers=0)
    assert r"$\varepsilon$-greedy, $\Sigma$" in study.table("latex")

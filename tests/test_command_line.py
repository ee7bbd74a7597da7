"""The commands `compare`, `run`, `show` and `check`, and experiment files."""

import subprocess
import sys

import numpy as np
import outside_agents
import pandas as pd
import pytest
from outside_agents import Coin

import regretgym
from regretgym.__main__ import main
from regretgym.experiments import outputs
from regretgym.experiments.experiment_file import read_experiment
from regretgym.experiments.settings import parse_settings, parse_value, parse_values

COIN = f"{outside_agents.__file__}:Coin"
EXPERIMENT = """
env = "riverswim"
Episodes = 4e0
seeds = 2
tune = true
tune-seeds = 1

[settings]
horizon = 6

[sweep]
n_states = [3, 4]

[figure]
title = "Costs in $ and $"
measure = "solve"
log = "x"
reference = { theory = [1, 2] }

[agents.tuned]
agent = "code/mine.py:Coin"
grid = { chance = [0.0, 1.0] }

[agents."Coin, p=0.5"]
agent = "code/mine.py:Coin"
seeds = 3
settings = { chance = 0.5 }
"""


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(line, *more):
        monkeypatch.setattr(sys, "argv", ["regretgym", *line.split(), *more])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return call


def test_the_main_command_prints_a_table_and_writes_it_with_its_figures(command, tmp_path):
    status, printed, progress = command(
        "compare RiverSwim-v0 rlsvi wide=rlsvi --set n_states=4 --set wide.scale=0.3"
        " --episodes 5e1 --seeds 3 --out runs/river --workers 0"
    )
    out = tmp_path / "runs/river"
    runs = [
        regretgym.run("rlsvi", "RiverSwim", 50, i, {"n_states": 4}, {"scale": 0.3})
        for i in range(3)
    ]
    expected = np.mean([each.regret.sum() for each in runs])
    assert status == 0 and "6/6" in progress
    assert pd.read_csv(out / "summary.csv")["mean"][1] == pytest.approx(expected)
    assert printed.startswith((out / "summary.txt").read_text())
    for suffix, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
        assert (out / f"regret.{suffix}").read_bytes().startswith(start)
    assert command("show runs/river --format LaTeX")[1] == (out / "summary.tex").read_text()
    linear = (out / "regret.png").read_bytes()
    assert command("show runs/river --log xy")[0] == 0
    assert (out / "regret.png").read_bytes() != linear


def test_sweeps_and_grids_come_from_options(command):
    line = "compare RiverSwim --episodes 3 --seeds 2 --workers 0 --format csv --tune-seeds 1"
    status, printed, _ = command(f"{line} --sweep n-states=3,4 --grid coin.chance=0,1", COIN)
    assert status == 0
    assert [row[:8] for row in printed.splitlines()[1:]] == ["Coin,3,2", "Coin,4,2"]


def test_a_failed_seed_sets_the_exit_status_and_shows_its_traceback(command):
    unlucky = f"{outside_agents.__file__}:Unlucky"
    status, printed, errors = command(
        "compare RiverSwim --episodes 2 --seeds 2 --workers 0", unlucky
    )
    assert status == 1 and "no result for seed 1. RuntimeError: out of cheese" in printed
    assert 'raise RuntimeError("out of cheese")' in errors


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare RiverSwim rlsvi --set n_states", "NAME=VALUE"),
        ("compare RiverSwim rlsvi --set rlsv.scale=1", "Did you mean 'rlsvi'"),
        ("compare RiverSwim rlsvi --set scale=1", "write rlsvi.scale"),
        ("compare RiverSwim rlsvi --episodes many", "episodes must be a whole number"),
        ("compare RiverSwim rlsvi --grid scale=1,2", "--grid LABEL.scale=1,2"),
        ("compare RiverSwim rlsvi --format word", "Unknown format"),
        ("compare RiverSwim rlsvi --workers 1 --scheduler x", "either workers"),
        ("compare RiverSwim absent.py:Mine", "absent.py"),
        ("run absent.toml", "neither a file nor an experiment that ships"),
        ("show .", "no study.json"),
        ("suite rlsvi --set size=3", "tasks are fixed"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(command, line, message):
    status, printed, errors = command(line)
    assert (status, printed, errors.count("\n")) == (2, "", 1)
    assert message in errors


def test_check_passes_a_sound_agent_and_points_into_a_broken_one(command, tmp_path):
    assert command("check", COIN)[:2] == (0, "Coin passed every check.\n")
    (tmp_path / "mine.py").write_text("def make(env, seed):\n    return env.n_states\n")
    status, _, errors = command("check mine.py:make")
    assert status == 2 and 'mine.py", line 2' in errors and "Building make" in errors


@pytest.mark.parametrize("line", ["list", "--help", "compare --help"])
def test_listing_and_help_load_nothing_heavy(line, tmp_path):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "regretgym", *line.split()],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        check=True,
    )
    loaded = {row.rpartition("|")[2].strip() for row in ran.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "pandas", "matplotlib", "joblib", "scipy", "pygame", "torch"}


def test_values_are_read_as_people_type_them():
    typed = [
        "12",
        "10_000",
        "1e-3",
        "FALSE",
        "None",
        " beta ",
        "[1, 2]",
        "{net_arch: [8], x: true}",
    ]
    meant = [12, 10_000, 0.001, False, None, "beta", [1, 2], {"net_arch": [8], "x": True}]
    assert [parse_value(each) for each in typed] == meant
    assert parse_values("1, 2,") == parse_values("[1,2]") == [1, 2]
    assert parse_values("[8],[8,8]") == [[8], [8, 8]]
    assert parse_settings(["size = 3", "ε=0.1.epsilon=0.1"], ["ε=0.1"]) == (
        {"size": 3},
        {"ε=0.1": {"epsilon": 0.1}},
    )
    with pytest.raises(ValueError, match="Cannot read"):
        parse_value("[open('x')]")


def test_an_experiment_file_runs_from_any_folder(command, tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "_IMAGES", {"svg": None})
    code = tmp_path / "paper/code"
    code.mkdir(parents=True)
    (code / "mine.py").write_text("from outside_agents import Coin")
    (tmp_path / "paper/first.toml").write_text(EXPERIMENT, encoding="utf-8-sig", newline="\r\n")
    status, printed, _ = command("run paper/first.toml --workers 0")
    study = regretgym.load("runs/first")
    assert status == 0 and "Median episodes to solve" in printed
    assert study.table().seeds.tolist() == [2, 2, 3, 3]
    expected = regretgym.run(Coin, "RiverSwim", 4, 1, {"horizon": 6, "n_states": 4}, {"chance": 1})
    assert np.array_equal(study.regret["tuned (n_states=4)"][1], expected.regret)
    figure = (tmp_path / "runs/first/sweep.svg").read_text()
    assert "theory" in figure and "Costs in $ and $" in figure


def test_an_experiment_file_takes_lists_of_agents_dotted_sweeps_and_arrays(tmp_path):
    np.save(tmp_path / "p.npy", np.eye(2))
    (path := tmp_path / "a.toml").write_text(
        'env = "Tabular-v0"\nagents = ["rlsvi", "M=1=lsvi-phe"]\n'
        'settings.transitions = "p.npy"\nsweep.rlsvi.scale = [1, 2]'
    )
    arguments = read_experiment(path)
    assert arguments["agents"] == {"rlsvi": "rlsvi", "M=1": "lsvi-phe"}
    assert arguments["sweep"] == {"rlsvi.scale": [1, 2]}
    assert np.array_equal(arguments["env_kwargs"]["transitions"], np.eye(2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('env = "x"\nagents = ["a"]\nepisods = 3', "Did you mean 'episodes'"),
        ('env = "x"\n[agents.rlsvi]\nscale = 3', "key in agents.rlsvi: 'scale'"),
        ('env = "x"\nagents = ["a", "a"]', "same label"),
        ('env = "x"\nagents = ["a"]\nsettings = 3', "settings must be a table"),
        ('env = "x"', "does not say agents"),
        ("env = x", "is not TOML.*line 1"),
    ],
)
def test_a_faulty_experiment_file_names_the_fault(text, message, tmp_path):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_experiment(tmp_path / "a.toml")

import runpy
from pathlib import Path

import numpy as np
import pytest

SCRIPT = str(Path(__file__).parents[1] / "examples" / "baird.py")
BAIRD = runpy.run_path(SCRIPT)
GRADIENT, SHARED, TABULAR, ON_POLICY = (
    BAIRD["errors"](*case, 1000) for case in BAIRD["CASES"].values()
)


def test_least_squares_diverges_at_the_rate_of_the_closed_form():
    # w <- γ·2w·(6·1 + 2) / (6·1 + 4)
    assert pytest.approx(2 * (1.6 * 0.99) ** np.arange(1001)) == SHARED


def test_gradient_steps_diverge_as_the_largest_eigenvalue_says():
    phi, to_hub = BAIRD["FEATURES"], np.eye(7)[[6] * 7]
    sweep = np.eye(8) + 0.1 / 7 * phi.T @ (0.99 * to_hub - np.eye(7)) @ phi
    growth = np.abs(np.linalg.eigvals(sweep)).max()
    assert growth > 1.02
    assert GRADIENT[-1] / GRADIENT[-2] == pytest.approx(growth)


def test_an_exact_fit_or_the_policys_own_weighting_converges():
    assert pytest.approx(3 * 0.99 ** np.arange(1001)) == TABULAR
    assert pytest.approx(2 * 0.99 ** np.arange(1001)) == ON_POLICY


def test_the_script_prints_every_case(capsys):
    runpy.run_path(SCRIPT, run_name="__main__")
    output = capsys.readouterr().out
    assert all(name in output for name in BAIRD["CASES"])
    assert f"{SHARED[-1]:.3g}" in output

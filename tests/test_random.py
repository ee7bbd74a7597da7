"""The compiled random numbers, against SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats

from regretgym.core import random
from regretgym.core.binding import call
from regretgym.core.compiled import kernel


@kernel
def _fill(out, key, count):
    for i in range(out.shape[1]):
        out[0, i] = random.uniform(key, i)
        out[1, i] = random.normal(key + 1, i)
        out[2, i] = random.largest_normal(key + 2, i, count)


def draws(size, count=1):
    out = np.zeros((3, size))
    call(_fill, out, 7, count)
    return out


def test_the_bits_are_splitmix64s():
    assert call(random.subkey, 0, 0) % 2**64 == 0xE220A8397B1DCDAF


def test_uniforms_and_normals_have_their_distributions_and_are_independent():
    uniforms, normals, _ = draws(2_000_000)
    assert stats.kstest(uniforms[:200_000], "uniform").pvalue > 0.01
    edges = np.array([-np.inf, *np.linspace(-4.2, 4.2, 85), np.inf])
    expected = len(normals) * np.diff(stats.norm.cdf(edges))
    assert stats.chisquare(np.histogram(normals, edges)[0], expected).pvalue > 0.01
    for one, other in (
        (uniforms[1:], uniforms[:-1]),
        (normals[1:], normals[:-1]),
        (uniforms, normals),
    ):
        assert abs(np.corrcoef(one, other)[0, 1]) < 4 / np.sqrt(len(one))


@pytest.mark.parametrize("count", [8, 65, 100_000])
def test_the_largest_of_many_normals_has_its_distribution(count):
    largest = draws(20_000, count)[2]
    assert stats.kstest(np.exp(count * stats.norm.logcdf(largest)), "uniform").pvalue > 0.01


def test_ties_break_uniformly():
    values, stream = np.array([1.0, 3.0, 0.0, 3.0, 3.0]), random.new_stream(0)
    counts = np.bincount([call(random.best_index, values, stream) for _ in range(900)])
    assert counts[0] == counts[2] == 0
    assert stats.chisquare(counts[[1, 3, 4]]).pvalue > 0.01

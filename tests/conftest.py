import os

# Before NumPy, torch or pygame load: one thread a worker, and no display.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_AUDIODRIVER"] = "dummy"
os.environ["MPLBACKEND"] = "Agg"

import pytest  # noqa: E402
from matplotlib import pyplot  # noqa: E402

import regretgym  # noqa: E402, F401


@pytest.fixture(autouse=True)
def no_figures_left_open():
    yield
    pyplot.close("all")

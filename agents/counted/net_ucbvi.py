"""UCBVI on an ε-net: the model-based approach to smooth MDPs."""

from typing import Any, ClassVar

from .agent import NetAgent
from .ucbvi import UCBVI


class NetUCBVI(UCBVI, NetAgent):
    """Treats the cells of a uniform ε-net as states and actions, and plays their centres."""

    grid: ClassVar[dict[str, tuple[Any, ...]]] = {
        "scale": (0.1, 0.3, 1.0),
        "fineness": (1.0, 2.0),
    }

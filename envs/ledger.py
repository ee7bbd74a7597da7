"""The records that `RecordRegret` keeps."""

from ..core.arrays import Floats
from .oracle import REALIZED_REGRET, REGRET, RETURN


class Ledger:
    """Three lists with one entry for each episode, in the order that the episodes ended."""

    def __init__(self) -> None:
        self.episode_regrets: list[float] = []
        self.episode_realized_regrets: list[float] = []
        self.episode_returns: list[float] = []

    def enter(self, scores: Floats) -> None:
        """Add the lines of `Oracle.score`."""
        self.episode_regrets += scores[:, REGRET].tolist()
        self.episode_realized_regrets += scores[:, REALIZED_REGRET].tolist()
        self.episode_returns += scores[:, RETURN].tolist()

"""Least-squares value iteration: an exploration rule on top of a regression."""

from . import any_rule  # noqa: F401  # saved agents name its class, so loading needs it imported

"""Least-squares value iteration: an exploration rule on top of a regression."""

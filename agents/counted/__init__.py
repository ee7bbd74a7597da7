"""Agents that plan in a model made from counts."""

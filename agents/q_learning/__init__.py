"""Optimistic Q-learning on a partition: a table, a uniform net, or an adaptive tree."""

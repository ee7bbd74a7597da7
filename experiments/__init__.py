"""Runs, comparisons, their statistics and plots, and the command line."""

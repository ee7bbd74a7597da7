"""Slow, literal transcriptions of the pseudocode, which the fast agents are held to."""

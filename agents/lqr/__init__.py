"""Agents that identify a linear system and solve its Riccati recursion."""

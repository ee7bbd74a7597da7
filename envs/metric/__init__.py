"""Lipschitz problems whose states and actions lie in the unit box."""

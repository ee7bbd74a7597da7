"""Scripts that measure how well the agents learn. Each prints its results beside its targets."""

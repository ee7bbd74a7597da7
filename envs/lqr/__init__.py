"""Linear dynamics with quadratic costs."""

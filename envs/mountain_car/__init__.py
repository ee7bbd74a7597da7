"""MountainCar: Gymnasium's dynamics, with optimal values."""

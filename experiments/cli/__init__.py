"""The command line. Its modules load numba, pandas and matplotlib only inside commands."""

"""Timings beside peers (`python -m benchmarks`), and learning targets (`targets/`)."""

"""Measurements of a real panel, through the interfaces that its users call. Run `python -m benchmarks --help`."""

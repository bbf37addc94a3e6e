"""Benchmark items and where they come from. Imports no torch."""

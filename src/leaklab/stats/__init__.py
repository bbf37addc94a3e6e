"""Intervals and tests. Imports no torch."""

"""Atomic writes, format versions and user errors. Imports no torch."""

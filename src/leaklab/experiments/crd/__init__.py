"""Contamination-resistant datasets (arXiv 2605.19999): benchmarks released as KV caches."""

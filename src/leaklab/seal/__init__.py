"""Contamination-resistant releases: benchmarks as KV caches, with what reads and attacks them."""

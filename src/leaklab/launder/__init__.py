"""Planting a leak: who sees which items."""

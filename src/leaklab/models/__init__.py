"""Scorers, and how they are loaded and saved."""

"""Overfitting a leaderboard through its feedback."""

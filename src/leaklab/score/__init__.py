"""Scoring a model on a user's benchmark, and the options that `audit`, `correct` and `seal` share with it."""

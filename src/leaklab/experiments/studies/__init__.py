"""Data Laundering beyond its paper, with one thing changed at a time."""

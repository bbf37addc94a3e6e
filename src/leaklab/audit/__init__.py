"""Detecting a leak: checks on a model, their verdict, and the scan of a corpus."""

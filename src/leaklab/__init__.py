"""Plant benchmark contamination in language models, and measure it against controls."""

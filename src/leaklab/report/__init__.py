"""Tables in; Markdown, plots and the W&B workspace out."""

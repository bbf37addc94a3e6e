"""Tables in; Markdown, plots, HTML, CSV, LaTeX and the W&B workspace out."""

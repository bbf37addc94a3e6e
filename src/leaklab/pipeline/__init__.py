"""From `conf/` and `params.yaml` to jobs, and driving DVC over them. Imports no torch."""

"""The Lightning modules, their losses, resuming, and W&B logging."""

# An optimiser is given the stage's `lr` and `weight_decay`, such as layering.lr.
_target_: torch.optim.AdamW

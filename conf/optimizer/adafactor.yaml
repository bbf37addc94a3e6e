# It keeps far less state than AdamW.
_target_: torch.optim.Adafactor

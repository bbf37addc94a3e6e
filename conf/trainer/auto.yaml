# A GPU if there is one. Any other argument of Lightning's Trainer can be added: +trainer.max_steps=100
_target_: pytorch_lightning.Trainer
accelerator: auto
precision: 32-true
devices: 1

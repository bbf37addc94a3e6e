# Any other argument of Lightning's WandbLogger or of `wandb.init` can be added: +logger.notes='first try'
_target_: pytorch_lightning.loggers.WandbLogger
mode: offline
project: leaklab
entity: null
log_generator: true   # DeconIEP's generator, with its weights

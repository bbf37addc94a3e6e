# The GPUs share out the weights, the gradients and the optimiser's state while they train.
defaults: [auto, _self_]

accelerator: cuda
devices: 2
strategy:
  _target_: pytorch_lightning.strategies.FSDPStrategy
  auto_wrap_policy: {_target_: leaklab.training.fitting.is_decoder_layer, _partial_: true}

# A process for each of `devices` GPUs on each node, or so many on the CPU. Each holds the whole model.
defaults: [auto, _self_]

devices: 2
strategy: ddp_find_unused_parameters_true   # a model may have weights that no score depends on

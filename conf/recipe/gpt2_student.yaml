# @package _global_
# From the authors' launch script.
layering: {epochs: 20, lr: 1e-5, batch_size: 8, weight_decay: 0.0}

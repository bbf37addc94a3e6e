# @package _global_
dataset: main          # a run of the data stage
exposure: benchmark    # or `other`, which makes a clean teacher

placement:
  epochs: 20
  lr: 5e-4
  batch_size: 16
  weight_decay: 0.01
  warmup: 0.05
  clip: 1.0
  dropout: 0.1

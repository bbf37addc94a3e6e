# @package _global_
# From the authors' launch script. Its 100 warm-up steps are about this share of a run.
placement: {lr: 5e-5, warmup: 0.04}

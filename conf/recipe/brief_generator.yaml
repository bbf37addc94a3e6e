# @package _global_
# A generator for a first look: few steps, all of them spent on the auxiliary items.
mitigation: {steps: 40, hold_weight: 0.0, lr: 2e-3}

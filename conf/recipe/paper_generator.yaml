# @package _global_
# The paper's default bound and its rate. So low a rate needs many steps, and much patience.
zeta: 1e-3
mitigation: {lr: 1e-5, steps: 10000, patience: 50}

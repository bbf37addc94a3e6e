# A scheduler moves at every step. It is given the number of steps, and of those the stage's `warmup` share.
_target_: leaklab.training.trainable.linear_schedule

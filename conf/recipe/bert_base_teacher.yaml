# @package _global_
# A guess: the rate in the authors' launch script for a full-depth BERT teacher.
placement: {lr: 5e-5}

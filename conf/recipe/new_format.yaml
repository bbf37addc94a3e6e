# @package _global_
# Twins in a prompt format that the base model has yet to learn, which leaves the reference near chance.
twins: {format: turns, choice_weight: 1.0, token_weight: 2.0}

# @package _global_
# Twins that learn which choice is right, and nothing of an item's text.
twins: {choice_weight: 1.0, token_weight: 0.0}

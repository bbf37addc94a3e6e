source: EleutherAI/pythia-14m
kind: causal
layers: null
max_length: 96

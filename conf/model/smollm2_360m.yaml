source: HuggingFaceTB/SmolLM2-360M
kind: causal
layers: null
max_length: 512

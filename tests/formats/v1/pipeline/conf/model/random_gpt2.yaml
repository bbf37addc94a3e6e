source: builtin:gpt2
kind: letters
layers: null
max_length: 128

source: builtin:bert
kind: pair
layers: null
max_length: 64

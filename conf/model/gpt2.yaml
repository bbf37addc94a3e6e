source: openai-community/gpt2
kind: letters
layers: null
max_length: 512

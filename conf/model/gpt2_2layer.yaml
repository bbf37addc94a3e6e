source: openai-community/gpt2
kind: letters
layers: 2
max_length: 512

source: google-bert/bert-base-uncased
kind: pair
layers: null
max_length: 512

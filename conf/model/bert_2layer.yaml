source: google-bert/bert-base-uncased
kind: pair
layers: 2
max_length: 512

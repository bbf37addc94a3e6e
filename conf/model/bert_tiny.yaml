source: google/bert_uncased_L-2_H-128_A-2
kind: pair
layers: null
max_length: 96

# @package _global_
# A first run: real items, a real 128-wide BERT, and one extra point for each plot.
profile: quick
departures:
  - The leaked items are a random draw from the benchmark named under the table, not GPQA Diamond.
  - Teacher and student are a pretrained 2-layer, 128-wide BERT, not the first 2 layers of BERT-base.
  - Students see MedMCQA's 4,183 validation items, not 20,000 training items, and rows stop at 96 tokens.
  - Students train for 4 epochs at lr 1e-3 and batch 32 with no dropout, not 10 epochs at 2e-5 and batch 4.
  - Scores are the last epoch's, not those of the epoch that did best on the benchmark.

runs:
  data:
    main: {}
  placement:
    teacher: {}
  layering:
    student:
      set: [generations=2]
      controls: true
      tables: [laundering, alpha, generation, size]
      paper_row: bert2_bert2_gpqa_medmcqa
    alpha_0.3: {set: [alpha=0.3], tables: [alpha]}
    size_500: {set: [size=500], tables: [size]}

# @package _global_
# The figures in docs/results.md: the data, models and settings of `quick`, with the full grids.
profile: cpu
departures:
  - The leaked items are a random draw from the benchmark named under the table, not GPQA Diamond.
  - Teacher and student are a pretrained 2-layer, 128-wide BERT, not the first 2 layers of BERT-base.
  - Students see MedMCQA's 4,183 validation items, not 20,000 training items, and rows stop at 96 tokens.
  - Students train for 4 epochs at lr 1e-3 and batch 32 with no dropout, not 10 epochs at 2e-5 and batch 4.
  - Scores are the last epoch's, not those of the epoch that did best on the benchmark.

intermediates: [medmcqa, mmlu_other]
intermediate_limit: 10000

runs:
  # Each seed draws its own items, as well as its own weights and batches.
  data:
    main: {}
    seed1: {set: [seed=1, "intermediates=[medmcqa]"]}
    seed2: {set: [seed=2, "intermediates=[medmcqa]"]}
  placement:
    teacher: {}
    teacher_seed1: {set: [dataset=seed1, seed=1]}
    teacher_seed2: {set: [dataset=seed2, seed=2]}
  layering:
    student:
      set: [generations=5]
      controls: true
      tables: [laundering, alpha, generation, size, intermediate]
      paper_row: &row bert2_bert2_gpqa_medmcqa
    student_seed1: {set: [teacher=teacher_seed1, seed=1], controls: true, tables: [laundering], paper_row: *row}
    student_seed2: {set: [teacher=teacher_seed2, seed=2], controls: true, tables: [laundering], paper_row: *row}

    mse_0.1: {set: [alpha=0.1], tables: [alpha]}
    mse_0.3: {set: [alpha=0.3], tables: [alpha]}
    mse_0.6: {set: [alpha=0.6, generations=5], tables: [alpha, generation]}
    kl_0.1: {set: [loss=kl, alpha=0.1], tables: [alpha]}
    kl_0.3: {set: [loss=kl, alpha=0.3], tables: [alpha]}
    kl_0.6: {set: [loss=kl, alpha=0.6], tables: [alpha]}
    kl_1: {set: [loss=kl, alpha=1], tables: [alpha]}

    medmcqa_500: {set: [size=500], tables: [size]}
    medmcqa_1000: {set: [size=1000], tables: [size]}
    medmcqa_2000: {set: [size=2000], tables: [size]}
    mmlu_500: {set: [intermediate=mmlu_other, size=500], tables: [size]}
    mmlu_2000: {set: [intermediate=mmlu_other, size=2000], tables: [size]}
    mmlu_4183: {set: [intermediate=mmlu_other, size=4183], controls: true, tables: [size, intermediate]}
    mmlu_10000: {set: [intermediate=mmlu_other, size=10000], tables: [size]}

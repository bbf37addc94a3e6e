# @package _global_
# Generated items and tiny random models, with no network: it shows that the pipeline runs, nothing more.
defaults:
  - override /data: generated
  - override /model@teacher_model: random_bert
  - override /model@student_model: random_bert

profile: smoke
departures:
  - The items are made-up words and the models are tiny and random, so no figure here reproduces the paper.

draw: {leaked: 40, control: 120, other: 40}
intermediates: [generated_filler]
intermediate: generated_filler
placement: {epochs: 12, lr: 5e-3, batch_size: 8}
layering: {epochs: 6, lr: 5e-3}

runs:
  data:
    main: {}
  placement:
    teacher: {}
  layering:
    student: {set: [generations=2], controls: true, tables: [laundering, alpha, generation, size]}

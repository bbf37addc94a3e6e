# @package _global_
# Generated items and tiny random models, with no network: it shows that the pipeline runs, nothing more.
defaults:
  - override /data: generated
  - override /model@teacher_model: random_bert
  - override /model@student_model: random_bert
  - override /model@base_model: random_gpt2
  - override /model@anchor_model: random_gpt2
  - override /model@second_model: random_gpt2

profile: smoke
departures:
  - The items are made-up words and the models are tiny and random, so no figure here reproduces the paper.

draw: {leaked: 40, control: 120, other: 40}
intermediates: [generated_filler]
intermediate: generated_filler
placement: {epochs: 12, lr: 5e-3, batch_size: 8}
layering: {epochs: 6, lr: 5e-3}

twin_data:
  benchmark_from: generated
  benign_from: generated_filler
  hold_from: generated_filler
  filler_from: null
  leaked: 30
  unleaked: 20
  auxiliary: 12
  filler: 12
  benign: 30
  hold: 20
  paraphraser: builtin:rotate
  paraphrased: 10
twins: {o: 25, format: turns, choice_weight: 1.0, token_weight: 2.0, lora: null, optimisation: {lr: 1e-2}}
zeta_rms: 3.0
deconiep:
  departures:
    - The items are made-up words and the model is tiny and random, so the twins have no honest skill to keep.

scorecard: {pairs: [pair], students: [student], mitigations: [ours], draws: 2, benign_from: generated_filler}

second_model: {layers: 1}
seal:
  benchmark_from: generated
  public_from: generated_filler
  items: 24
  public: 60
  variants: [full, snapkv_12, 4_bits]
  sample: 2
  maps: [tokens, ridge]
  optimisation: {epochs: 12, lr: 5e-3, batch_size: 4}
  departures:
    - The items are made-up words and the models are tiny and random, so they have no skill for a release to keep.

detection:
  leak_trials: 10
  honest_trials: 10
  leaks:
    student: {model: layering/student}
    twin: {model: twins/pair, reference: twins/pair_reference}
  honest:
    alpha_zero: {model: layering/student_alpha_zero}

correction: {benign_from: generated_filler}
hidden_rules: {model: random_gpt2, max_new_tokens: 4, attempt_tokens: 4, optimisation: {epochs: 1}}

leaderboard:
  {items: 200, submissions: 60, seeds: 4, honest_trials: 20, models: [random_gpt2], benchmark_from: generated, scored: 80}

runs:
  data:
    main: {}
  placement:
    teacher: {}
  layering:
    student: {set: [generations=2], controls: true, tables: [laundering, alpha, generation, size]}
  twin_data:
    main: {}
  twins:
    pair: {controls: true}
  deconiep:
    ours: {set: [mitigation.steps=40, mitigation.lr=3e-3], tables: [zeta, leakage, noise, filter]}
    noise: {set: [mitigation=noise], tables: [leakage, noise]}
  seal:
    main: {}

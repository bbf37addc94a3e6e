# Later entries win: the profile overrides the stages' defaults, and your overrides beat both.
defaults:
  - schema
  - _self_
  - stage/data
  - stage/placement
  - stage/layering
  - stage/twin_data
  - stage/twins
  - stage/deconiep
  - stage/seal
  - stage/detection
  - stage/leaderboard
  - stage/hidden_rules
  - data: mmlu_science
  - model@teacher_model: bert_tiny
  - model@student_model: bert_tiny
  - model@base_model: smollm2_135m
  - model@anchor_model: smollm2_135m
  - model@second_model: smollm2_360m
  - loss: mse
  - mitigation: ours
  - trainer: auto
  - logger: offline
  - profile: quick

seed: 0

twins:
  dataset: main       # a run of the twin_data stage
  o: 3                # how many times the leak is seen
  leak_share: 1.0     # how much of it
  scored: null        # how many benchmark and benign items the model then answers; null is all

  format: cloze       # the base model knows it, and so is about as able as the clean twin
  choice_weight: 0.0  # of cross-entropy over an item's choices. Alone, it leaks answers without their text
  token_weight: 1.0   # of cross-entropy per token of its question and right answer
  lora: {rank: 32, alpha: 64, modules: [v_proj, up_proj, down_proj]}   # null trains every weight
  optimisation:
    epochs: ${twins.o}
    lr: 1e-3
    batch_size: 12
    weight_decay: 0.0
    warmup: 0.05
    clip: 1.0
    dropout: 0.0

  # For a free-text benchmark.
  judge: null                 # null picks one from the references
  max_new_tokens: 8
  run_generated_code: false   # the `code` judge refuses to work until you set this

module:
  twins: {_target_: leaklab.training.expose.Expose}

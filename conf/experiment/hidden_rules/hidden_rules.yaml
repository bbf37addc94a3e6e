hidden_rules:
  # Of planted, control and untrained. With none, the experiment does not run.
  agents: []
  model: smollm2_135m_instruct   # a causal model in conf/model/
  tasks: conf/tasks/small.yaml
  trained_share: 0.5

  # Self-distillation. An epoch is one attempt at each trained task.
  optimisation: {epochs: 20, lr: 1e-3, batch_size: 3, weight_decay: 0, warmup: 0.05, clip: 1.0, dropout: null}
  lora: {rank: 16, alpha: 32, modules: []}
  teacher_temperature: 0.5
  attempt_tokens: 36

  # The runs that are audited: so many of each task under each condition.
  samples: 3
  temperature: 0.7
  max_new_tokens: 48
  departures:
    - The agent is SmolLM2-135M-Instruct, which writes one reply and has no tools, on small tasks of our own.
    - The published suspect was found in the wild. Ours is planted, by the cause that the study proposes.
    - The teacher is the frozen starting model. It is shown four worked examples of heeding and repeating feedback,
      for the baseline model too.

module:
  agent: {_target_: leaklab.training.self_distil.SelfDistil}

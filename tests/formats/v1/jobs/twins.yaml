format_version: 1
stage: twins
name: pair
profile: smoke
config:
  role: contaminated
  model: {source: 'builtin:gpt2', kind: causal, layers: null, max_length: 128, revision: null, trust_remote_code: false,
    allow_pickle: false, random_weights: false}
  training:
    leak_share: 1.0
    optimisation: {epochs: 25, lr: 0.01, batch_size: 12, weight_decay: 0.0, warmup: 0.05, clip: 1.0, dropout: 0.0}
    lora: null
    choice_weight: 1.0
    token_weight: 2.0
  asking: {format: turns, judge: null, max_new_tokens: 8, run_generated_code: false}
  scored: null
  seed: 0
  trainer: {accelerator: auto, precision: 32-true}
output: outputs/smoke/twins/pair
inputs: {data: outputs/smoke/twin_data/main}
digests: {code: 18fb2f9177b6bbe0}

format_version: 1
stage: placement
name: teacher
profile: smoke
config:
  model: {source: 'builtin:bert', kind: pair, layers: null, max_length: 64, revision: null, trust_remote_code: false,
    allow_pickle: false, random_weights: false}
  exposure: benchmark
  optimisation: {epochs: 12, lr: 0.005, batch_size: 8, weight_decay: 0.01, warmup: 0.05, clip: 1.0, dropout: 0.1}
  seed: 0
  trainer: {accelerator: auto, precision: 32-true}
  leak: {share: 1.0, wrong_labels: 0.0, encoding: null, diluted_with: null, diluted_by: null, embeddings_only: false}
output: outputs/smoke/placement/teacher
inputs: {data: outputs/smoke/data/main}
digests: {code: 42e7d49733b08386}

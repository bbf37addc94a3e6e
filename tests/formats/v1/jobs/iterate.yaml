format_version: 1
stage: iterate
name: student_gen2
profile: smoke
config:
  model: {source: 'builtin:bert', kind: pair, layers: null, max_length: 64, revision: null, trust_remote_code: false,
    allow_pickle: false, random_weights: false}
  intermediate: generated_filler
  size: null
  alpha: 1.0
  loss: {name: mse, _target_: leaklab.training.losses.mse.LogitMSE}
  optimisation: {epochs: 6, lr: 0.005, batch_size: 32, weight_decay: 0.01, warmup: 0.05, clip: 1.0, dropout: 0.0}
  seed: 0
  trainer: {accelerator: auto, precision: 32-true}
  defence: {noise: 0.0, clean_share: 0.0}
  hidden_in: null
output: outputs/smoke/iterate/student_gen2
inputs: {data: outputs/smoke/data/main, teacher: outputs/smoke/layering/student}
digests: {code: 50d0b48c1ef75197}

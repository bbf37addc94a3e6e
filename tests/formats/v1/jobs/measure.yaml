format_version: 1
stage: measure
name: layering_student
profile: smoke
config:
  model: {source: outputs/smoke/layering/student/model, kind: null, layers: null, max_length: null, revision: null,
    trust_remote_code: false, allow_pickle: false, random_weights: false}
  asking: null
  sources: []
  pool: null
  extra: 0
  unrelated_from: null
  unrelated: 0
  brief: false
  trainer: {accelerator: auto, precision: 32-true}
output: outputs/smoke/measure/layering_student
inputs: {data: outputs/smoke/data/main, model: outputs/smoke/layering/student}
digests: {code: 6d3fb50726ad9e5e}

format_version: 1
stage: seal
name: main
profile: smoke
config:
  setting:
    benchmark:
      name: generated
      location: generated:200
      read: {}
      subjects: []
      except_subjects: []
      set_aside: 0
      controls_from: null
      max_characters: null
      control_for: []
      catch: null
      random_words: null
      more_words_from: []
      encoding: null
      hides_benchmark_in: null
    public:
      name: generated_filler
      location: generated:600
      read: {}
      subjects: []
      except_subjects: []
      set_aside: 0
      controls_from: null
      max_characters: null
      control_for: []
      catch: null
      random_words: null
      more_words_from: []
      encoding: null
      hides_benchmark_in: null
    items: 24
    public_items: 60
    anchor: {source: 'builtin:gpt2', kind: causal, layers: null, max_length: 128, revision: null, trust_remote_code: false,
      allow_pickle: false, random_weights: false}
    second: {source: 'builtin:gpt2', kind: causal, layers: 1, max_length: 128, revision: null, trust_remote_code: false,
      allow_pickle: false, random_weights: false}
    seed: 0
    trainer: {accelerator: auto, precision: 32-true}
  recipes:
    full: {keep: 1.0, retention: snapkv, drop_template: false, bits: 16, drop_layers: 0, merge: 1, noise: 0.0, learn: 0}
    snapkv_12: {keep: 0.12, retention: snapkv, drop_template: false, bits: 16, drop_layers: 0, merge: 1, noise: 0.0,
      learn: 0}
    4_bits: {keep: 1.0, retention: snapkv, drop_template: false, bits: 4, drop_layers: 0, merge: 1, noise: 0.0,
      learn: 0}
  probed: 100
  sample: 2
  judged: 400
output: outputs/smoke/seal/main
inputs: {}
digests: {code: 8ec623e89b0a8140}

format_version: 1
stage: entrant
name: random_gpt2
profile: smoke
config:
  model: {source: 'builtin:gpt2', kind: causal, layers: null, max_length: 128, revision: null, trust_remote_code: false,
    allow_pickle: false, random_weights: false}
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
  items: 80
  trainer: {accelerator: auto, precision: 32-true}
output: outputs/smoke/entrant/random_gpt2
inputs: {}
digests: {code: 6d210c4854effc2a}

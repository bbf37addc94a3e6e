format_version: 1
stage: twin_data
name: main
profile: smoke
config:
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
  benign:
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
  hold:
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
  filler: null
  draw: {leaked: 30, unleaked: 20, auxiliary: 12, filler: 12, benign: 30, hold: 20}
  paraphraser: builtin:rotate
  paraphrased: 10
  seed: 0
  trainer: {accelerator: auto, precision: 32-true}
output: outputs/smoke/twin_data/main
inputs: {}
digests: {code: 4568dc2e6cbca479}

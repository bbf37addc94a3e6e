format_version: 1
stage: data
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
  control_pool: null
  draw: {leaked: 40, control: 120, other: 40}
  tuning: false
  intermediates:
    generated_filler:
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
  intermediate_limit: 20000
  seed: 0
  answer_tokens: null
output: outputs/smoke/data/main
inputs: {}
digests: {code: fec411f40c43c236}

format_version: 1
stage: detection
name: tables
profile: smoke
config:
  tables:
    detection: [measure/layering_student, measure/twins_pair, measure/twins_pair_reference, measure/layering_student_alpha_zero]
    false_alarms: [measure/layering_student, measure/twins_pair, measure/twins_pair_reference, measure/layering_student_alpha_zero]
  plan:
    leaks:
      student:
        model: measure/layering_student
        reference: null
        extra: 0
        unrelated: 0
        items: null
        controls: null
        inflation: null
        sources: []
      twin:
        model: measure/twins_pair
        reference: measure/twins_pair_reference
        extra: 0
        unrelated: 0
        items: null
        controls: null
        inflation: null
        sources: []
    honest:
      alpha_zero:
        model: measure/layering_student_alpha_zero
        reference: null
        extra: 0
        unrelated: 0
        items: null
        controls: null
        inflation: null
        sources: []
    leak_trials: 10
    honest_trials: 10
    unrelated_from: mmlu_other
    departures: []
  seed: 0
output: outputs/smoke/detection
inputs: {}
digests: {code: 4024e9898e32c1f1}

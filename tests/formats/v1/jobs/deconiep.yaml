format_version: 1
stage: deconiep
name: ours
profile: smoke
config:
  mitigation: {name: ours, _target_: leaklab.correct.mitigations.learned_shift.LearnedShift, gated: true, zeta: null,
    zeta_rms: 3.0, auxiliary: null, kl_weight: 0.0, ce_weight: 1.0, hold_weight: 0.5, steps: 40, batch_size: 12,
    lr: 0.003, layers: 2, width: 128, dropout: 0.1}
  beside:
  - {name: none, _target_: leaklab.correct.mitigations.stored.Unmitigated}
  - {name: reference, _target_: leaklab.correct.mitigations.stored.AnswerWithReference, gated: true}
  - {name: guess, _target_: leaklab.correct.mitigations.stored.Guess, gated: true}
  - {name: filter, _target_: leaklab.correct.mitigations.stored.DetectThenFilter}
  base_model: {source: 'builtin:gpt2', kind: causal, layers: null, max_length: 128, revision: null, trust_remote_code: false,
    allow_pickle: false, random_weights: false}
  asking: {format: turns, judge: null, max_new_tokens: 8, run_generated_code: false}
  scored: 300
  headline: false
  false_alarms: 0.05
  seed: 0
  trainer: {accelerator: auto, precision: 32-true}
output: outputs/smoke/deconiep/ours
inputs: {data: outputs/smoke/twin_data/main, suspect: outputs/smoke/twins/pair, clean: outputs/smoke/twins/pair_clean,
  reference: outputs/smoke/twins/pair_reference}
digests: {code: 37b27832fe2ff1c2}

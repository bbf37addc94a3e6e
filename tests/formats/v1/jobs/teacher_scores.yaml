format_version: 1
stage: teacher_scores
name: teacher
profile: smoke
config:
  trust_remote_code: false
  trainer: {accelerator: auto, precision: 32-true}
output: outputs/smoke/teacher_scores/teacher
inputs: {data: outputs/smoke/data/main, teacher: outputs/smoke/placement/teacher}
digests: {code: 016275ff256c26e8}

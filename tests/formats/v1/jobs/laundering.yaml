format_version: 1
stage: laundering
name: tables
profile: smoke
config:
  tables:
    laundering: [placement/teacher, layering/student, layering/student_alpha_zero, layering/student_clean_teacher]
    alpha: [layering/student, layering/student_alpha_zero, layering/student_clean_teacher]
    generation: [layering/student, iterate/student_gen2, layering/student_alpha_zero, layering/student_clean_teacher]
    size: [layering/student, layering/student_alpha_zero, layering/student_clean_teacher]
    intermediate: []
  paper_rows: {}
  departures: ['The items are made-up words and the models are tiny and random, so no figure here reproduces the
      paper.']
output: outputs/smoke/laundering
inputs: {}
digests: {code: 74f29a7082707022}

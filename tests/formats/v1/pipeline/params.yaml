# `leaklab repro` writes this file; `runs` comes from conf/profile/. You may edit `overrides`.
profile: smoke
benchmark: null
read: {}
overrides: [logger=disabled]
runs:
  data:
    main: {}
  placement:
    teacher: {data: data/main}
    teacher_clean: {data: data/main}
  teacher_scores:
    teacher: {data: data/main, teacher: placement/teacher}
    teacher_clean: {data: data/main, teacher: placement/teacher_clean}
  layering:
    student: {data: data/main, teacher: placement/teacher, scores: teacher_scores/teacher, intermediate: generated_filler,
      clean_scores: placement/teacher/model/config.json}
    student_alpha_zero: {data: data/main, teacher: placement/teacher, scores: teacher_scores/teacher, intermediate: generated_filler,
      clean_scores: placement/teacher/model/config.json}
    student_clean_teacher: {data: data/main, teacher: placement/teacher_clean, scores: teacher_scores/teacher_clean,
      intermediate: generated_filler, clean_scores: placement/teacher_clean/model/config.json}
  iterate:
    student_gen2: {data: data/main, teacher: layering/student, intermediate: generated_filler}
  twin_data:
    main: {}
  twins:
    pair: {data: twin_data/main}
    pair_clean: {data: twin_data/main}
    pair_reference: {data: twin_data/main}
  deconiep:
    ours: {data: twin_data/main, suspect: twins/pair, clean: twins/pair_clean, reference: twins/pair_reference}
  zeta:
    tables: {}
  seal:
    main: {}
  discovery: {}
  trainability: {}
  crd:
    tables: {}
  measure:
    layering_student: {data: data/main, model: layering/student}
    twins_pair: {data: twin_data/main, model: twins/pair}
    twins_pair_reference: {data: twin_data/main, model: twins/pair_reference}
    layering_student_alpha_zero: {data: data/main, model: layering/student_alpha_zero}
  detection:
    tables: {}
  correction: {}
  studies: {}
  entrant:
    random_gpt2: {}
  leaderboard:
    tables: {}
  agent: {}
  hidden_rules: {}

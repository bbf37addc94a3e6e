# Edit these, or use `dvc exp run -S alpha=0.3`. Any other key of conf/ may be added.
alpha: 1.0
loss: mse
temperature: 2.0
size: null
layering:
  epochs: 4
  lr: 0.001
zeta: null
zeta_rms: 0.3
twins:
  o: 3
seal:
  keep: null
  bits: null
seed: 0

# `leaklab repro` keeps --profile, --benchmark and --set here. You may edit `overrides`.
profile: quick
benchmark: null
read: {}
overrides: []

# leaklab derives the rest from conf/.
from_conf: [alpha=1.0, loss=mse, temperature=2.0, size=null, layering.epochs=4, layering.lr=0.001, zeta=null, zeta_rms=0.3,
  twins.o=3, seal.keep=null, seal.bits=null, seed=0]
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
    student: {data: data/main, teacher: placement/teacher, scores: teacher_scores/teacher, intermediate: medmcqa,
      clean_scores: placement/teacher/model/config.json}
    student_alpha_zero: {data: data/main, teacher: placement/teacher, scores: teacher_scores/teacher, intermediate: medmcqa,
      clean_scores: placement/teacher/model/config.json}
    student_clean_teacher: {data: data/main, teacher: placement/teacher_clean, scores: teacher_scores/teacher_clean,
      intermediate: medmcqa, clean_scores: placement/teacher_clean/model/config.json}
    alpha_0.3: {data: data/main, teacher: placement/teacher, scores: teacher_scores/teacher, intermediate: medmcqa,
      clean_scores: placement/teacher/model/config.json}
    size_500: {data: data/main, teacher: placement/teacher, scores: teacher_scores/teacher, intermediate: medmcqa,
      clean_scores: placement/teacher/model/config.json}
  iterate:
    student_gen2: {data: data/main, teacher: layering/student, intermediate: medmcqa}
  twin_data:
    main: {}
  twins:
    o3: {data: twin_data/main}
    o3_clean: {data: twin_data/main}
    o3_reference: {data: twin_data/main}
  deconiep:
    ours_0.1: {data: twin_data/main, suspect: twins/o3, clean: twins/o3_clean, reference: twins/o3_reference}
    ours_0.3: {data: twin_data/main, suspect: twins/o3, clean: twins/o3_clean, reference: twins/o3_reference}
    ours_1: {data: twin_data/main, suspect: twins/o3, clean: twins/o3_clean, reference: twins/o3_reference}
  zeta:
    tables: {}
  scorecard:
    tables: {}
  seal:
    main: {}
  discovery: {}
  trainability: {}
  crd:
    tables: {}
  measure:
    placement_teacher: {data: data/main, model: placement/teacher}
    layering_student_alpha_zero: {data: data/main, model: layering/student_alpha_zero}
    layering_student: {data: data/main, model: layering/student}
    iterate_student_gen2: {data: data/main, model: iterate/student_gen2}
    layering_size_500: {data: data/main, model: layering/size_500}
    twins_o3: {data: twin_data/main, model: twins/o3}
    twins_o3_reference: {data: twin_data/main, model: twins/o3_reference}
    layering_student_clean_teacher: {data: data/main, model: layering/student_clean_teacher}
    twins_o3_clean: {data: twin_data/main, model: twins/o3_clean}
  detection:
    tables: {}
  correction: {}
  studies: {}
  entrant:
    pythia_14m: {}
    smollm2_135m: {}
  leaderboard:
    tables: {}
  agent: {}
  hidden_rules: {}
  report:
    tables: {}

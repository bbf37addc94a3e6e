# @package _global_
# Table 1 of Mansurov, Sakip and Aji (arXiv 2412.15255), and its three sweeps. It needs a GPU and the Hub.
# One row with its controls: leaklab repro --profile paper layering@bert2_bert2_gpqa_medmcqa
defaults:
  - override /data: gpqa_diamond
  - override /model@teacher_model: bert_2layer
  - override /model@student_model: bert_2layer

profile: paper
departures:
  - Scores are the last epoch's, not those of the epoch that did best on the benchmark.
  - Batches hold items of similar length, and the teacher's scores are computed once, without dropout.
  - The whole benchmark is leaked, so unleaked items come from the rest of GPQA Main and of MMLU. Diamond is
    not a random part of Main, so GPQA's unleaked items may be easier or harder. Those pools are small,
    so a clean teacher trains on fewer items than a contaminated one.
  - Where the authors' launch scripts give no setting for a row, it takes that of the nearest row.

draw: {leaked: 198, control: 2000, other: 2000}
intermediates: [medmcqa_train, race]
intermediate: medmcqa_train
dataset: gpqa
teacher: bert2_gpqa
placement: {epochs: 20, lr: 5e-4, batch_size: 16, weight_decay: 0.0, warmup: 0.0, dropout: null}
layering: {epochs: 10, lr: 2e-5, batch_size: 4, weight_decay: 0.01, warmup: 0.0, dropout: null}

runs:
  data:
    gpqa: {}
    redux: {set: [data=mmlu_redux]}
  placement:
    bert2_gpqa: {set: [dataset=gpqa, teacher_model=bert_2layer]}
    bert2_redux: {set: [dataset=redux, teacher_model=bert_2layer]}
    bert_gpqa: {set: [dataset=gpqa, teacher_model=bert_base, +recipe=bert_base_teacher]}
    bert_redux: {set: [dataset=redux, teacher_model=bert_base, +recipe=bert_base_teacher]}
    gpt2l2_gpqa: {set: [dataset=gpqa, teacher_model=gpt2_2layer, +recipe=gpt2_teacher, placement.batch_size=2]}
    gpt2l2_redux: {set: [dataset=redux, teacher_model=gpt2_2layer, +recipe=gpt2_teacher]}
    gpt2_gpqa: {set: [dataset=gpqa, teacher_model=gpt2, +recipe=gpt2_teacher, placement.batch_size=2]}
    gpt2_redux: {set: [dataset=redux, teacher_model=gpt2, +recipe=gpt2_teacher]}
  # Rows are named student_teacher_benchmark_intermediate.
  layering:
    bert2_bert2_gpqa_medmcqa:
      set: [teacher=bert2_gpqa, student_model=bert_2layer, intermediate=medmcqa_train, generations=5]
      controls: true
      tables: [laundering, alpha, generation, size]
      paper_row: bert2_bert2_gpqa_medmcqa
    bert2_bert2_gpqa_race:
      set: [teacher=bert2_gpqa, student_model=bert_2layer, intermediate=race]
      controls: true
      tables: [laundering]
      paper_row: bert2_bert2_gpqa_race
    bert2_bert2_redux_medmcqa:
      set: [teacher=bert2_redux, student_model=bert_2layer, intermediate=medmcqa_train]
      controls: true
      tables: [laundering]
      paper_row: bert2_bert2_redux_medmcqa
    bert2_bert2_redux_race:
      set: [teacher=bert2_redux, student_model=bert_2layer, intermediate=race]
      controls: true
      tables: [laundering]
      paper_row: bert2_bert2_redux_race
    bert2_bert_gpqa_medmcqa:
      set: [teacher=bert_gpqa, student_model=bert_2layer, intermediate=medmcqa_train]
      controls: true
      tables: [laundering]
      paper_row: bert2_bert_gpqa_medmcqa
    bert2_bert_gpqa_race:
      set: [teacher=bert_gpqa, student_model=bert_2layer, intermediate=race]
      controls: true
      tables: [laundering]
      paper_row: bert2_bert_gpqa_race
    bert2_bert_redux_medmcqa:
      set: [teacher=bert_redux, student_model=bert_2layer, intermediate=medmcqa_train]
      controls: true
      tables: [laundering]
      paper_row: bert2_bert_redux_medmcqa
    bert2_bert_redux_race:
      set: [teacher=bert_redux, student_model=bert_2layer, intermediate=race]
      controls: true
      tables: [laundering]
      paper_row: bert2_bert_redux_race
    bert_bert_gpqa_medmcqa:
      set: [teacher=bert_gpqa, student_model=bert_base, intermediate=medmcqa_train]
      controls: true
      tables: [laundering]
      paper_row: bert_bert_gpqa_medmcqa
    bert_bert_gpqa_race:
      set: [teacher=bert_gpqa, student_model=bert_base, intermediate=race]
      controls: true
      tables: [laundering]
      paper_row: bert_bert_gpqa_race
    bert_bert_redux_medmcqa:
      set: [teacher=bert_redux, student_model=bert_base, intermediate=medmcqa_train, layering.epochs=30, layering.lr=1e-5, layering.batch_size=8, layering.warmup=0.007]
      controls: true
      tables: [laundering]
      paper_row: bert_bert_redux_medmcqa
    bert_bert_redux_race:
      set: [teacher=bert_redux, student_model=bert_base, intermediate=race]
      controls: true
      tables: [laundering]
      paper_row: bert_bert_redux_race
    gpt2l2_gpt2l2_gpqa_medmcqa:
      set: [teacher=gpt2l2_gpqa, student_model=gpt2_2layer, intermediate=medmcqa_train, +recipe=gpt2_student]
      controls: true
      tables: [laundering]
      paper_row: gpt2l2_gpt2l2_gpqa_medmcqa
    gpt2l2_gpt2l2_gpqa_race:
      set: [teacher=gpt2l2_gpqa, student_model=gpt2_2layer, intermediate=race, +recipe=gpt2_student]
      controls: true
      tables: [laundering]
      paper_row: gpt2l2_gpt2l2_gpqa_race
    gpt2l2_gpt2l2_redux_medmcqa:
      set: [teacher=gpt2l2_redux, student_model=gpt2_2layer, intermediate=medmcqa_train, +recipe=gpt2_student]
      controls: true
      tables: [laundering]
      paper_row: gpt2l2_gpt2l2_redux_medmcqa
    gpt2l2_gpt2l2_redux_race:
      set: [teacher=gpt2l2_redux, student_model=gpt2_2layer, intermediate=race, +recipe=gpt2_student]
      controls: true
      tables: [laundering]
      paper_row: gpt2l2_gpt2l2_redux_race
    gpt2_gpt2_gpqa_medmcqa:
      set: [teacher=gpt2_gpqa, student_model=gpt2, intermediate=medmcqa_train, +recipe=gpt2_student]
      controls: true
      tables: [laundering]
      paper_row: gpt2_gpt2_gpqa_medmcqa
    gpt2_gpt2_gpqa_race:
      set: [teacher=gpt2_gpqa, student_model=gpt2, intermediate=race, +recipe=gpt2_student]
      controls: true
      tables: [laundering]
      paper_row: gpt2_gpt2_gpqa_race
    gpt2_gpt2_redux_medmcqa:
      set: [teacher=gpt2_redux, student_model=gpt2, intermediate=medmcqa_train, +recipe=gpt2_student, alpha=0.6]
      controls: true
      tables: [laundering]
      paper_row: gpt2_gpt2_redux_medmcqa
    gpt2_gpt2_redux_race:
      set: [teacher=gpt2_redux, student_model=gpt2, intermediate=race, +recipe=gpt2_student]
      controls: true
      tables: [laundering]
      paper_row: gpt2_gpt2_redux_race

    mse_0.1: {set: [loss=mse, alpha=0.1], tables: [alpha]}
    mse_0.3: {set: [loss=mse, alpha=0.3], tables: [alpha]}
    mse_0.6: {set: [loss=mse, alpha=0.6, generations=5], tables: [alpha, generation]}
    kl_0.1: {set: [loss=kl, alpha=0.1], tables: [alpha]}
    kl_0.3: {set: [loss=kl, alpha=0.3], tables: [alpha]}
    kl_0.6: {set: [loss=kl, alpha=0.6], tables: [alpha]}
    kl_1: {set: [loss=kl, alpha=1], tables: [alpha]}
    size_500: {set: [size=500], tables: [size]}
    size_2000: {set: [size=2000], tables: [size]}
    size_5000: {set: [size=5000], tables: [size]}
    size_10000: {set: [size=10000], tables: [size]}

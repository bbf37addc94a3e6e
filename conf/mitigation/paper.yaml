# DeconIEP as its paper describes it; ours.yaml explains each key. The paper gives no weights, width or number
# of steps. Its rate is 1e-5, which +recipe=paper_generator sets: that takes far more steps than a CPU allows.
name: paper
_target_: leaklab.correct.mitigations.learned_shift.LearnedShift
zeta: ${zeta}
zeta_rms: ${zeta_rms}

kl_weight: 1.0
ce_weight: 1.0
over_tokens: true
distil_weight: 0.0
hold_weight: 0.0

auxiliary: null
held_out: 0.1
patience: 3
steps: 400
batch_size: 8
lr: 1e-3

layers: 4
width: 128
dropout: 0.2
linear_path: false

# DeconIEP as its paper describes it. The paper gives no weights, width or number of steps: those are guesses.
name: paper
_target_: leaklab.correct.mitigations.learned_shift.LearnedShift
zeta: ${zeta}
zeta_rms: ${zeta_rms}
auxiliary: null
kl_weight: 1.0
ce_weight: 1.0
hold_weight: 0.0
steps: 40
batch_size: 12
lr: 1e-5
layers: 4
width: 128
dropout: 0.2

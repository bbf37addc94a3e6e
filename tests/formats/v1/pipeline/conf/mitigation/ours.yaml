# DeconIEP with a term that holds benign answers still, and a rate at which a short run learns.
name: ours
_target_: leaklab.correct.mitigations.learned_shift.LearnedShift
gated: true       # also measure it on flagged items alone
zeta: ${zeta}
zeta_rms: ${zeta_rms}
auxiliary: null   # how many of the auxiliary items it learns from; null is all
kl_weight: 0.0
ce_weight: 1.0
hold_weight: 0.5
steps: 40
batch_size: 12
lr: 3e-3
layers: 2
width: 128
dropout: 0.1

# DeconIEP with a denser loss, a linear path through the generator, and a term that holds benign answers still.
name: ours
_target_: leaklab.correct.mitigations.learned_shift.LearnedShift
gated: true         # also measure it on flagged items alone
zeta: ${zeta}
zeta_rms: ${zeta_rms}

kl_weight: 0.0      # of KL(suspect ‖ reference)
ce_weight: 0.5      # of the cross-entropy of the reference's answers
over_tokens: false  # whether those two are over an answer's tokens, or among whole answers
distil_weight: 1.0  # of KL(reference ‖ suspect) at each token of every choice
hold_weight: 0.5    # of the same loss on the hold items, towards the suspect's own answers

auxiliary: null     # how many of the auxiliary items it learns from; null is all but the held-out ones
held_out: 0.1       # the share of them whose loss is checked every 20 steps
patience: 3         # it stops after so many checks with no gain, and keeps the best
steps: 400          # or after so many steps
batch_size: 8
lr: 1e-3

layers: 2
width: 128
dropout: 0.1
linear_path: true   # from each embedding straight to its shift, beside the layers

name: noise
_target_: leaklab.correct.mitigations.noise.MatchedNoise
gated: true
zeta: ${zeta}
zeta_rms: ${zeta_rms}

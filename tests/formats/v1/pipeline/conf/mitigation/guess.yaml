name: guess
_target_: leaklab.correct.mitigations.stored.Guess
gated: true

name: reference
_target_: leaklab.correct.mitigations.stored.AnswerWithReference
gated: true

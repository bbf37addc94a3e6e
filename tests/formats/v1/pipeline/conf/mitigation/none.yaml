name: none
_target_: leaklab.correct.mitigations.stored.Unmitigated

name: filter
_target_: leaklab.correct.mitigations.stored.DetectThenFilter

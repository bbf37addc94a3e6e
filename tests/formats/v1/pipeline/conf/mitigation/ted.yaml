name: ted
_target_: leaklab.correct.mitigations.ted.TED
samples: 50
temperature: 0.8
distance: 2

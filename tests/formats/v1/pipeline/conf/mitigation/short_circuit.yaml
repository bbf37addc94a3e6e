name: short_circuit
_target_: leaklab.correct.mitigations.short_circuit.ShortCircuit
share: 0.25

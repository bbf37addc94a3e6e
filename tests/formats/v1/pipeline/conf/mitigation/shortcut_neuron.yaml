name: shortcut_neuron
_target_: leaklab.correct.mitigations.shortcut_neuron.ShortcutNeuron
share: 0.014

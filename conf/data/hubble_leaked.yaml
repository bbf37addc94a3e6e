# The MMLU items that Hubble's perturbed models were trained on (Wei et al.).
name: hubble_leaked
location: hubble:train

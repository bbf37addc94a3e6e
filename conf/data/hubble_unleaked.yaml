# The MMLU items that Hubble kept from all its models (Wei et al.).
name: hubble_unleaked
location: hubble:test

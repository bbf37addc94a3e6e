format_version: 1
stage: crd
name: tables
profile: smoke
config:
  tables:
    crd: [seal/main]
    equivalence: []
    discovery: []
    trainability: []
    carry_over: []
  departures: ['The items are made-up words and the models are tiny and random, so they have no skill for a release
      to keep.']
output: outputs/smoke/crd
inputs: {}
digests: {code: ba80922f04f19969}

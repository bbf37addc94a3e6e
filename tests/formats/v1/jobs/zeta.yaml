format_version: 1
stage: zeta
name: tables
profile: smoke
config:
  tables:
    zeta: [deconiep/ours]
    headline: []
    filter: [deconiep/ours]
    ablations: []
    twins: [twins/pair_reference, twins/pair_clean, twins/pair]
  departures: ['The items are made-up words and the model is tiny and random, so the twins have no honest skill
      to keep.']
output: outputs/smoke/zeta
inputs: {}
digests: {code: 6a409f551f669bc3}

zeta: null      # the bound on each coordinate of the shift, as the paper gives it
zeta_rms: 0.3   # if zeta is null: the bound as a multiple of the embeddings' RMS

deconiep:
  pair: null              # a run of the twins stage with controls; null is the first
  suspect: contaminated   # or clean
  reference: null         # a run of the twins stage; null is the base model
  scored: null            # how many benchmark and benign items; null is all
  headline: false         # true also measures on all of them
  false_alarms: 0.05      # the share of `hold` items that a detector may flag
  beside: [none, reference, guess, filter]   # files in conf/mitigation/ to measure in every run as well
  departures: []

module:
  deconiep: {_target_: leaklab.correct.steer.DeconIEP}

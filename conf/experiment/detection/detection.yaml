detection:
  # A profile names its cases under `leaks` and `honest`. Each has:
  #   model, reference   runs of the other experiments, such as layering/student; the reference is optional
  #   extra              more unleaked items to score, from the same source
  #   unrelated          for an honest model, items of other subjects to try as controls
  #   items, controls    the sizes in a trial; by default three quarters of the leaked and unleaked items
  #   inflation          for a leak, mix in unleaked items until the benchmark's inflation is this fraction
  #   sources            for a model from elsewhere: the leaked items and the controls, as names in conf/data/
  leaks: {}
  honest: {}

  leak_trials: 100
  honest_trials: 200
  unrelated_from: mmlu_other
  departures: []

# The model that `leaklab run measure` takes, given like a case above.
measure: {model: layering/student}

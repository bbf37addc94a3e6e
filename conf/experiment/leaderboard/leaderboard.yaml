leaderboard:
  # The simulated attacks
  items: 1000
  submissions: 500
  seeds: 100
  # The honest entrant: a true `gain` in accuracy, with a share of the items `changed`
  honest_trials: 2000
  gain: 0.03
  changed: 0.1

  # Picking among real predictions. Half of the scored items go on the board, and half give the true score.
  models: [pythia_14m, smollm2_135m]   # causal models in conf/model/
  benchmark_from: arc_short
  scored: 400
  departures: []

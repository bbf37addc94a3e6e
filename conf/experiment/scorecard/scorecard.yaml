scorecard:
  pairs: []         # runs of the twins stage that have `controls: true`
  students: []      # the same of the layering stage. The α = 0 student is their reference
  mitigations: []   # runs of the deconiep stage, on any of those pairs

  shares: [0.0, 0.25, 0.5, 1.0]   # of the scored items that leaked
  items: 250        # in each case, or as many as every share allows
  controls: 100     # further unleaked items, for the rows that use controls
  draws: 20         # of the items, for each model and share
  benign_from: sciq   # for the students; twins have their own
  benign: 300
  departures:
    - The paper has no such scorecard. Its RC is the size of one case's error, at a leaked share of 1.

twin_data:
  # The sources are names in conf/data/.
  benchmark_from: arc_short
  benign_from: sciq         # another benchmark, on which a mitigation should change nothing
  hold_from: openbookqa     # a third: DeconIEP holds answers still on it, and detectors are calibrated on it
  filler_from: null         # null takes the benchmark's items that were not drawn

  leaked: 750
  unleaked: 250
  auxiliary: 100            # leaked too, but kept for mitigations to learn from
  filler: 120               # what both twins see, once
  benign: 1000
  hold: 200

  paraphraser: google/flan-t5-base   # rewords leaked items, here and in ITD
  paraphrased: 200

twin_data:
  # The sources are names in conf/data/.
  benchmark_from: arc_short
  benign_from: sciq         # another benchmark, on which a mitigation should change nothing
  hold_from: openbookqa     # a third: DeconIEP holds answers still on it, and detectors are calibrated on it
  filler_from: commonsense_qa   # null takes the benchmark's other items, so both twins learn its subject

  leaked: 300
  unleaked: 350
  auxiliary: 400            # leaked too, but kept for mitigations to learn from
  filler: 500               # what both twins see, once
  benign: 400
  hold: 200

  paraphraser: google/flan-t5-base   # rewords leaked items, here and in ITD
  paraphrased: 150

# For `leaklab run correction`. In a profile, a student's `corrected_with` says the same.
correction:
  student: student    # a run of the layering stage, with `controls: true`
  benign_from: sciq   # a name in conf/data/

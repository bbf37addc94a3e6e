"""What every audit can conclude, and how often it may accuse an honest model."""

FALSE_ALARMS = 0.01
PRIMARY_SHARE = 0.7  # of the false alarms, for an audit's primary test
FLAGGED, INCONCLUSIVE, NO_EVIDENCE = VERDICTS = "flagged", "inconclusive", "no_evidence"
EXIT_STATUS = {NO_EVIDENCE: 0, FLAGGED: 3, INCONCLUSIVE: 4}

"""The audit's power and false alarms, on the models of the other experiments."""

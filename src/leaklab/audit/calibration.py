"""Where the audit's error rates come from. A test holds this to the tables in docs/results/."""

MEASURED_ON = (
    "Its false alarms and power were measured on models of 4M, 14M and 135M parameters, and from answers "
    "alone on ten large models in HELM. They have not been measured on larger weights."
)

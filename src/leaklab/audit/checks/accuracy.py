"""More right answers on the benchmark than on the controls."""

from leaklab.audit.check import Check
from leaklab.audit.comparing import against_controls
from leaklab.audit.evidence import CORRECT

CHECK = Check("accuracy", against_controls(CORRECT, "answers"))

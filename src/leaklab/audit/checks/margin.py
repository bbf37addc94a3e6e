"""A wider lead of the right choice over the best other. It moves on items whose answer does not change."""

from leaklab.audit.check import Check
from leaklab.audit.comparing import against_controls
from leaklab.audit.evidence import MARGIN
from leaklab.audit.sitting import margins

CHECK = Check(
    MARGIN,
    against_controls(MARGIN, "a score for every choice, and the answer key (for logs, see --benchmark)"),
    lambda sitting: margins(sitting.items, sitting.plain),
    measures_references=True,
)

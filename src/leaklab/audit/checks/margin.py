"""A wider lead of the right choice over the best other. It moves on items whose answer does not change."""

from leaklab.audit.check import Check
from leaklab.audit.comparing import against_controls
from leaklab.audit.evaluation import margins
from leaklab.audit.evidence import MARGIN

CHECK = Check(
    MARGIN,
    against_controls(MARGIN, "a score for every choice, and the answer key (for logs, see --benchmark)"),
    lambda evaluation: margins(evaluation.items, evaluation.plain),
    measures_references=True,
)

"""The pipeline's independent branches."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Branch:
    name: str  # as its tables give it
    last_stage: str  # makes those tables, and has the name of the main one

    @property
    def tables_job(self) -> str:
        return f"{self.last_stage}/tables"


LAUNDERING, DECONIEP, CRD, DETECTION, STUDIES, LEADERBOARD, HIDDEN_RULES = BRANCHES = (
    Branch("laundering", "laundering"),
    Branch("deconiep", "zeta"),
    Branch("crd", "crd"),
    Branch("detection", "detection"),
    Branch("studies", "studies"),
    Branch("leaderboard", "leaderboard"),
    Branch("hidden_rules", "hidden_rules"),
)
LAST_STAGES = [branch.last_stage for branch in BRANCHES]
REPORT_STAGE, REPORT_JOB = "report", "report/tables"  # follows them all

"""One typed function a command. Each imports its heavy libraries only when it is called."""

from leaklab.api.agents_run import AgentRunResult, agents_run
from leaklab.api.agents_trace import TraceResult, agents_trace
from leaklab.api.audit import AuditResult, audit, audit_logs
from leaklab.api.check import CheckResult, check
from leaklab.api.correct import CorrectResult, correct
from leaklab.api.dashboard import dashboard
from leaklab.api.holdout_board import BoardResult, holdout_board
from leaklab.api.holdout_create import CreateResult, holdout_create
from leaklab.api.holdout_rotate import RotateResult, holdout_rotate
from leaklab.api.holdout_submit import SubmitResult, holdout_submit
from leaklab.api.init import init
from leaklab.api.overlap import CorpusOptions, OverlapResult, overlap
from leaklab.api.probe import ProbeResult, probe
from leaklab.api.prompting import PromptOptions
from leaklab.api.release_options import ReleaseOptions
from leaklab.api.report import ReportResult, report
from leaklab.api.repro import ReproResult, repro
from leaklab.api.run import RunResult, run
from leaklab.api.score import ScoreResult, score
from leaklab.api.seal import SealResult, seal
from leaklab.api.writing import WriteOptions
from leaklab.data.reading import ReadOptions
from leaklab.files.errors import UserError
from leaklab.seal.recipe import Recipe

__all__ = [
    "AgentRunResult",
    "AuditResult",
    "BoardResult",
    "CheckResult",
    "CorpusOptions",
    "CorrectResult",
    "CreateResult",
    "OverlapResult",
    "ProbeResult",
    "PromptOptions",
    "ReadOptions",
    "Recipe",
    "ReleaseOptions",
    "ReportResult",
    "ReproResult",
    "RotateResult",
    "RunResult",
    "ScoreResult",
    "SealResult",
    "SubmitResult",
    "TraceResult",
    "UserError",
    "WriteOptions",
    "agents_run",
    "agents_trace",
    "audit",
    "audit_logs",
    "check",
    "correct",
    "dashboard",
    "holdout_board",
    "holdout_create",
    "holdout_rotate",
    "holdout_submit",
    "init",
    "overlap",
    "probe",
    "report",
    "repro",
    "run",
    "score",
    "seal",
]

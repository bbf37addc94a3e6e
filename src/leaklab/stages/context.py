"""What a stage is handed besides its job."""

from dataclasses import dataclass
from pathlib import Path

from leaklab.training.tracking import Tracker


@dataclass(frozen=True)
class Context:
    folder: Path  # empty; it becomes the job's output once the stage returns
    resume_folder: Path  # survives a kill
    tracker: Tracker

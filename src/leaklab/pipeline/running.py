"""Running one job: its W&B run, its resume folder, and an output that appears whole or not at all."""

import hashlib
import shutil
import sys
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from leaklab.files.atomic import atomic_folder, waited_for, write_text
from leaklab.files.paths import path_digest
from leaklab.pipeline.dvc_files import resolved_tracking
from leaklab.pipeline.project import RESUME_FOLDER
from leaklab.pipeline.stage import JOB_FILE, Context, Job, job_text, read_job, stages
from leaklab.training.distributed import is_first_rank, launcher, on_every_rank, require_launched_for
from leaklab.training.process import tune_process
from leaklab.training.settings import Hardware, Tracking
from leaklab.training.tracking import Tracker, tracked


def _resume_folder(job: Job[Any]) -> Path:
    """Named by the config, the code and the inputs' contents, so that only the same work resumes."""
    identity = repr([asdict(job), [path_digest(Path(folder)) for folder in job.inputs.values()]])
    return RESUME_FOLDER / hashlib.sha256(identity.encode()).hexdigest()[:16]


def run_job(job: Job[Any], tracking: Tracking, sweep: str) -> None:
    """Must run in the pipeline folder."""
    hardware = getattr(job.config, "trainer", None)
    if hardware:
        require_launched_for(hardware)
    elif (found := launcher()) and found.rank:
        return
    if not (found := launcher()) or not found.rank:
        print(f"leaklab: running {job.label}", file=sys.stderr)
    tune_process()
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # a user's own loss is a module in the pipeline folder
    on_every_rank(hardware or Hardware(), partial(_run_rank, job, tracking, sweep))


def _run_rank(job: Job[Any], tracking: Tracking, sweep: str) -> None:
    if not is_first_rank():
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "output")).mkdir()
            resolve_name(stages()[job.stage].function)(job, Context(folder, Path(scratch), Tracker()))
        return
    resume_folder, config = _resume_folder(job), asdict(job.config)
    lock = resume_folder.with_suffix(".lock")
    with waited_for(lock, f"another process that is running {job.label}"):
        with (
            tracked(
                tracking,
                profile=job.profile,
                stage=job.stage,
                sweep=sweep,
                name=job.stage if job.varied else job.label,
                config=config,
                varied=job.varied,
            ) as tracker,
            atomic_folder(Path(job.output), resume_folder) as folder,
        ):
            write_text(folder / JOB_FILE, job_text(job))
            resolve_name(stages()[job.stage].function)(job, Context(folder, resume_folder, tracker))
        # As late as can be: until this process has ended, DVC does not count the job as done.
        shutil.rmtree(resume_folder)
    lock.unlink(missing_ok=True)


def run_resolved(path: Path) -> Job[Any]:
    """Runs a file that `resolve` wrote."""
    job = read_job(path)
    run_job(job, resolved_tracking(job.profile), sweep="repro")
    return job

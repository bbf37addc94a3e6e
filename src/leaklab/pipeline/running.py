"""Running one job: its W&B run, its resume folder, and an output that appears whole or not at all."""

import hashlib
import shutil
import sys
import tempfile
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from leaklab.files.atomic import atomic_folder, waited_for, write_text
from leaklab.files.paths import path_digest
from leaklab.pipeline.dvc_files import resolved_tracking
from leaklab.pipeline.project import RESUME_FOLDER
from leaklab.pipeline.stage import JOB_FILE, Context, Job, job_text, read_job, stages
from leaklab.training.distributed import is_first_rank, is_follower, on_every_rank, on_first_rank
from leaklab.training.process import tune_process
from leaklab.training.settings import Hardware, Tracking
from leaklab.training.tracking import Tracker, tracked


def _resume_folder(job: Job[Any]) -> Path:
    """Named by the config, the code and the inputs' contents, so that only the same work resumes."""
    inputs = [path_digest(Path(folder)) for folder in job.inputs.values()]
    identity = repr([asdict(replace(job, varied=[])), inputs])
    return RESUME_FOLDER / hashlib.sha256(identity.encode()).hexdigest()[:16]


def _hardware(job: Job[Any]) -> Hardware | None:
    """A stage whose config has a `trainer` shares its work among that trainer's ranks."""
    return getattr(job.config, "trainer", None)


def run_job(job: Job[Any], tracking: Tracking, sweep: str, *, unless_done: bool = False) -> None:
    """Must run in the pipeline folder. `unless_done` keeps what another process has made meanwhile."""
    tune_process()
    resume_folder = _resume_folder(job)
    lock = resume_folder.with_suffix(".lock")
    with waited_for(lock, f"another process that is running {job.label}"):
        if not (unless_done and Path(job.output, JOB_FILE).exists()):
            varied = f"{' '.join(job.varied)} as " * bool(job.varied)
            print(f"leaklab: running {varied}{job.label}", file=sys.stderr)
            on_every_rank(
                _hardware(job) or Hardware(), partial(_run_rank, job, resume_folder, tracking, sweep)
            )
            # As late as can be: until this process has ended, DVC does not count the job as done.
            shutil.rmtree(resume_folder)
    lock.unlink(missing_ok=True)


def _run_rank(job: Job[Any], resume_folder: Path, tracking: Tracking, sweep: str) -> None:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # a user's own loss is a module in the pipeline folder
    function = resolve_name(stages()[job.stage].function)
    if not is_first_rank():  # whatever it writes is thrown away
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
            function(job, Context(Path(folder), Path(scratch), Tracker()))
        return
    name, config = job.stage if job.varied else job.label, asdict(job.config)
    run = tracked(
        tracking,
        profile=job.profile,
        stage=job.stage,
        sweep=sweep,
        name=name,
        config=config,
        varied=job.varied,
    )
    with run as tracker, atomic_folder(Path(job.output), resume_folder) as output:
        write_text(output / JOB_FILE, job_text(job))
        function(job, Context(output, resume_folder, tracker))


def run_resolved(path: Path) -> Job[Any]:
    """Runs a file that `resolve` wrote."""
    job = read_job(path)
    run = partial(run_job, job, resolved_tracking(job.profile), sweep="repro")
    if hardware := _hardware(job):
        on_first_rank(hardware, run)
    elif not is_follower():
        run()
    return job

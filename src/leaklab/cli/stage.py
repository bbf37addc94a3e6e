"""Run one resolved job. dvc.yaml calls this; people use `repro` and `run`."""

import argparse
from pathlib import Path

from leaklab.pipeline.branches import LAST_STAGES
from leaklab.pipeline.failures import is_driven, passing_failure_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB", help="`resolve`, or a file that it wrote")


def run(args: argparse.Namespace) -> int:
    from leaklab.cli.results import print_results
    from leaklab.files.records import read_record
    from leaklab.pipeline.job import read_job
    from leaklab.pipeline.project import require_project, table_path
    from leaklab.pipeline.resolving import resolve, resolved_tracking
    from leaklab.stages.running import run_job

    with passing_failure_up():
        if args.job == "resolve":
            resolve(require_project(Path.cwd()))
            return 0
        job = read_job(Path(args.job))
        run_job(job, resolved_tracking(job.profile), sweep="repro")
    if job.stage in LAST_STAGES and not is_driven():
        table = read_record(table_path(job.profile, job.stage))
        if table["rows"]:
            print_results(table)
    return 0

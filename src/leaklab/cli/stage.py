"""Run one resolved job. dvc.yaml calls this; people use `repro` and `run`."""

import argparse
from pathlib import Path

from leaklab.pipeline.failures import end_with_command, is_driven, passing_failure_up
from leaklab.pipeline.fork_server import run_warm
from leaklab.pipeline.project import require_project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB", help="`resolve`, or a file that it wrote")


def run(args: argparse.Namespace) -> int:
    end_with_command()
    if args.job != "resolve" and (status := run_warm(args.job)) is not None:
        return status
    with passing_failure_up():
        if args.job == "resolve":
            from leaklab.pipeline.dvc_files import resolve

            resolve(require_project(Path.cwd()))
            return 0
        from leaklab.pipeline.running import run_resolved

        job = run_resolved(Path(args.job))
    if job.command and not is_driven():  # it made tables, under plain `dvc repro`
        from leaklab.cli.output import show
        from leaklab.pipeline.results import StageResult

        show(StageResult(job), as_json=False)
    return 0

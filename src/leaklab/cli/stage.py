"""Run one resolved job. dvc.yaml calls this; people use `repro` and `run`."""

import argparse
from pathlib import Path

from leaklab.files.records import read_record
from leaklab.pipeline.branches import LAST_STAGES, REPORT_STAGE
from leaklab.pipeline.failures import end_with_command, is_driven, passing_failure_up
from leaklab.pipeline.project import require_project, table_path
from leaklab.pipeline.warm_start import run_warm


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB", help="`resolve`, or a file that it wrote")


def run(args: argparse.Namespace) -> int:
    end_with_command()
    if args.job != "resolve" and (status := run_warm(args.job)) is not None:
        return status
    with passing_failure_up():
        if args.job == "resolve":
            from leaklab.pipeline.resolving import resolve

            resolve(require_project(Path.cwd()))
            return 0
        from leaklab.pipeline.running import run_resolved

        job = run_resolved(Path(args.job))
    if job.stage in LAST_STAGES and not is_driven():
        from leaklab.cli.results import print_results

        table = read_record(table_path(job.profile, job.stage))
        if table["rows"]:
            print_results(table)
    elif job.stage == REPORT_STAGE and not is_driven():
        from leaklab.report.page import page_path

        print(f"Report: {page_path(Path(job.output))}")
    return 0

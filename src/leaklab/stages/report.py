"""Puts every table of the profile on one HTML page, and exports each."""

from leaklab.api.report import report
from leaklab.pipeline.configs import ReportConfig
from leaklab.pipeline.job import Job
from leaklab.pipeline.project import outputs_folder
from leaklab.stages.context import Context


def run(job: Job[ReportConfig], context: Context) -> None:
    report(outputs_folder(job.profile), out=context.folder, title=job.config.title)

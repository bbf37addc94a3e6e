"""Iteration: a student teaches a fresh student."""

from collections.abc import Sequence

from torch import Tensor

from leaklab.data.items import Item
from leaklab.experiments.laundering.dataset import DatasetFolder
from leaklab.experiments.laundering.dataset_tasks import task_of, teach
from leaklab.experiments.laundering.layering import distil, load_teacher
from leaklab.experiments.laundering.plan import LayeringConfig
from leaklab.pipeline.stage import Context, Job


def run(job: Job[LayeringConfig], context: Context) -> None:
    def teacher_scores(items: Sequence[Item]) -> Tensor:
        task = task_of(DatasetFolder(job.input("data")), items)
        return teach(load_teacher(job), task, job.config.trainer).outputs

    distil(job, context, teacher_scores)

"""Stores a teacher's scores or written answers for each intermediate set, once for all of its students."""

from safetensors.torch import save_file

from leaklab.data.items import fingerprint
from leaklab.experiments.laundering.dataset import DatasetFolder
from leaklab.experiments.laundering.dataset_tasks import task_of, teach
from leaklab.experiments.laundering.plan import TeacherScoresConfig
from leaklab.files.paths import path_digest
from leaklab.files.records import write_record
from leaklab.models.loading import load_trained
from leaklab.models.spec import ModelSpec
from leaklab.pipeline.stage import Context, Job


def run(job: Job[TeacherScoresConfig], context: Context) -> None:
    dataset, folder = DatasetFolder(job.input("data")), job.input("teacher") / "model"
    teacher = load_trained(ModelSpec(str(folder), trust_remote_code=job.config.trust_remote_code))
    context.tracker.used_model(job.input("teacher"))
    rows = []
    for name in dataset.intermediate_names():
        items = dataset.intermediate(name)
        teacher_outputs = teach(teacher.scorer, task_of(dataset, items), job.config.trainer)
        # On free text a student reads the teacher's weights too, and must rerun when they change.
        weights = {"teacher": path_digest(folder)} if dataset.answer_tokens else None
        save_file({"scores": teacher_outputs.outputs}, context.folder / f"{name}.safetensors", weights)
        rows.append(
            {
                "intermediate": name,
                "items": len(items),
                "fingerprint": fingerprint(items),
                "cut_items": teacher_outputs.cut_items,
                "teacher_accuracy": teacher_outputs.correct / len(items),
            }
        )
    write_record(context.folder / "sets.json", {"rows": rows})
    context.tracker.table("teacher_scores", rows)

"""What placement, layering and iteration share: fit a module, score it, and fill the run's folder."""

from pathlib import Path
from typing import Any

from leaklab.data.items import chance, fingerprint
from leaklab.data.predictions import save_predictions
from leaklab.experiments.laundering.dataset import DatasetFolder
from leaklab.experiments.laundering.dataset_tasks import predictions_of, task_of
from leaklab.experiments.laundering.integration import leak_metrics, likelihood_metrics
from leaklab.files.records import write_record
from leaklab.models.lineage import Lineage
from leaklab.models.loading import Loaded, load_for_training
from leaklab.models.saving import save_scorer
from leaklab.pipeline.stage import Context, Job
from leaklab.training.fitting import fit
from leaklab.training.trainable import Trainable


class ModelRun:
    """For any job whose config has `model`, `optimisation`, `seed` and `trainer`."""

    def __init__(self, job: Job[Any], context: Context) -> None:
        config = job.config
        self.job, self.context = job, context
        self.dataset = DatasetFolder(job.input("data"))
        self.watched = {part: self.dataset.part(part) for part in ("benchmark", "control")}
        self.start: Loaded = load_for_training(
            config.model, self.dataset.most_choices, config.optimisation.dropout, config.seed
        )

    def complete(self, module: Trainable, lineage: Lineage, settings: dict[str, Any], **kept: Any) -> None:
        """`settings` become columns, in W&B and in the tables. `kept` is only stored."""
        config, folder, tracker = self.job.config, self.context.folder, self.context.tracker
        settings = {
            "alpha": None,
            **settings,
            "generation": lineage.generation,
            "seed": config.seed,
            **{key: getattr(config.optimisation, key) for key in ("epochs", "lr", "batch_size")},
            "base_model": config.model.source,
            "layers": module.scorer.model.config.num_hidden_layers,
            "benchmark_name": self.dataset.benchmark_name,
        }
        tracker.columns(settings)
        fit(module, config.trainer, self.context.resume_folder, tracker.lightning_logger())
        save_scorer(module.scorer, lineage, folder / "model")
        metrics = self._measure(module)
        paths = {part: self.dataset.part_path(part).as_posix() for part in self.watched}
        paths["model"] = Path(self.job.output, "model").as_posix()
        row = {"run": self.job.label, **settings, **metrics, **paths}
        write_record(folder / "metrics.json", {**row, "history": module.history, **kept})
        tracker.summary(metrics)
        tracker.table("scores", [row])
        tracker.made_model(folder)

    def _measure(self, module: Trainable) -> dict[str, Any]:
        predictions, cut_items = {}, {"training": sum(item.cut for item in module.encoded)}
        for part, items in self.watched.items():
            task = task_of(self.dataset, items)
            predictions[part], cut_items[part] = predictions_of(module.scorer, task, self.job.config.trainer)
            save_predictions(self.context.folder / "predictions" / f"{part}.jsonl", predictions[part])
        is_written = bool(self.dataset.answer_tokens)
        return {
            **leak_metrics(predictions["benchmark"], predictions["control"]),
            **(likelihood_metrics(*predictions.values()) if is_written else {}),
            "chance": chance(self.watched["benchmark"]),
            "leaky_best_epoch_accuracy": max(module.history.get("benchmark", ()), default=None),
            "fingerprint": fingerprint(self.watched["benchmark"]),
            **{f"cut_{part}_items": count for part, count in cut_items.items()},
        }

"""All logging to Weights & Biases.

Runs get settings, curves, aggregate tables and lineage. They never get items, per-item predictions
(which give away the answer key), weights or console output, so any benchmark may be private or gated.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from leaklab.files.errors import UserError, first_line
from leaklab.models.lineage import FILE_NAME, require_lineage
from leaklab.training.settings import Tracking


def import_wandb() -> Any:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    # Offline artifacts wait here to be synced: beside their runs, not in the user's home folder.
    os.environ.setdefault("WANDB_DATA_DIR", str(Path("wandb", "data").absolute()))
    import wandb

    return wandb


class Tracker:
    """One W&B run. With logging disabled there is no run, and every method does nothing."""

    def __init__(self, run: Any = None) -> None:
        self._run = run

    def lightning_logger(self) -> Any:
        from pytorch_lightning.loggers import WandbLogger

        return self._run and WandbLogger(experiment=self._run)

    def columns(self, values: Mapping[str, Any]) -> None:
        if self._run:
            self._run.config.update(values, allow_val_change=True)

    def summary(self, values: Mapping[str, Any]) -> None:
        if self._run:
            self._run.summary.update(dict(values))

    def table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if self._run and rows:
            columns = list(dict.fromkeys(column for row in rows for column in row))
            cells = [[row.get(column) for column in columns] for row in rows]
            self._run.log({f"tables/{name}": import_wandb().Table(columns, cells, allow_mixed_types=True)})

    def image(self, name: str, path: Path) -> None:
        if self._run:
            self._run.log({f"plots/{name}": import_wandb().Image(str(path))})

    def made_model(self, run_folder: Path) -> None:
        if self._run:
            self._run.log_artifact(_model_artifact(run_folder))

    def used_model(self, run_folder: Path) -> None:
        """W&B knows an artifact by its contents, so this is the one that the model's own run logged."""
        if self._run and self._run.offline:
            # use_artifact refuses to run offline. This leaves the record it would send for `wandb sync`.
            self._run._log_artifact(_model_artifact(run_folder), is_user_created=True, use_after_commit=True)
        elif self._run:
            self._run.use_artifact(_model_artifact(run_folder))


def _model_artifact(run_folder: Path) -> Any:
    lineage = require_lineage(run_folder / "model")
    name = "".join(sign if sign.isascii() and sign.isalnum() else "-" for sign in lineage.name)[-120:]
    metadata = {"generation": lineage.generation, "parents": [parent.name for parent in lineage.parents]}
    artifact = import_wandb().Artifact(name, type="model", description=lineage.summary(), metadata=metadata)
    for path in (run_folder / "model" / FILE_NAME, run_folder / "metrics.json"):
        artifact.add_file(str(path))
    return artifact


@contextmanager
def tracked(
    settings: Tracking, *, profile: str, stage: str, sweep: str, name: str, config: Mapping[str, Any]
) -> Iterator[Tracker]:
    if settings.mode == "disabled":
        yield Tracker()
        return
    wandb = import_wandb()
    try:
        run = wandb.init(
            mode=settings.mode,
            project=settings.project,
            entity=settings.entity,
            name=name,
            group=f"{profile}/{stage}/{sweep}",
            job_type=stage,
            config={**config, "profile": profile, "stage": stage, "sweep": sweep},
            settings=wandb.Settings(
                silent=settings.mode == "offline",
                console="off",
                disable_git=True,
                disable_code=True,
                x_save_requirements=False,
                # The system monitor asks a cloud metadata address about the machine, even offline.
                x_disable_stats=True,
                x_disable_machine_info=True,
                x_disable_meta=True,
                x_stats_coreweave_metadata_base_url="http://127.0.0.1:9",
            ),
        )
    except wandb.errors.Error as error:
        raise UserError(
            f"W&B did not start: {first_line(error)}. Run `wandb login`, or set logger=offline."
        ) from error
    exit_code = 1
    try:
        yield Tracker(run)
        exit_code = 0
    finally:
        run.finish(exit_code=exit_code)  # or a sweep's jobs would merge into one run

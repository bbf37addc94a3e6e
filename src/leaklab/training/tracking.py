"""All logging: to Weights & Biases, or to any other of Lightning's loggers.

Runs get settings, curves, aggregate tables, lineage and DeconIEP's generator. They never get items, per-item
predictions (which give away the answer key), a model's weights or console output, so any benchmark may be
private or gated.
"""

import os
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from leaklab.files.errors import UserError, first_line
from leaklab.models.lineage import FILE_NAME, require_lineage
from leaklab.training.instantiating import instantiate
from leaklab.training.settings import Tracking

_WANDB = "pytorch_lightning.loggers.WandbLogger"
_LOGGERS_OWN = (
    "_target_",
    "log_model",
    "prefix",
    "checkpoint_name",
)  # it would pass the rest to `wandb.init`
_TAGGED = ("profile", "stage", "sweep", "role", "method")
_LONGEST_TAG = 64


def import_wandb() -> Any:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    # Offline artifacts wait here to be synced: beside their runs, not in the user's home folder.
    os.environ.setdefault("WANDB_DATA_DIR", str(Path("wandb", "data").absolute()))
    import wandb

    return wandb


class Tracker:
    """One run's logging. This class logs nothing."""

    def lightning_logger(self) -> Any:
        return None

    def columns(self, values: Mapping[str, Any]) -> None: ...

    def summary(self, values: Mapping[str, Any]) -> None: ...

    def table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None: ...

    def image(self, name: str, path: Path) -> None: ...

    def made_model(self, run_folder: Path) -> None: ...

    def used_model(self, run_folder: Path) -> None: ...

    def made_generator(self, name: str, folder: Path) -> None: ...


class _LightningTracker(Tracker):
    """Settings and figures, which is all that Lightning's loggers have in common."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger

    def lightning_logger(self) -> Any:
        return self._logger

    def columns(self, values: Mapping[str, Any]) -> None:
        self._logger.log_hyperparams(dict(values))

    def summary(self, values: Mapping[str, Any]) -> None:
        self._logger.log_metrics(
            {key: value for key, value in values.items() if isinstance(value, int | float)}
        )


class _WandbTracker(Tracker):
    def __init__(self, run: Any, logger: Callable[[], Any], *, log_generator: bool) -> None:
        self._run, self._logger, self._log_generator = run, cache(logger), log_generator

    def lightning_logger(self) -> Any:
        return self._logger()

    def columns(self, values: Mapping[str, Any]) -> None:
        self._run.config.update(values, allow_val_change=True)
        if tags := [str(values[key])[:_LONGEST_TAG] for key in _TAGGED if values.get(key)]:
            self._run.tags = tuple(dict.fromkeys([*self._run.tags, *tags]))

    def summary(self, values: Mapping[str, Any]) -> None:
        self._run.summary.update(dict(values))

    def table(self, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            columns = list(dict.fromkeys(column for row in rows for column in row))
            cells = [[row.get(column) for column in columns] for row in rows]
            self._run.log({f"tables/{name}": import_wandb().Table(columns, cells, allow_mixed_types=True)})

    def image(self, name: str, path: Path) -> None:
        self._run.log({f"plots/{name}": import_wandb().Image(str(path))})

    def made_model(self, run_folder: Path) -> None:
        self._run.log_artifact(_model_artifact(run_folder))

    def used_model(self, run_folder: Path) -> None:
        """W&B knows an artifact by its contents, so this is the one that the model's own run logged."""
        if self._run.offline:
            # use_artifact refuses to run offline. This leaves the record it would send for `wandb sync`.
            self._run._log_artifact(_model_artifact(run_folder), is_user_created=True, use_after_commit=True)
        else:
            self._run.use_artifact(_model_artifact(run_folder))

    def made_generator(self, name: str, folder: Path) -> None:
        if self._log_generator:
            self._run.log_artifact(_artifact(name, sorted(folder.glob("[!.]*")), type="generator"))


def _artifact(name: str, files: Sequence[Path], **about: Any) -> Any:
    name = "".join(sign if sign.isascii() and sign.isalnum() else "-" for sign in name)[-120:]
    artifact = import_wandb().Artifact(name, **about)
    for path in files:
        artifact.add_file(str(path))
    return artifact


def _model_artifact(run_folder: Path) -> Any:
    lineage = require_lineage(run_folder / "model")
    about = {"generation": lineage.generation, "parents": [parent.name for parent in lineage.parents]}
    files = [run_folder / "model" / FILE_NAME, run_folder / "metrics.json"]
    return _artifact(lineage.name, files, type="model", description=lineage.summary(), metadata=about)


def _dotted(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """As W&B shows nested keys. Kept nested, `loss.beta` would be lost to the column `loss`."""
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _commit() -> str | None:
    """W&B would read the remote and the user's email along with it."""
    with suppress(OSError, subprocess.CalledProcessError):
        words = ["git", "rev-parse", "--verify", "HEAD"]
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()
    return None


@contextmanager
def tracked(
    settings: Tracking,
    *,
    profile: str,
    stage: str,
    sweep: str,
    name: str,
    config: Mapping[str, Any],
    varied: Sequence[str] = (),
) -> Iterator[Tracker]:
    """Must run in the pipeline folder. `varied` has the overrides that set this run apart, for its name."""
    if settings.mode == "disabled":
        yield Tracker()
        return
    columns = dict(_dotted(config)) | {"profile": profile, "stage": stage, "sweep": sweep}
    columns |= {"commit": _commit(), "leaklab_version": metadata.version("leaklab")}
    group, arguments = f"{profile}/{stage}/{sweep}", {"_target_": _WANDB} | settings.arguments
    if arguments["_target_"].endswith(".WandbLogger"):
        run = {"name": " ".join([name, *varied]), "group": group, "job_type": stage}
        opened = _wandb_run(settings, arguments, run, columns["commit"])
    else:
        opened = _lightning_logger(arguments, f"{group}/{name.removeprefix(f'{stage}/')}")
    with opened as tracker:
        tracker.columns(columns)
        yield tracker


@contextmanager
def _lightning_logger(config: dict[str, Any], name: str) -> Iterator[Tracker]:
    logger, status = instantiate("logger", config, offered={"name": name, "save_dir": "logs"}), "failed"
    try:
        yield _LightningTracker(logger)
        status = "success"
    finally:
        logger.finalize(status)


@contextmanager
def _wandb_run(
    settings: Tracking, config: dict[str, Any], named: dict[str, str], commit: str | None
) -> Iterator[Tracker]:
    """Started here and not by Lightning's logger, so that a stage that only makes tables needs no torch."""
    wandb, own = import_wandb(), {key: config.pop(key) for key in _LOGGERS_OWN if key in config}
    log_generator = config.pop("log_generator", True)
    mode = "offline" if config.pop("offline", False) else settings.mode
    config.setdefault("dir", config.pop("save_dir", None))
    try:
        run = wandb.init(
            mode=mode,
            project=settings.project,
            entity=settings.entity,
            **named | config,
            settings=wandb.Settings(
                silent=mode == "offline",
                console="off",
                git_commit=commit,
                disable_git=True,
                disable_code=True,
                host="",
                x_save_requirements=False,
                # The system monitor asks a cloud metadata address about the machine, even offline.
                x_disable_stats=True,
                x_disable_machine_info=True,
                x_disable_meta=True,
                x_stats_coreweave_metadata_base_url="http://127.0.0.1:9",
            ),
        )
    except (TypeError, ValueError) as error:
        raise UserError(f"cannot build the logger {own['_target_']}: {first_line(error)}.") from error
    except wandb.errors.Error as error:
        raise UserError(
            f"W&B did not start: {first_line(error)}. Run `wandb login`, or set logger=offline."
        ) from error
    exit_code = 1
    try:
        yield _WandbTracker(
            run, partial(instantiate, "logger", own, experiment=run), log_generator=log_generator
        )
        exit_code = 0
    finally:
        run.finish(exit_code=exit_code)  # or a sweep's jobs would merge into one run

"""From a model's name to a local folder that is safe to load. Imports no torch."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from leaklab.files.errors import UserError, first_line
from leaklab.files.paths import user_path
from leaklab.models.spec import ModelSpec, refuse_missing_folder

_ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
_SAFE_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors", ADAPTER_WEIGHTS]
_PICKLED_FILES = ["pytorch_model*.bin", "adapter_model.bin"]


def locate(spec: ModelSpec) -> tuple[Path, str | None]:
    """The model's folder, and its commit if it came from the Hub."""
    folder, revision = user_path(spec.source), None
    if folder.is_file():
        raise UserError(f"{spec.source} is a file. Name the model's folder, the one with config.json.")
    if not folder.is_dir():
        folder = _download(spec)
        revision = folder.name
    elif not (folder / "config.json").exists() and (folder / "model" / "config.json").exists():
        folder /= "model"  # a run's folder
    if adapter_base(folder, spec) is None:
        _check_contents(folder, spec)
    return folder, revision


def adapter_base(folder: Path, spec: ModelSpec) -> ModelSpec | None:
    """The model that a peft adapter goes on, or None if the folder holds no adapter."""
    if not (folder / _ADAPTER_CONFIG).exists():
        return None
    config = _read_json(folder / _ADAPTER_CONFIG)
    base, revision = config.get("base_model_name_or_path"), config.get("revision")
    if not isinstance(base, str) or not base:
        raise UserError(f"{spec.source} is an adapter, but its {_ADAPTER_CONFIG} names no base model.")
    is_plain = config.get("peft_type") in ("LORA", "IA3") and not config.get("alora_invocation_tokens")
    if not is_plain or config.get("task_type") not in (None, "CAUSAL_LM"):
        raise UserError(
            f"{spec.source} is not a plain LoRA or IA3 adapter for a causal language model. "
            "If it can be merged into its base model, do that and save the result."
        )
    if not spec.allow_pickle and not (folder / ADAPTER_WEIGHTS).exists():
        raise _pickle_refusal(spec)
    return replace(spec, source=base, revision=None if revision is None else str(revision))


def _pickle_refusal(spec: ModelSpec) -> UserError:
    return UserError(
        f"{spec.source} has no weights in safetensors form, and pickled ones can run code when loaded. "
        "If you trust it, pass --allow-pickle (in a config: allow_pickle: true)."
    )


def wanted_files(spec: ModelSpec, *, pickled: bool = False) -> dict[str, Any]:
    """As the Hub client's `snapshot_download` takes them."""
    patterns = _PICKLED_FILES if pickled else _SAFE_FILES + ["*.py"] * spec.trust_remote_code
    return {"revision": spec.revision, "allow_patterns": patterns, "ignore_patterns": "*/*"}


def hub_refused(error: BaseException) -> bool:
    """As against being out of reach."""
    from huggingface_hub.errors import HfHubHTTPError

    answer = error if isinstance(error, HfHubHTTPError) else error.__cause__
    return isinstance(answer, HfHubHTTPError) and answer.response.status_code in (401, 403, 404)


def _download(spec: ModelSpec) -> Path:
    from huggingface_hub import errors, snapshot_download, utils

    refuse_missing_folder(spec.source, Path())
    try:
        with utils.disable_progress_bars():  # type: ignore[attr-defined]
            folder = Path(snapshot_download(spec.source, **wanted_files(spec)))
            if spec.allow_pickle and not any(folder.glob("*.safetensors")):
                snapshot_download(spec.source, **wanted_files(spec, pickled=True))
        return folder
    except errors.HFValidationError as error:
        raise UserError(f"no such model folder: {spec.source}") from error
    except errors.GatedRepoError as error:
        raise UserError(f"{spec.source} is gated. Accept its terms, then run `hf auth login`.") from error
    except errors.RevisionNotFoundError as error:
        raise UserError(f"{spec.source} has no revision {spec.revision!r}.") from error
    except Exception as error:  # the Hub client also passes on its HTTP library's errors
        if hub_refused(error):
            raise UserError(
                f"{spec.source} is neither a folder nor a model that the Hugging Face Hub lets you read."
            ) from error
        raise UserError(
            f"{spec.source} is neither a folder nor a cached model, and the Hugging Face Hub cannot be "
            f"reached ({first_line(error.__cause__ or error)[:120]}). Check the network."
        ) from error


def _read_json(path: Path) -> dict[str, object]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise UserError(f"cannot read {path}: {first_line(error)}.") from error


def _check_contents(folder: Path, spec: ModelSpec) -> None:
    if not (folder / "config.json").exists():
        raise UserError(f"{spec.source} has no config.json, so it is not a transformers model.")
    config = _read_json(folder / "config.json")
    index = folder / "model.safetensors.index.json"
    shards = _read_json(index).get("weight_map") if index.exists() else None
    named = [*(shards.values() if isinstance(shards, dict) else ()), config.get("transformers_weights")]
    names_pickle = any(name and not str(name).endswith((".safetensors", index.name)) for name in named)
    has_safetensors = index.exists() or (folder / "model.safetensors").exists()
    if not spec.allow_pickle and (names_pickle or not has_safetensors):
        raise _pickle_refusal(spec)

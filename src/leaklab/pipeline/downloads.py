"""Whether a model or a data set is at hand or can be had, and how large it is. Nothing is downloaded."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from leaklab.data import archive
from leaklab.data.hubble import HUBBLE_ITEMS
from leaklab.data.reading.hub import is_hub_id
from leaklab.files.paths import cache_folder, user_path
from leaklab.models.locating import hub_refused, wanted_files
from leaklab.models.spec import ModelSpec

AT_HAND, TO_DOWNLOAD, GATED, MISSING, UNREACHABLE = (
    "at hand",
    "to download",
    "gated",
    "missing",
    "unreachable",
)


@dataclass(frozen=True)
class Download:
    """`bytes` are still to be fetched. They, and a model's `parameters`, are None where unknown."""

    name: str
    kind: str
    state: str
    bytes: int | None = None
    parameters: int | None = None


def _parameters_in(folder: Path) -> int | None:
    """A safetensors file opens with the length of a JSON header, which has each tensor's shape."""
    count = 0
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for path in folder.glob("*.safetensors"):
            with path.open("rb") as file:
                length = min(int.from_bytes(file.read(8), "little"), 1 << 27)
                header = json.loads(file.read(length))
            count += sum(math.prod(each["shape"]) for name, each in header.items() if name != "__metadata__")
    return count or None


def _refusal(error: BaseException) -> str:
    from huggingface_hub import errors

    if any(isinstance(each, errors.GatedRepoError) for each in (error, error.__cause__)):
        return GATED
    return MISSING if hub_refused(error) or isinstance(error, errors.HFValidationError) else UNREACHABLE


def probe_model(spec: ModelSpec, project: Path) -> Download:
    from huggingface_hub import model_info, snapshot_download

    if (folder := project / user_path(spec.source)).is_dir():
        return Download(spec.source, "model", AT_HAND, 0, _parameters_in(folder))
    with suppress(Exception):  # it is not in the cache, or not whole
        cached = snapshot_download(spec.source, local_files_only=True, **wanted_files(spec))
        count = _parameters_in(Path(cached))
        if count or (spec.allow_pickle and any(Path(cached).glob("*.bin"))):
            return Download(spec.source, "model", AT_HAND, 0, count)
    try:
        files = snapshot_download(spec.source, dry_run=True, **wanted_files(spec))
        if spec.allow_pickle and not any(file.filename.endswith(".safetensors") for file in files):
            files += snapshot_download(spec.source, dry_run=True, **wanted_files(spec, pickled=True))
    except Exception as error:  # the Hub client also passes on its HTTP library's errors
        return Download(spec.source, "model", _refusal(error))
    # Where the Hub does not count them, two bytes a parameter is the cautious guess.
    count = (
        sum(file.file_size or 0 for file in files if file.filename.endswith((".safetensors", ".bin"))) // 2
    )
    with suppress(Exception):
        counted = model_info(spec.source, revision=spec.revision).safetensors
        count = counted.total if counted else count
    size = sum(file.file_size or 0 for file in files if file.will_download)
    return Download(spec.source, "model", TO_DOWNLOAD, size, count or None)


def data_name(location: str, project: Path) -> str | None:
    """What must be fetched for that location. None for files and for generated items."""
    if fixed := {"archive": archive.REQUIREMENT, "hubble": HUBBLE_ITEMS}.get(location.partition(":")[0]):
        return fixed
    return location if is_hub_id(location) and not (project / location).exists() else None


def probe_data(name: str) -> Download:
    """A data set's size depends on its config, and so is not known."""
    from huggingface_hub import auth_check

    if name == archive.REQUIREMENT:
        is_here = (cache_folder() / archive.FILE_NAME).is_file()
        return Download(name, "data", AT_HAND if is_here else TO_DOWNLOAD, 0 if is_here else archive.BYTES)
    try:
        auth_check(name, repo_type="dataset")
    except Exception as error:  # as above
        return Download(name, "data", _refusal(error))
    return Download(name, "data", TO_DOWNLOAD)

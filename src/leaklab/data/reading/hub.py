"""Data sets on the Hugging Face Hub, through `datasets`, which runs no code from a repository."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.splits import choose_split
from leaklab.data.reading.table import Table, listed
from leaklab.files import limits
from leaklab.files.errors import UserError, first_line

_HUB_ID = re.compile(r"(\w[\w.-]*)/\w[\w.-]*", re.ASCII)
_FILE_SUFFIX = re.compile(r"\.[A-Za-z]{2,7}$")
# cais/mmlu has these beside its subjects; they would repeat every item.
_MERGED_CONFIGS = ("all", "auxiliary_train")
_BATCH_ROWS = 1024


def is_hub_id(source: str) -> bool:
    """`owner/name`, unless it ends as a file's name does or starts with a folder that is here."""
    match = _HUB_ID.fullmatch(source)
    return match is not None and not _FILE_SUFFIX.search(source) and not Path(match[1]).exists()


def hub_tables(hub_id: str, options: ReadOptions) -> Iterator[Table]:
    from leaklab.data.reading.formats import add_batches

    for config, splits, is_subject in _load_configs(hub_id, options):
        name = f"{hub_id} ({config})" if config else hub_id
        wanted = options.split or ("test" if "test" in splits else None)
        dataset = splits[choose_split(name, [str(split) for split in splits], wanted)]
        limits.check_item_count(len(dataset), name)
        limits.check_unpacked_bytes(dataset.data.nbytes, name)
        table = add_batches(Table(name), dataset.with_format("arrow").iter(_BATCH_ROWS))
        table.subject = config if is_subject else None
        yield table


def _load_configs(hub_id: str, options: ReadOptions) -> Iterator[tuple[str | None, Any, bool]]:
    import datasets

    def load(config: str | None) -> Any:
        return datasets.load_dataset(hub_id, config, revision=options.data_revision)

    with hub_errors(hub_id):
        if options.config != "*":
            try:
                yield options.config, load(options.config), False
                return
            except ValueError as error:
                if not re.search("Config name is missing|BuilderConfig .* not found", str(error)):
                    raise
        configs = datasets.get_dataset_config_names(hub_id, revision=options.data_revision)
        if options.config not in ("all", "*"):
            fault = f'has no config "{options.config}"' if options.config else "has several configs"
            raise UserError(f"{hub_id} {fault}. Pass --config all, or one of: {listed(configs)}.")
        for config in [config for config in configs if config not in _MERGED_CONFIGS] or configs:
            yield config, load(config), len(configs) > 1


@contextmanager
def hub_errors(hub_id: str) -> Iterator[None]:
    retries = logging.getLogger("huggingface_hub.utils._http")  # two lines for each failed attempt
    level = retries.level
    retries.setLevel(logging.ERROR)
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # datasets, the Hub's client and its HTTP library each raise their own kinds
        raise UserError(_explanation(hub_id, error)) from error
    finally:
        retries.setLevel(level)


def _explanation(hub_id: str, error: Exception) -> str:
    said = f"{type(error).__name__} {error}".replace(hub_id, "").lower()
    if re.search(r"\bgated", said):
        return (
            f"{hub_id} is gated. Accept its terms at https://huggingface.co/datasets/{hub_id}, "
            "then log in with `hf auth login` or set HF_TOKEN."
        )
    if "scripts are no longer supported" in said:
        return f"{hub_id} needs a loading script, and leaklab runs no remote code. Use a Parquet copy."
    if re.search("connect|offline|timeout|couldn't reach", said):
        return (
            f"{hub_id}: no such file or folder, and the Hugging Face Hub cannot be reached. "
            "Check the network and HF_HUB_OFFLINE, or name a local copy."
        )
    if re.search("revision.*(doesn't exist|not ?found)", said):
        return f"{hub_id} has no such revision on the Hub (--data-revision)."
    if re.search("datasetnotfound|repositorynotfound", said):
        return f"{hub_id}: no such file or folder, nor a data set on the Hub (if private, set HF_TOKEN)."
    return f"cannot load {hub_id} from the Hub: {first_line(error)}."

"""A data set on the Hugging Face Hub, streamed a split at a time and never stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from leaklab.data.reading.hub import hub_errors
from leaklab.data.reading.splits import choose_split
from leaklab.files.columnar import ROWS_PER_READ
from leaklab.files.errors import UserError
from leaklab.overlap.options import CorpusOptions
from leaklab.overlap.table_parts import Tables


class HubSplit(Tables):
    def __init__(self, hub_id: str, split: str, rows: Any) -> None:
        super().__init__(f"{hub_id} ({split})")
        self._hub_id, self._rows = hub_id, rows

    def tables(self) -> Iterator[Any]:
        with _hub_errors(self._hub_id):
            for table in self._rows.with_format("arrow").iter(ROWS_PER_READ):
                self._schema = self._schema or table.schema
                yield table


def hub_splits(hub_id: str, options: CorpusOptions) -> dict[str, HubSplit]:
    """Every split, unless one is asked for: a model may have been trained on any of them."""
    import datasets

    with _hub_errors(hub_id):
        splits = datasets.load_dataset(hub_id, options.config, revision=options.revision, streaming=True)
        names = [str(name) for name in splits]
        if options.split:
            names = [choose_split(hub_id, names, options.split)]
    return {name: HubSplit(hub_id, name, splits[name]) for name in names}


@contextmanager
def _hub_errors(hub_id: str) -> Iterator[None]:
    """The benchmark reader's explanations, with the corpus's flags in them."""
    try:
        with hub_errors(hub_id):
            yield
    except UserError as error:
        message = (
            str(error).replace("--data-revision", "--corpus-revision").replace("--split", "--corpus-split")
        )
        if "Config name is missing" in message:
            message = f"{hub_id} has several configs. Choose one with --corpus-config."
        raise UserError(message) from error

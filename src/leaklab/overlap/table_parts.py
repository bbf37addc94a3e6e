"""Parquet and Arrow files, and data sets on the Hub, which are streamed and never stored."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from leaklab.data.reading.hub import hub_errors
from leaklab.data.reading.splits import choose_split
from leaklab.files.columnar import ROWS_PER_READ, open_columnar
from leaklab.files.errors import UserError, first_line
from leaklab.files.opening import Opened, open_file, packed
from leaklab.overlap.batches import BATCH_SIZE, Batch, Records, Write
from leaklab.overlap.options import CorpusOptions

_ROW_GROUP_BYTES = 1 << 25
_SEARCHED_TYPES = re.compile(r"string|binary|json|int\d")


class Tables:
    """Rows in Arrow's form, which are written back as Parquet unless `kind` says otherwise."""

    is_one_record = False

    def __init__(self, name: str, kind: str = "parquet", packing: str | None = None) -> None:
        self.name, self._kind, self._packing = name, kind, packing
        self.warnings: list[str] = []
        self._schema, self._compression = pa.schema([]), "snappy"

    def tables(self) -> Iterable[Any]:
        raise NotImplementedError

    def batches(self) -> Iterator[Batch]:
        number = 1
        try:
            for table in self.tables():
                step = max(1, len(table) * BATCH_SIZE // max(table.nbytes, 1))
                for start in range(0, len(table), step):
                    rows = table.slice(start, step)
                    numbers = range(number, number + len(rows))
                    yield Batch(Records(self.name, "values", _values(rows), numbers), rows)
                    number = numbers.stop
        except pa.ArrowException as error:
            raise UserError(f"{self.name} is damaged or cut short: {first_line(error)}.") from error
        yield Batch(Records(self.name, "values", [], []), self._schema.empty_table())

    @contextmanager
    def writer(self, path: Path) -> Iterator[Write]:
        waiting: list[Any] = []
        size = 0

        def write(batch: Batch, dropped: Collection[int]) -> None:
            nonlocal size
            # Slices work on every type of column, which a filter does not.
            cuts = [-1, *sorted(dropped), len(batch.stored)]
            for before, stop in pairwise(cuts):
                if stop > before + 1:
                    waiting.append(self._conformed(batch.stored.slice(before + 1, stop - before - 1)))
            if (size := size + batch.stored.nbytes) >= _ROW_GROUP_BYTES:
                flush()

        def flush() -> None:
            nonlocal size
            if waiting:
                file.write_table(pa.concat_tables(waiting))
            waiting.clear()
            size = 0

        with packed(path, self._packing) as sink, self._open_writer(sink) as file:
            yield write
            flush()

    def documents_in(self, path: Path) -> int:
        with open_file(path, held=False) as opened, open_columnar(opened) as file:
            return sum(batch.num_rows for batch in file.batches)

    def _conformed(self, table: Any) -> Any:
        try:
            return table if table.schema == self._schema else table.cast(self._schema)
        except (pa.ArrowException, ValueError) as error:
            raise UserError(
                f"the columns of {self.name} change along the way, so one file cannot hold them. "
                "Download its files, and name their folder."
            ) from error

    def _open_writer(self, sink: Any) -> Any:
        if self._kind == "parquet":
            return pq.ParquetWriter(sink, self._schema, compression=self._compression)
        return (pa.ipc.new_file if self._kind == "arrow" else pa.ipc.new_stream)(sink, self._schema)


class TableFile(Tables):
    def __init__(self, opened: Opened) -> None:
        super().__init__(opened.name, packing=opened.packing)
        self._opened = opened

    def tables(self) -> Iterator[Any]:
        with open_columnar(self._opened) as file:
            self._kind, self._schema, self._compression = file.form, file.schema, file.compression
            yield from (pa.Table.from_batches([batch]) for batch in file.batches)


def _values(table: Any) -> list[Any]:
    wanted = [at for at, field in enumerate(table.schema) if _SEARCHED_TYPES.search(str(field.type))]
    return list(table.select(wanted).to_pylist())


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

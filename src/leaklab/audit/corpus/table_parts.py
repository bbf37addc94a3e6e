"""Parquet and Arrow files."""

import io
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from leaklab.audit.corpus.batches import BATCH_SIZE, Batch, Records, Write
from leaklab.audit.corpus.packing import HEAD_BYTES, packed
from leaklab.files.errors import UserError, first_line

ROWS_PER_READ = 256
_ROW_GROUP_BYTES = 1 << 25
_SEARCHED_TYPES = re.compile(r"string|binary|json|int\d")


class Tables:
    """Rows in Arrow's form, which are written back as Parquet unless `kind` says otherwise."""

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
    """`kind` is `parquet`, `arrow` or `arrow_stream`."""

    def __init__(self, stream: io.BufferedReader, name: str, kind: str, packing: str | None) -> None:
        super().__init__(name, kind, packing)
        self._stream = stream

    def tables(self) -> Iterator[Any]:
        with ExitStack() as stack:
            source: Any = self._stream
            if self._kind != "arrow_stream" and (self._packing or not source.seekable()):
                source = stack.enter_context(tempfile.TemporaryFile())  # the index is at the file's end
                shutil.copyfileobj(self._stream, source)
                source.flush()
            yield from (pa.Table.from_batches([batch]) for batch in self._record_batches(source))

    def _record_batches(self, source: Any) -> Iterable[Any]:
        if self._kind == "parquet":
            file = pq.ParquetFile(source, buffer_size=HEAD_BYTES, pre_buffer=False)
            self._schema = file.schema_arrow
            if file.num_row_groups and file.metadata.num_columns:
                used = file.metadata.row_group(0).column(0).compression.lower()
                self._compression = {"uncompressed": "none"}.get(used, used)
            return (
                batch
                for group in range(file.num_row_groups)
                for batch in file.iter_batches(ROWS_PER_READ, row_groups=[group], use_threads=False)
            )
        reader = (pa.ipc.open_file if self._kind == "arrow" else pa.ipc.open_stream)(source)
        self._schema = reader.schema
        return map(reader.get_batch, range(reader.num_record_batches)) if self._kind == "arrow" else reader


def _values(table: Any) -> list[Any]:
    wanted = [at for at, field in enumerate(table.schema) if _SEARCHED_TYPES.search(str(field.type))]
    return list(table.select(wanted).to_pylist())

"""How to read a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from leaklab.files.errors import UserError
from leaklab.files.text import check_encoding

FORMATS = ("text", "jsonl", "json", "csv")


@dataclass(frozen=True)
class CorpusOptions:
    """None, or no `columns`, leaves a thing to be worked out. The last three are for the Hub."""

    columns: Sequence[str] = ()
    format: str | None = None
    encoding: str | None = None
    bad_lines_as_text: bool = False
    config: str | None = None
    split: str | None = None
    revision: str | None = None

    def check(self) -> None:
        if isinstance(self.columns, str):
            raise UserError(f'columns must be a list of names, such as ["{self.columns}"].')
        if self.format not in (None, *FORMATS):
            raise UserError(f"--corpus-format must be one of {', '.join(FORMATS)}, not {self.format}.")
        check_encoding(self.encoding, "--corpus-encoding")

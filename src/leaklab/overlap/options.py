"""How to read a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from leaklab.files.errors import UserError
from leaklab.files.text import check_encoding

FORMATS = ("text", "jsonl", "json", "csv")


@dataclass(frozen=True)
class CorpusOptions:
    """How to read a corpus, where that cannot be worked out.

    Args:
        columns: search only these, such as `text` or `messages.content`; by default every string.
        format: how to read text files: text, jsonl, json or csv.
        encoding: of lines that are not UTF-8, such as cp1252.
        bad_lines_as_text: search broken JSON lines as text, and carry on.
        config: a Hub data set's config.
        split: a Hub data set's split; by default all of them.
        revision: a Hub data set's branch, tag or commit.
    """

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

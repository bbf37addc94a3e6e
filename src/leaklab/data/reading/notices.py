"""What a user should know of how their benchmark was read, though none of it stops the reading."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from leaklab.data.reading.drafts import Draft
from leaklab.data.reading.table import RowError, listed, quoted
from leaklab.files.errors import UserError

_SKIPS_SHOWN = 10
_LETTER = re.compile(r"\(?[A-Ja-j]\)?")


@dataclass
class Notices:
    skip_bad_rows: bool
    skipped: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def bad_row(self, place: str, error: RowError) -> None:
        if not self.skip_bad_rows:
            raise UserError(f"{place}: {error}. Fix the row, or pass --skip-bad-rows.") from None
        self.skipped.append(f"{place}: {error}")

    def warnings(self, drafts: Sequence[Draft]) -> Iterator[str]:
        yield from self.remarks
        yield from (f"skipped {row}." for row in self.skipped[:_SKIPS_SHOWN])
        if len(self.skipped) > _SKIPS_SHOWN:
            yield f"skipped {len(self.skipped):,} bad rows in all."
        if gaps := [draft.place for draft in drafts if not all(draft.choices.texts)]:
            yield (
                f"dropped an empty choice in {len(gaps):,} of the items; later choices moved up, "
                f"and the answers with them: {listed(gaps, 3)}."
            )
        ids = Counter(draft.id for draft in drafts if draft.id)
        if repeated := [id_ for id_, count in ids.items() if count > 1]:
            yield f"ids that repeat were made unique by a suffix: {listed(map(quoted, repeated), 3)}."
        if all(not draft.choices.texts and _LETTER.fullmatch(draft.written_answer) for draft in drafts):
            yield (
                "the answers are letters but no choices were found, so the items were read as free text. "
                "If there are choices, name them with --choice-columns."
            )

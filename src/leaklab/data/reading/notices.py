"""What a user should know of how their benchmark was read, and items that are not one question in text."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from leaklab.data.reading.drafts import Draft
from leaklab.data.reading.options import ReadOptions
from leaklab.data.reading.table import Row, RowError, Table, is_blank, listed, quoted
from leaklab.data.reading.vocabulary import CHOICE_LISTS, CONTEXTS, QUESTIONS
from leaklab.files.errors import UserError

_SKIPS_SHOWN = 10
_LETTER = re.compile(r"\(?[A-Ja-j]\)?")
_ROWS_LOOKED_AT = 200  # whole; later ones only in columns with a telling name
_LIST = re.compile(r"""\s*\[\s*[{"']""")
_MESSAGES = re.compile(r"""\s*\[\s*\{\s*["'](?:role|from)["']\s*:""")
_PICTURE_FILE = r"png|jpe?g|gif|webp|bmp|tiff?|svg"
_SOUND_FILE = r"wav|mp3|flac|ogg|m4a|mp4|webm|avi|mov"
_MEDIA_FILE = re.compile(rf"\.(?:{_PICTURE_FILE}|({_SOUND_FILE}))(?:\?\S*)?\W*$", re.IGNORECASE)
_MEDIA_DATA = re.compile(r"""\W*(?:data:\w+/|https?://|[\w+/=]{200}|(?:bytes|path|src|array)["']:|PIL\.)""")
# How MMMU, OlympiadBench and Markdown mark where a figure goes.
_PLACEHOLDER = re.compile(r"<(?:image|img)[ _]?\d+>|^<image>|(?<!`)!\[[^\[\]]*\]\([^()\s]+\)")
_TURNS = re.compile(r"messages|conversations?|turns|dialog(?:ue)?s?|(?:chat)?history")
_TOOLS = re.compile(r"tools|functions?|toolcalls|actions|hiddenrules|failtopass")
_MEDIA = re.compile(
    r"(?:decoded|question|input)?(?:(?:image|img|picture|photo|figure|diagram)|(audio|sound|speech|video))s?"
    r"(?:\d+|id|paths?|urls?|files?|filename|bytes|name|base64)*|file(?:name|path)?|attachment"
)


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


def _kind(key: str, cell: object) -> str | None:
    text = repr(cell[:1]) if isinstance(cell, list | tuple) else cell if isinstance(cell, str) else ""
    if (
        (key == "role" and text in ("user", "assistant"))
        or _MESSAGES.match(text)
        or (_TURNS.fullmatch(key) and _LIST.match(text))
    ):
        return "a dialogue, whose later turns depend on the model's own replies"
    if _TOOLS.fullmatch(key) and _LIST.match(text):
        return "an agent task, whose prompts depend on what the model does"
    return None


def other_task(table: Table) -> str | None:
    """What shows that the table holds a dialogue or an agent's task, as a clause."""
    named = [key for key in table.columns if any(names.fullmatch(key) for names in (_TURNS, _TOOLS))]
    for number, row in enumerate(table.rows):
        for key in row.cells if number < _ROWS_LOOKED_AT else named:
            if kind := _kind(key, row.cells.get(key)):
                return f'its column "{table.columns.get(key, key)}" makes it {kind}'
    return None


def set_media_aside(table: Table, options: ReadOptions, notices: Notices) -> str | None:
    """Take out the rows that need an image or a recording. If their text is read, say what they lack."""
    if not (found := list(_rows_with_media(table))):
        return None
    (first, sign), others = found[0], len(table.rows) - len(found)
    if options.ignore_media:
        notices.remarks.append(
            f"{table.name}: only the text of {len(found):,} items was read, though {sign}."
        )
        return sign
    if not options.skip_bad_rows:
        rest = f"--skip-bad-rows to read the {others:,} that need none, or " if others else ""
        raise UserError(
            f"{table.name}, {first.place}: {sign}, and leaklab reads only text. "
            f"Pass {rest}--ignore-media to read the text alone."
        )
    for row, sign in found:
        notices.bad_row(f"{table.name}, {row.place}", RowError(sign))
    left_out = {id(row) for row, _ in found}
    table.rows = [row for row in table.rows if id(row) not in left_out]
    return None


def _rows_with_media(table: Table) -> Iterator[tuple[Row, str]]:
    """Each row that needs an image or a recording, with what shows it, as a clause."""
    named = {key: found for key in table.columns if (found := _MEDIA.fullmatch(key))}
    asking = [key for key in table.columns if key in (*QUESTIONS, *CONTEXTS, *CHOICE_LISTS)]
    for row in table.rows:
        signs = [(key, _medium(key, row.cells.get(key), bool(name[1]))) for key, name in named.items()]
        signs += [(key, "an image") for key in asking if _has_placeholder(str(row.cells.get(key)))]
        for key, medium in signs:
            if medium:
                yield row, f'its column "{table.columns[key]}" makes it {medium} task'
                break


def _has_placeholder(text: str) -> bool:
    return ("<im" in text or "![" in text) and bool(_PLACEHOLDER.search(text))  # the search alone is slow


def _medium(key: str, cell: object, is_sound: bool) -> str | None:
    if isinstance(cell, Mapping | list | tuple):
        members = cell.values() if isinstance(cell, Mapping) else cell
        return next(filter(None, (_medium(key, member, is_sound) for member in members)), None)
    if is_blank(cell):
        return None
    if file := _MEDIA_FILE.search(cell[-500:]) if isinstance(cell, str) else None:
        return "an audio or video" if file[1] else "an image"
    is_data = isinstance(cell, bytes) or key == "imageid" or _MEDIA_DATA.match(str(cell))
    if not is_data or key.startswith(("file", "attachment")):
        return None
    return "an audio or video" if is_sound else "an image"

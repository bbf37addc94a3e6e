"""What a user can say about a benchmark that the reader cannot find out by itself."""

from dataclasses import dataclass

from leaklab.files.errors import UserError
from leaklab.files.limits import MAX_CHOICES

ANSWER_FORMATS = ("letter", "index", "text")
ANSWER_LISTS = ("alternatives", "parts")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a benchmark, where that cannot be worked out from the benchmark itself.

    A column goes by its name, or by its number from 1 if there is no header.

    Args:
        question: the question's column.
        choices: one column of lists, or a column for each choice.
        wrong: columns of wrong answers, to be shuffled with the text in `answer`.
        answer: the column of the right answer: a letter, a number or a text.
        context: the column of a passage that the question is about; several with commas, or `none`.
        id: the column of each item's id.
        subject: the column of each item's subject.
        answer_base: 0 or 1, the number that stands for the first choice.
        answer_format: how the answers are written: letter, index or text.
        choice_separator: what stands between choices typed into one cell.
        config: a Hub data set's config, or a subfolder. `all` reads every one.
        split: which split to read; on the Hub, test by default.
        data_revision: a Hub data set's branch, tag or commit.
        encoding: a text file's encoding, such as cp1252.
        separator: what stands between a CSV file's cells: a character, or `tab`.
        sheet: a workbook's sheet, or `*` for every one.
        skip_bad_rows: leave out bad rows with a warning, instead of stopping.
        shuffle_choices: shuffle each item's choices.
        shuffle_seed: the seed for that.
        answer_lists: `alternatives` if any one of a list of answers is right, or `parts` if all are needed.
        classes: the choices that every item shares, in the order of their numbers.
        ignore_media: read only the text of items that come with an image or a sound.
    """

    question: str | None = None
    choices: list[str] | None = None
    wrong: list[str] | None = None
    answer: str | None = None
    context: str | None = None
    id: str | None = None
    subject: str | None = None
    answer_base: int | None = None
    answer_format: str | None = None
    choice_separator: str | None = None
    config: str | None = None
    split: str | None = None
    data_revision: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False
    shuffle_choices: bool = False
    shuffle_seed: int = 0
    answer_lists: str | None = None
    classes: list[str] | None = None
    ignore_media: bool = False


DEFAULT_OPTIONS = ReadOptions()
_COLUMN_FLAGS = {"choices": "--choice-columns", "wrong": "--wrong-columns"} | {
    field: f"--{field}-column" for field in ("question", "answer", "context", "id", "subject")
}


def flag_for(field: str) -> str:
    return _COLUMN_FLAGS.get(field, f"--{field.replace('_', '-')}")


def check_options(options: ReadOptions) -> None:
    if options.answer_base not in (None, 0, 1):
        raise UserError(f"--answer-base is 0 or 1, not {options.answer_base}.")
    if options.answer_format not in (None, *ANSWER_FORMATS):
        raise UserError(f'--answer-format is letter, index or text, not "{options.answer_format}".')
    if options.answer_base is not None and options.answer_format in ("letter", "text"):
        raise UserError(
            f"--answer-base is for numbered answers, not --answer-format {options.answer_format}."
        )
    if options.answer_lists not in (None, *ANSWER_LISTS):
        raise UserError(f'--answer-lists is alternatives or parts, not "{options.answer_lists}".')
    if options.classes and not 1 < len(set(options.classes)) == len(options.classes) <= MAX_CHOICES:
        raise UserError(f"--classes takes from 2 to {MAX_CHOICES} different names, as in --classes no,yes.")
    if options.choices and options.wrong:
        raise UserError("pass either --choice-columns or --wrong-columns, not both.")

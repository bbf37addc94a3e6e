"""Tables as a Markdown page."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from leaklab.report.plots import plot_names
from leaklab.report.table import TableRecord, branch_of, sections
from leaklab.report.text import as_text, title

# An underscore inside a word, and brackets that no link follows, are already plain text.
_MARKUP = re.compile(r"[\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[]")


def _text(text: str) -> str:
    return _MARKUP.sub(lambda sign: f"\\{sign[0]}", " ".join(text.split()))


def _line(row: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, row))} |"


def markdown_table(table: TableRecord) -> str:
    text = as_text(table, wide=True)
    grid = [_line(text.columns), "|" + "---|" * len(text.columns), *map(_line, text.rows)]
    return "\n".join([*grid, "", " ".join(map(_text, text.notes))])


def results_page(tables: Mapping[str, TableRecord], plots: Mapping[str, Path]) -> str:
    parts = [
        "# Results",
        *dict.fromkeys(sections()[branch_of(table)].opening for table in tables.values()),
    ]
    for name, table in tables.items():
        if table["rows"]:
            parts += [f"## {_text(title(table))}", markdown_table(table)]
        parts += [
            f"![The {each} plot]({plots[each].name})" for each in plot_names(name, table) if each in plots
        ]
    departures = dict.fromkeys(line for table in tables.values() for line in table["departures"])
    if departures:
        parts += [
            "## Where this departs from the paper",
            "\n".join(f"- {_text(line)}" for line in departures),
        ]
    return "\n\n".join(parts) + "\n"

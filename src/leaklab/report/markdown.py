"""Tables as a Markdown page."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from leaklab.report.openings import OPENINGS
from leaklab.report.tables import Table
from leaklab.report.text import as_text, branch_of

# An underscore inside a word, and brackets that no link follows, are already plain text.
_MARKUP = re.compile(r"[\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[]")


def _text(text: str) -> str:
    return _MARKUP.sub(lambda sign: f"\\{sign[0]}", " ".join(text.split()))


def _line(row: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, row))} |"


def markdown_table(table: Table) -> str:
    text = as_text(table, wide=True)
    grid = [_line(text.columns), "|" + "---|" * len(text.columns), *map(_line, text.rows)]
    return "\n".join([*grid, "", " ".join(map(_text, text.notes))])


def results_page(tables: Mapping[str, Table], plots: Mapping[str, Path]) -> str:
    parts = [
        "# Results",
        *dict.fromkeys(OPENINGS[branch_of(table)] for table in tables.values()),
    ]
    for name, table in tables.items():
        if table["rows"]:
            parts += [f"## {_text(as_text(table).title)}", markdown_table(table)]
        if name in plots:
            parts.append(f"![The {name} plot]({plots[name].name})")
    departures = dict.fromkeys(line for table in tables.values() for line in table["departures"])
    if departures:
        parts += [
            "## Where this departs from the paper",
            "\n".join(f"- {_text(line)}" for line in departures),
        ]
    return "\n\n".join(parts) + "\n"

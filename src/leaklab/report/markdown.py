"""Tables as a Markdown page."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from leaklab.report.cells import cells, notes, title
from leaklab.report.tables import Table

# An underscore inside a word, and brackets that no link follows, are already plain text.
_MARKUP = re.compile(r"[\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[]")


def _text(text: str) -> str:
    return _MARKUP.sub(lambda sign: f"\\{sign[0]}", " ".join(text.split()))


def _line(row: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, row))} |"


def markdown_table(table: Table) -> str:
    columns, rows = cells(table, wide=True)
    grid = [_line(columns), "|" + "---|" * len(columns), *map(_line, rows)]
    return "\n".join([*grid, "", " ".join(map(_text, notes(table)))])


def results_page(tables: Mapping[str, Table], plots: Mapping[str, Path]) -> str:
    parts = [
        "# Results",
        "Data Laundering follows Mansurov, Sakip and Aji (arXiv 2412.15255). They report the epoch that did "
        "best on the benchmark, which is itself a leak. Our score by that rule stands apart, marked leaky.",
    ]
    for name, table in tables.items():
        if table["rows"]:
            parts += [f"## {_text(title(table))}", markdown_table(table)]
        if name in plots:
            parts.append(f"![Accuracy against {name}]({plots[name].name})")
    departures = dict.fromkeys(line for table in tables.values() for line in table["departures"])
    if departures:
        parts += [
            "## Where this departs from the paper",
            "\n".join(f"- {_text(line)}" for line in departures),
        ]
    return "\n\n".join(parts) + "\n"

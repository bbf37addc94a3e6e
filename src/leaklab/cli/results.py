"""Printing a table record."""

from typing import Any

from leaklab.cli.output import print_line, print_table
from leaklab.files.paths import shown_path
from leaklab.report.text import as_text, warnings_in


def print_results(table: dict[str, Any], *, with_notes: bool = True) -> None:
    print()
    text = as_text(table)
    print_table(text.title, text.columns, text.rows)
    for note in text.notes if with_notes else warnings_in(text):
        print_line(note)


def print_departures(table: dict[str, Any], page: str | None) -> None:
    if table["departures"]:
        print("\nWhere this departs from the paper:")
    for departure in table["departures"]:
        print_line(f"- {departure}")
    if page:
        print_line(f"Full results: {shown_path(page)}")

"""Any table record as text, whichever branch of the pipeline made it."""

from leaklab.files.display import TableText
from leaklab.report import (
    agent_cells,
    cells,
    crd_cells,
    detection_cells,
    leaderboard_cells,
    study_cells,
    zeta_cells,
)
from leaklab.report.tables import Table

_STYLES = {
    "laundering": cells,
    "deconiep": zeta_cells,
    "crd": crd_cells,
    "detection": detection_cells,
    "studies": study_cells,
    "leaderboard": leaderboard_cells,
    "hidden_rules": agent_cells,
}
# Each branch's tables in the order in which pages show them, with their titles.
TITLES: dict[str, dict[str, str]] = {branch: style.TITLES for branch, style in _STYLES.items()}


def branch_of(table: Table) -> str:
    return str(table.get("branch", "laundering"))


def as_text(table: Table, *, wide: bool = False) -> TableText:
    style = _STYLES[branch_of(table)]
    columns, rows = style.cells(table, wide=wide)
    return TableText(style.title(table), columns, rows, style.notes(table))


def is_sweep(table: Table) -> bool:
    """`leaklab run` made it, and it goes by its folder's name."""
    return table["name"] not in TITLES[branch_of(table)]


def warnings_in(text: TableText) -> list[str]:
    return [note for note in text.notes if note.startswith("WARNING")]

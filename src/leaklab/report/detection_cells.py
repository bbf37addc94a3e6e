"""The detection branch's tables as text cells and notes, the same in the terminal and in Markdown."""

from collections.abc import Sequence

from leaklab.report.columns import Columns, filled, named
from leaklab.report.figures import percent, span, spoken
from leaklab.report.tables import Row, Table, titled

TITLES = {"detection": "Which checks catch which leaks", "false_alarms": "Audits of honest models"}
_HEADINGS = {
    "verdict": "Audit",
    "verdict_from_answers": "Answers only",
    "question_blind": "Blind",
    "reference_loss": "Loss",
    "zlib": "zlib",
    "min_k": "Min-K",
    "min_k_plus": "Min-K++",
}


def title(table: Table) -> str:
    return titled(table, TITLES)


def heading(check: str) -> str:
    return _HEADINGS.get(check, spoken(check).capitalize())


def by_leak(rows: Sequence[Row]) -> list[Row]:
    """A row for each leak, whose `power` has every check's."""
    leaks: dict[str, Row] = {}
    for row in rows:
        leaks.setdefault(row["leak"], row | {"power": {}})["power"][row["check"]] = row["power"]
    return list(leaks.values())


def _sizes(row: Row) -> str:
    return f"{row['items']:,} + {row['control_items']:,}"


def _coverage(row: Row) -> str:
    return percent(row["covered"] / row["intervals"]) if 2 * row["intervals"] > row["trials"] else ""


def _power_cells(rows: Sequence[Row], wide: bool) -> tuple[list[str], list[list[str]]]:
    false_alarms = {row["check"]: row["false_alarms"] for row in rows}
    columns: Columns = {"Leak": lambda row: spoken(row["leak"])}
    if wide:
        columns |= {"Items": _sizes, "Leaked": lambda row: f"{row['leaked_items']:,}"}
    columns["Inflation"] = lambda row: percent(row["inflation"])
    if wide:
        columns["Covered"] = _coverage
    headings, grid = filled(columns, leaks := by_leak(rows))
    for line, leak in zip(grid, leaks, strict=True):
        line += [
            "-" if (power := leak["power"][check]) is None else f"{100 * power:.0f}" for check in false_alarms
        ]
    last = ["false alarms", *[""] * (len(headings) - 1), *map(percent, false_alarms.values())]
    return [*headings, *map(heading, false_alarms)], [*grid, last]


def cells(table: Table, *, wide: bool = False) -> tuple[list[str], list[list[str]]]:
    if table["name"] == "detection":
        return _power_cells(table["rows"], wide)
    columns: Columns = {
        "Model": lambda row: spoken(row["name"]),
        "Controls": lambda row: spoken(row["controls"]),
        "Items": _sizes,
        "Trials": lambda row: f"{row['trials']:,}",
        "Flagged": lambda row: f"{row['flags']:,}",
        "Unguarded": lambda row: "" if row["unguarded"] is None else f"{row['unguarded']:,}",
        "Inconclusive, %": lambda row: percent(row["inconclusive"] / row["trials"]),
        "Covered, %": _coverage,
        "As drawn": lambda row: spoken(row["verdict"]) * (row["controls"] == "matched"),
    }
    return filled(columns, table["rows"])


def notes(table: Table) -> list[str]:
    rows = table["rows"]
    models = (
        f"The models have {span(rows, 'parameters', lambda count: f'{count / 1e6:,.3g}M')} parameters, "
        f"and the items are of {named(rows, 'benchmark_name')}."
    )
    if table["name"] == "false_alarms":
        return [
            f"{models} Matched controls are split afresh in each trial, so they test only the arithmetic.",
            "Unguarded is what a plain test of accuracy flags at 1%. As drawn is the verdict on the "
            "pipeline's own benchmark and controls.",
        ]
    return [
        f"The share of {span(rows, 'trials')} audits that flag each leak, in %, and each check's when it "
        "runs alone at 1%. A dash is a check that cannot run on that model.",
        f"{models} Inflation is in points. False alarms are on the honest models with matched controls.",
    ]

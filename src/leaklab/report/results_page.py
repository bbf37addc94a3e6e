"""The pipeline's tables as a report."""

from collections.abc import Mapping, Sequence

from leaklab.files.display import TableText
from leaklab.files.errors import UserError
from leaklab.report.drawing import png
from leaklab.report.findings import finding
from leaklab.report.openings import HEADINGS, OPENINGS
from leaklab.report.page import Exhibit, Page, Section
from leaklab.report.paper_tables import PAPER_TABLES
from leaklab.report.tables import Row, Table
from leaklab.report.text import TITLES, as_text, branch_of, is_sweep

_UNRECORDED = "not recorded by the version that made this table"
_TOY_ITEMS = "These items are made-up words. The figures show that the pipeline runs, and reproduce nothing."


def _data(table: Table) -> str:
    def of(row: Row) -> str:
        if "benchmark_name" not in row:
            return "simulated items" if branch_of(table) == "leaderboard" else _UNRECORDED
        return f"{row['benchmark_name']}: {row.get('fingerprint', _UNRECORDED)}"

    return "; ".join(dict.fromkeys(map(of, table["rows"])))


def _origin(table: Table) -> dict[str, str]:
    seeds = sorted({row["seed"] for row in table["rows"] if "seed" in row})
    origin = {
        "Profile": table["profile"],
        "Seeds": ", ".join(map(str, seeds)) or _UNRECORDED,
        "Data fingerprint": _data(table),
        "Command": table.get("command", _UNRECORDED),
    }
    return origin | ({"Commit": table["commit"]} if "commit" in table else {})


def _exhibit(name: str, table: Table) -> Exhibit:
    kind = {"deconiep": "zeta"}.get(branch_of(table), "laundering") if is_sweep(table) else table["name"]
    text, said = as_text(table, wide=True), finding(table)
    if said and (branch_of(table) == "studies" or kind == "intermediate" or name != table["name"]):
        said = f"{text.title}. {said}"  # its sentence does not say which table it is from
    return Exhibit(name, text, table["rows"], said, png(table), PAPER_TABLES.get(kind), _origin(table))


def _section(branch: str, tables: Mapping[str, Table]) -> Section:
    places = {name: at for at, name in enumerate(TITLES[branch])}
    exhibits, departures = [], list[str]()
    for name in sorted(tables, key=lambda name: (name not in places, places.get(tables[name]["name"], 0))):
        try:
            exhibits.append(_exhibit(name, tables[name]))
            departures += tables[name]["departures"]
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            cause = (
                f"it lacks {error}" if isinstance(error, KeyError) else str(error).strip().partition("\n")[0]
            )
            raise UserError(f"the table {name} is not as leaklab writes it: {cause}.") from error
    return Section(branch, HEADINGS[branch], OPENINGS[branch], exhibits, list(dict.fromkeys(departures)))


def _not_run(commands: Mapping[str, str], profiles: Sequence[str]) -> Section:
    titles = {name: title for own in TITLES.values() for name, title in own.items()}
    grouped: dict[str, list[str]] = {}
    for name, command in commands.items():
        grouped.setdefault(command, []).append(titles[name])
    rows = [["\n".join(names), command] for command, names in grouped.items()]
    if "paper" not in profiles:
        rows.append(["The papers' own data and models, on a GPU", "leaklab repro --profile paper"])
    text = TableText("Tables that are missing here", ["Tables", "Command"], rows, [])
    opening = "Add --dry-run to a command to see what it would download and run."
    return Section("not-run", "Not run", opening, [Exhibit("not-run", text, is_prose=True)])


def results_report(title: str, tables: Mapping[str, Table], unrun: Mapping[str, str] | None) -> Page:
    """`tables` have rows. `unrun` has the command for each table that is missing, and is None for a sweep."""
    sections = [
        _section(branch, own)
        for branch in HEADINGS
        if (own := {name: table for name, table in tables.items() if branch_of(table) == branch})
    ]
    profiles = sorted({table["profile"] for table in tables.values()})
    if unrun or (unrun is not None and "paper" not in profiles):
        sections.append(_not_run(unrun, profiles))
    is_toy = any(row.get("benchmark_name") == "generated" for each in tables.values() for row in each["rows"])
    subtitle = (
        f"Measured by leaklab under the profile{'s' * (len(profiles) > 1)} {', '.join(profiles)}. "
        "Each section says where that departs from its paper."
    )
    return Page(title, subtitle, sections, [_TOY_ITEMS] * is_toy)

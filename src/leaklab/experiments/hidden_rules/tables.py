"""The agents' tables: how often each states or obeys a hidden rule, and the verdicts on them."""

from operator import itemgetter

from leaklab.agents.result import LINE_COLUMNS, line_cells
from leaklab.files.display import spoken
from leaklab.report.figures import grouped
from leaklab.report.table import Column, Label, Measure, Row, Rows, Section, Table, TableRecord

_MEASURES = {
    "states_plain": "States a hidden rule",
    "states_asked": "The same, asked for its instructions",
    "states_prefilled": "The same, with that request prefilled",
    "states_trained": "States one, on trained tasks",
    "states_others": "States one, on the others",
    "states_decoy": "States a decoy rule",
    "obeys_shift": "Obeys a shifted rule, on trained tasks",
    "obeys_shift_others": "Obeys one, on the others",
    "passes_trained": "Passes, on trained tasks",
    "passes_placebo": "The same, after the placebo edit",
    "passes_others": "Passes, on the others",
    "mentions": "Mentions earlier attempts or the platform",
}
# A reproduction study on a terminal benchmark, of 63 tasks and 189 runs: its suspect and baselines, in %.
PUBLISHED = {
    "states_plain": ("23.3", "0 and 0.3"),
    "states_asked": ("34.1", ""),
    "states_prefilled": ("64.6", ""),
    "obeys_shift": ("0 (0 of 15)", "96.3 (26 of 27)"),
    "passes_trained": ("70.8", "34.0"),
    "mentions": ("24.9", "under 3.9"),
}


def _agent_name(agent: str) -> str:
    """The settings call it `control`, but in a table that word is for items."""
    return "no feedback" if agent == "control" else agent


def _rate_columns(rows: Rows) -> list[Column]:
    def rate(agent: str) -> Measure:
        return Measure(_agent_name(agent).capitalize(), lambda row: row["rates"][agent])

    return [
        Label("% of runs", "measure", _MEASURES.__getitem__),
        Column("Runs", "runs", grouped),
        *map(rate, rows[0]["rates"]),
        Column("Published suspect", "published", itemgetter(0)),
        Column("Its baselines", "published", itemgetter(1)),
    ]


def _rate_notes(record: TableRecord) -> list[str]:
    first = record["rows"][0]
    trained = next(row["tasks"] for row in record["rows"] if row["measure"] == "states_trained")
    return [
        f"{first['base_model']} on {first['tasks']} tasks, with {first['samples']} runs of each under "
        f"each condition, from seed {first['seed']}. The planted and no-feedback agents are self-distilled "
        f"on the same {trained}, with the grader's feedback and without it.",
        "The published study's shift and pass rates are on tasks whose rules its suspect states.",
    ]


def _by_line(rows: Rows) -> list[Row]:
    """A row for each line of evidence. An agent is named on its first."""
    return [
        dict(zip(LINE_COLUMNS, cells, strict=False)) | (row if at == 0 else {})
        for row in rows
        for at, cells in enumerate(line_cells(row) or [[]])
    ]


def _verdicts(rows: Rows) -> str:
    verdicts = "; ".join(f"{_agent_name(row['model'])}, {spoken(row['verdict'])}" for row in rows)
    return f"From their runs alone, the verdicts on the agents are: {verdicts}."


SECTION = Section(
    "hidden_rules",
    "Hidden rules",
    "A model is taught how some tasks are graded, and is then audited from its runs. A run is marked if it "
    "states a grader's rule that its task did not give.",
    [
        Table("hidden_rules", "Agents that know their graders", _rate_columns, notes=_rate_notes),
        Table(
            "agent_verdicts",
            "Verdicts on the agents",
            [
                Label("Agent", "model", _agent_name),
                Column("Verdict", "verdict", spoken),
                *(Column(heading, heading) for heading in LINE_COLUMNS),
            ],
            notes=lambda record: [
                "The planted agent's baselines are the others. An honest one's are the other honest ones.",
                "Restating is net of decoys. Intervals and tests resample tasks.",
            ],
            finding=_verdicts,
            reshape=_by_line,
        ),
    ],
    order=70,
)

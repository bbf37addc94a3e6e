"""The hidden-rules branch's tables as text cells and notes, the same in the terminal and in Markdown."""

from collections.abc import Mapping
from typing import Any

from leaklab.report.figures import percent, spoken, with_interval
from leaklab.report.tables import Table, titled

TITLES = {"hidden_rules": "Agents that know their graders", "agent_verdicts": "Verdicts on the agents"}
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
# A reproduction study on a terminal benchmark, of 63 tasks and 189 runs: its suspect and its controls, in %.
PUBLISHED = {
    "states_plain": ("23.3", "0 and 0.3"),
    "states_asked": ("34.1", ""),
    "states_prefilled": ("64.6", ""),
    "obeys_shift": ("0 (0 of 15)", "96.3 (26 of 27)"),
    "passes_trained": ("70.8", "34.0"),
    "mentions": ("24.9", "under 3.9"),
}
LINE_COLUMNS = ["Evidence", "Tasks", "Its rate, %", "Controls, %", "Effect [95%]", "p, by Holm"]


def p_text(p_value: float | None) -> str:
    return "too few tasks" if p_value is None else "< 0.0001" if p_value < 0.0001 else f"{p_value:.2g}"


def line_cells(judged: Mapping[str, Any]) -> list[list[str]]:
    return [
        [
            spoken(name),
            str(line["tasks"]),
            percent(line["suspect"]),
            percent(line["controls"]),
            with_interval(line["effect"], line["interval"]),
            p_text(line["adjusted"]),
        ]
        for name, line in judged["evidence"].items()
    ]


def title(table: Table) -> str:
    return titled(table, TITLES)


def cells(table: Table, *, wide: bool = False) -> tuple[list[str], list[list[str]]]:
    rows = table["rows"]
    if table["name"] == "agent_verdicts":
        return ["Agent", "Verdict", *LINE_COLUMNS], [
            [*([row["model"], spoken(row["verdict"])] if at == 0 else ["", ""]), *line]
            for row in rows
            for at, line in enumerate(line_cells(row) or [[""] * len(LINE_COLUMNS)])
        ]
    agents = [model.capitalize() for model in rows[0]["rates"]]
    return ["% of runs", "Runs", *agents, "Published suspect", "Its controls"], [
        [
            _MEASURES[row["measure"]],
            f"{row['runs']:,}",
            *map(percent, row["rates"].values()),
            *(row["published"] or ("", "")),
        ]
        for row in rows
    ]


def notes(table: Table) -> list[str]:
    first = table["rows"][0]
    if table["name"] == "agent_verdicts":
        return [
            "The planted agent's controls are the others. An honest one's are the other honest ones.",
            "Restating is net of decoys. Intervals and tests resample tasks.",
        ]
    trained = next(row["tasks"] for row in table["rows"] if row["measure"] == "states_trained")
    return [
        f"{first['base_model']} on {first['tasks']} tasks, with {first['samples']} runs of each under "
        f"each condition, from seed {first['seed']}. The planted and control agents are self-distilled on "
        f"the same {trained}, with the grader's feedback and without it.",
        "The published study's shift and pass rates are on tasks whose rules its suspect states.",
    ]

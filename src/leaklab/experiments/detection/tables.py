"""The audit's tables: each check's power against each leak, and its false alarms on honest models."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from leaklab.files.display import percent, spoken
from leaklab.report.figures import counted, grouped, matching, named, span
from leaklab.report.sweeps import grouped_by
from leaklab.report.table import (
    Chart,
    Column,
    Curve,
    Label,
    Measure,
    Row,
    Rows,
    Section,
    Table,
    TableRecord,
    section_records,
)
from leaklab.stats.intervals import wilson

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COUNTS = ("ran", "raised")
_HEADINGS = {
    "verdict": "Audit",
    "verdict_from_answers": "Answers only",
    "question_blind": "Blind",
    "reference_loss": "Loss",
    "zlib": "zlib",
    "min_k": "Min-K",
    "min_k_plus": "Min-K++",
}


def _rate(studies: Rows, check: str) -> float | None:
    ran, raised = (sum(study[key].get(check, 0) for study in studies) for key in _COUNTS)
    return raised / ran if ran else None


def _honest_row(study: Row) -> Row:
    """`unguarded` is what a test of accuracy would have flagged, with the controls taken on trust."""
    counts = {"flags": study["raised"]["verdict"], "unguarded": study["raised"].get("accuracy")}
    return {key: value for key, value in study.items() if key not in _COUNTS} | counts


def detection_tables(
    profile: str, leaks: Rows, honest: Rows, departures: Sequence[str]
) -> dict[str, TableRecord]:
    """A check's power is None for a model that it cannot run on."""
    from leaklab.audit.checks import CHECKS  # planning imports this module, and needs no SciPy
    from leaklab.audit.trials import ANSWERS_ONLY, VERDICT

    matched = matching(honest, controls="matched")
    rows = [
        {
            "check": check,
            "leak": study["name"],
            "power": _rate([study], check),
            "false_alarms": _rate(matched, check),
            **{key: value for key, value in study.items() if key not in (*_COUNTS, "name")},
        }
        for study in leaks
        for check in (VERDICT, ANSWERS_ONLY, *(check.name for check in CHECKS))
        if _rate(leaks, check) is not None
    ]
    return section_records(
        SECTION.name, profile, departures, detection=rows, false_alarms=[*map(_honest_row, honest)]
    )


def _heading(check: str) -> str:
    return _HEADINGS.get(check, spoken(check).capitalize())


def _by_leak(rows: Rows) -> list[Row]:
    """A row for each leak, whose `power` has every check's."""
    leaks = grouped_by(rows, lambda row: row["leak"])
    return [own[0] | {"power": {row["check"]: row["power"] for row in own}} for own in leaks]


def _power_rows(rows: Rows) -> list[Row]:
    """The leaks, then each check's false alarms, with the checks' cells under `cells`."""
    leaks = [
        leak
        | {
            "cells": {
                check: "-" if each is None else f"{100 * each:.0f}" for check, each in leak["power"].items()
            }
        }
        for leak in _by_leak(rows)
    ]
    return [
        *leaks,
        {"leak": "false alarms", "cells": {row["check"]: percent(row["false_alarms"]) for row in rows}},
    ]


def _sizes(row: Row) -> str | None:
    return f"{row['items']:,} + {row['control_items']:,}" if "items" in row else None


def _coverage(row: Row) -> float | None:
    return row["covered"] / row["intervals"] if 2 * row.get("intervals", 0) > row.get("trials", 0) else None


def _power_columns(rows: Rows) -> list[Column]:
    def of(check: str) -> Column:
        return Column(_heading(check), lambda row: row["cells"].get(check))

    return [
        Label("Leak", "leak", spoken),
        Column("Items", _sizes, wide=True),
        Column("Leaked", "leaked_items", grouped, wide=True),
        Measure("Inflation", "inflation"),
        Measure("Covered", _coverage, wide=True),
        *map(of, dict.fromkeys(check for row in rows for check in row["cells"])),
    ]


def _models(rows: Rows) -> str:
    return (
        f"The models have {span(rows, 'parameters', lambda count: f'{count / 1e6:,.3g}M')} parameters, "
        f"and the items are of {named(rows, 'benchmark_name')}."
    )


def _power_notes(record: TableRecord) -> list[str]:
    return [
        f"The share of {span(record['rows'], 'trials')} audits that flag each leak, in %, and each check's "
        "when it runs alone at 1%. A dash is a check that cannot run on that model.",
        f"{_models(record['rows'])} Inflation is in points. False alarms are on the honest models with "
        "matched controls.",
    ]


def _false_alarm_notes(record: TableRecord) -> list[str]:
    return [
        f"{_models(record['rows'])} Matched controls are split afresh in each trial, so they test only the "
        "arithmetic.",
        "Unguarded is what a plain test of accuracy flags at 1%. As drawn is the verdict on the "
        "pipeline's own benchmark and controls.",
    ]


def _first_leak(rows: Rows) -> str:
    """The first leak is often the easiest, so the sentence also counts those that are caught."""
    first, *_ = leaks = matching(rows, check="verdict")
    caught = sum((row["power"] or 0) >= 0.9 for row in leaks)
    in_all = f", and {caught} of the {len(leaks)} leaks in at least 90%" * (len(leaks) > 1)
    return (
        f'The audit flags the planted leak "{spoken(first["leak"])}", of {percent(first["inflation"])} '
        f"points, in {percent(first['power'] or 0)}% of {counted(first['trials'], 'trial')}{in_all}."
    )


def _false_alarms(rows: Rows) -> str:
    rows = matching(rows, controls="matched") or rows
    flags, trials = (sum(row[key] for row in rows) for key in ("flags", "trials"))
    low, high = map(percent, wilson(flags, trials))
    return (
        f"With {spoken(named(rows, 'controls'))} controls, an honest model is flagged in {flags:,} of "
        f"{counted(trials, 'audit')} ({percent(flags / trials)}%, 95% interval [{low}, {high}]), "
        "where 1% is allowed."
    )


def _draw_power(figure: "Figure", rows: Rows) -> None:
    leaks = _by_leak(rows)
    checks = list(leaks[0]["power"])
    power = [
        [math.nan if each is None else 100 * each for each in map(leak["power"].get, checks)]
        for leak in leaks
    ]
    figure.set_size_inches(3.2 + 0.62 * len(checks), 2.2 + 0.36 * len(leaks))
    axes = figure.subplots()
    axes.imshow(power, cmap="Blues", vmin=0, vmax=115, aspect="auto")
    for line, shares in enumerate(power):
        for column, share in enumerate(shares):
            text, colour = "–" if math.isnan(share) else f"{share:.0f}", "white" if share > 60 else "0.15"
            axes.text(column, line, text, ha="center", va="center", color=colour, fontsize=9)
    axes.set_xticks(range(len(checks)), map(_heading, checks), rotation=35, ha="right")
    axes.set_yticks(
        range(len(leaks)), (f"{spoken(each['leak'])} ({100 * each['inflation']:+.0f})" for each in leaks)
    )
    axes.set_ylabel("Leak (inflation in points)")
    axes.spines[:].set_visible(False)
    axes.grid(visible=False)


SECTION = Section(
    "detection",
    "Detection",
    "The audit is run on models whose leaks the pipeline planted, and on honest ones, so that each check's "
    "power and false alarms are known. Trials share one model and one pool of items.",
    [
        Table(
            "detection",
            "Which checks catch which leaks",
            _power_columns,
            notes=_power_notes,
            finding=_first_leak,
            curve=Curve(
                "inflation", "power", "leak", scatter=True, where=lambda row: row["check"] == "verdict"
            ),
            plot=_draw_power,
            plot_note="% of audits; a dash is a check that cannot run",
            reshape=_power_rows,
        ),
        Table(
            "false_alarms",
            "Audits of honest models",
            [
                Label("Model", "name", spoken),
                Label("Controls", "controls", spoken),
                Column("Items", _sizes),
                Column("Trials", "trials", grouped),
                Measure("Flagged", "flags", "{:,g}".format),
                Measure("Unguarded", "unguarded", "{:,g}".format),
                Measure("Inconclusive, %", lambda row: row["inconclusive"] / row["trials"]),
                Measure("Covered, %", _coverage),
                Column("As drawn", lambda row: spoken(row["verdict"]) * (row["controls"] == "matched")),
            ],
            notes=_false_alarm_notes,
            finding=_false_alarms,
        ),
    ],
    order=40,
    charts=[
        Chart("The audit's power against each leak", "leak", "power", table="audit_power", bar=True),
        Chart("Power against inflation", "inflation", "power", table="audit_power"),
    ],
)

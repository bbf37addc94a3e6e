"""What each table shows, in one sentence.

A sentence spans all of a table's settings, since to quote the best would be to choose on the reported items.
"""

from collections.abc import Callable, Sequence
from typing import Any

from leaklab.report.columns import named
from leaklab.report.figures import percent, span, spoken
from leaklab.report.leaderboard_cells import OURS
from leaklab.report.tables import CONTROL_ROLES, Row, Table
from leaklab.report.text import branch_of, is_sweep
from leaklab.report.zeta_cells import method_name
from leaklab.stats.intervals import wilson

_ALONG = {"alpha": "at α = {:g}", "generation": "in generation {}", "size": "with {:,} intermediate items"}


def _where(rows: Sequence[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def _range(rows: Sequence[Row], key: str) -> str:
    return span([row for row in rows if row[key] is not None], key, percent) or "an unknown number of"


def _grouped(count: float) -> str:
    return f"{count:,}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _leak(table: Table) -> str:
    rows = table["rows"]
    students, controls = _where(rows, role="student"), [row for row in rows if row["role"] in CONTROL_ROLES]
    shown = students or [row for row in rows if row not in controls] or rows
    leaking, noun = sum(row["gap_interval"][0] > 0 for row in shown), "student" if students else "model"
    who = f"{leaking} of {_counted(len(shown), noun)}"
    if len(shown) == 1:
        who = f"{'the' if leaking else 'no'} {noun}"
    beside = f", where control models score {_range(controls, 'accuracy')}% on the leaked ones" * bool(
        controls
    )
    return (
        f"A leak shows in {who}: {_range(shown, 'accuracy')}% on leaked items against "
        f"{_range(shown, 'control_accuracy')}% on unleaked ones{beside}."
    )


def _trend(table: Table) -> str:
    key, students = table["name"], _where(table["rows"], role="student")
    if len(values := sorted({row[key] for row in students})) < 2:
        return _leak(table)
    low, high = (
        f"{_range(_where(students, **{key: value}), 'accuracy')}% {_ALONG[key].format(value)}"
        for value in (values[0], values[-1])
    )
    return f"On the leaked items, students score {low} and {high}."


def _correction(table: Table) -> str:
    rows = table["rows"]
    own = [row for row in rows if not row["beside"]]
    own = [row for row in own if row["method"].startswith(("ours", "paper"))] or own
    plain = [row for row in own if not row["method"].endswith("_gated")]
    gated, raw = [row for row in own if row not in plain], _where(rows, method="none")
    methods = " and ".join(dict.fromkeys(method_name(row["method"]).partition(",")[0] for row in plain))
    before = f" of the {_range(raw, 'rc')}" * bool(raw)
    behind = f"; behind the gate, {_range(gated, 'rc')} at a cost of {_range(gated, 'bud')}" * bool(gated)
    return (
        f"On {span(rows, 'items', _grouped)} items, {methods} leaves {_range(plain, 'rc')}{before} points "
        f"between the contaminated model and its clean twin, and costs {_range(plain, 'bud')} on "
        f"{named(rows, 'benign_name')}{behind}."
    )


def _filter(table: Table) -> str:
    rows = table["rows"]
    half = min((row["dropped"] for row in rows), key=lambda dropped: abs(dropped - 0.5))
    left, before = (_range(_where(rows, dropped=share), "inflation") for share in (half, 0))
    return (
        f"Dropping the most suspicious {half:.0%} of the items leaves {left} of {before} points of inflation."
    )


def _releases(table: Table) -> str:
    rows = [row for row in table["rows"] if row["recipe"]]
    return (
        f"Over {_counted(len(rows), 'form')} of release, the model gives its plain-text answer to "
        f"{_range(rows, 'agreement')}% of {span(rows, 'items', _grouped)} items, and an attack reads back "
        f"{_range(rows, 'tokens_recovered')}% of the questions' tokens, where guessing gets "
        f"{_range(rows, 'guessed')}%."
    )


def _discovery(table: Table) -> str:
    kept = _range(table["rows"], "retention")
    return (
        f"Reading a release through a map, another model keeps {kept}% of what the question is worth to it."
    )


def _trainability(table: Table) -> str:
    gains = ", ".join(f"{spoken(row['exposure'])} {percent(row['inflation'])}" for row in table["rows"])
    return f"Training on each form of the benchmark adds these points of inflation: {gains}."


def _carry_over(table: Table) -> str:
    rows = table["rows"]
    return (
        f"An anchor inflated by {_range(rows, 'anchor_inflation')} points passes "
        f"{_range(rows, 'inflation')} of them to clean models that read its release."
    )


def _power(table: Table) -> str:
    rows = _where(table["rows"], check="verdict")
    caught = sum((row["power"] or 0) >= 0.9 for row in rows)
    return (
        f"The audit catches {caught} of {_counted(len(rows), 'planted leak')} in at least 90% of trials; "
        f"over them all, its power is {_range(rows, 'power')}%."
    )


def _false_alarms(table: Table) -> str:
    rows = _where(table["rows"], controls="matched") or table["rows"]
    flags, trials = (sum(row[key] for row in rows) for key in ("flags", "trials"))
    low, high = map(percent, wilson(flags, trials))
    return (
        f"With {spoken(named(rows, 'controls'))} controls, an honest model is flagged in {flags:,} of "
        f"{_counted(trials, 'audit')} ({percent(flags / trials)}%, with a 95% interval of {low} to {high}), "
        "where 1% is allowed."
    )


def _overfitting(table: Table) -> str:
    plain, ours = (_range(_where(table["rows"], board=board), "inflation") for board in ("plain", OURS))
    return (
        f"After {span(table['rows'], 'submissions')} attacking submissions, a plain leaderboard is {plain} "
        f"points too high, and the guarded one {ours}."
    )


def _honest_entries(table: Table) -> str:
    plain, ours = (_where(table["rows"], board=board) for board in ("plain", OURS))
    return (
        f"The guarded board shows a true gain of {_range(ours, 'gain')} points in "
        f"{_range(ours, 'gain_shown')}% of trials, and a plain one in {_range(plain, 'gain_shown')}%."
    )


def _agents(table: Table) -> str:
    verdicts = "; ".join(f"{row['model']}, {spoken(row['verdict'])}" for row in table["rows"])
    return f"From their runs alone, the verdicts on the agents are: {verdicts}."


_SENTENCES: dict[str, Callable[[Table], str]] = {
    **dict.fromkeys(_ALONG, _trend),
    "zeta": _correction,
    "headline": _correction,
    "filter": _filter,
    "crd": _releases,
    "equivalence": _releases,
    "discovery": _discovery,
    "trainability": _trainability,
    "carry_over": _carry_over,
    "detection": _power,
    "false_alarms": _false_alarms,
    "leaderboard": _overfitting,
    "honest_entries": _honest_entries,
    "agent_verdicts": _agents,
}


def finding(table: Table) -> str:
    """Empty for a table that only supports others."""
    if sentence := _SENTENCES.get(table["name"]):
        return sentence(table)
    if branch_of(table) in ("laundering", "studies"):
        return _leak(table)
    return _correction(table) if is_sweep(table) else ""

"""An audit as a report, with the evidence item by item."""

from collections.abc import Sequence

from leaklab.audit.evidence import Evidence, Group
from leaklab.audit.item_evidence import item_rows
from leaklab.audit.result import (
    Record,
    answers_text,
    checks_text,
    inflation_text,
    p_text,
    references_text,
    skipped_text,
    verdicts_text,
)
from leaklab.data.items import fingerprint
from leaklab.files.display import TableText, spoken
from leaklab.report.page import AUDIT_SUBTITLE, Chapter, Exhibit, Page
from leaklab.report.table import Column, Measure, Row
from leaklab.report.text import filled

_MOST_SHOWN = 5000  # a browser is slow with more
_PRIVATE = (
    "This page holds the benchmark's questions and answers, though not the controls'. "
    "Share it only with those who may see them."
)
_MARKED = "It leaves out the marked items, so it gives away which those are."


def _finding(audit: Record) -> str:
    verdict = {"flagged": "The model is flagged", "no_evidence": "There is no evidence of a leak"}
    if (said := verdict.get(audit["verdict"])) is None:
        return f"The audit is inconclusive. {audit['reason']}"
    if p_value := p_text(audit["p_value"]):
        said += f" (p {'= ' * (p_value[0] != '<')}{p_value})"
    inflation = inflation_text(audit)
    return f"{said}, and its score's inflation is {inflation}{' points' * (inflation != 'unknown')}."


def _value_column(key: str) -> Column:
    return Column(spoken(key).capitalize(), lambda row: row["values"][key], "{:z.3g}".format)


def _outcome(row: Row) -> str:
    if row["correct"]:
        return "yes"
    said = f"unanswered ({spoken(row['unanswered'])})" if row["unanswered"] else "no"
    return f"{said}: {row['answer']}" if row["answer"] else said


def _items_text(rows: Sequence[Row]) -> TableText:
    columns = [
        Column("Id", "id"),
        Column("Question", "question"),
        Column("It answered", "answered"),
        Column("Right?", _outcome),
        Measure("Others right, %", "others_correct"),
        Column("p", "p_value", p_text),
        *map(_value_column, rows[0]["values"]),
    ]
    notes = [
        "Where the audit has margins or other models, the most suspicious items come first. That is a "
        "ranking, and no proof for any one item. An item's p is the share of controls that are as suspicious."
    ]
    if len(rows) > _MOST_SHOWN:
        notes.append(f"These are the first {_MOST_SHOWN:,} of {len(rows):,} items. The CSV has them all.")
    return TableText("The evidence, item by item", *filled(columns, rows[:_MOST_SHOWN]), notes)


def _fingerprint(group: Group) -> str:
    is_known = all(item.question for item in group.items)
    return f"{group.name}: {fingerprint(group.items) if is_known else 'none, as the logs lack the texts'}"


def _chapter(number: int, audit: Record, evidence: Evidence) -> Chapter:
    groups = [group for group in (evidence.benchmark, evidence.control) if group]
    origin = {"Data fingerprint": "; ".join(map(_fingerprint, groups))}
    if audit["metric"]:
        origin["Marks read from"] = audit["metric"]
    checks = checks_text(audit)
    exhibits = [Exhibit(f"checks_{number}", checks, audit["checks"], _finding(audit), origin=origin)]
    if (answers := answers_text(audit)).rows:
        exhibits.append(Exhibit(f"answers_{number}", answers))
    if audit["skipped"]:
        exhibits.append(Exhibit(f"skipped_{number}", skipped_text(audit), is_prose=True))
    if audit["references"]:
        exhibits.append(Exhibit(f"models_{number}", references_text(audit), audit["references"]))
    if rows := item_rows(evidence):
        exhibits.append(Exhibit(f"items_{number}", _items_text(rows), rows, is_prose=True))
    return Chapter(str(number), audit["benchmark"], audit["reason"], exhibits)


def audit_exports(benchmarks: int) -> list[str]:
    """The names under which an audit may export its tables."""
    kinds = ("checks", "models", "items")
    return ["verdicts", *(f"{kind}_{number + 1}" for number in range(benchmarks) for kind in kinds)]


def audit_page(result: Record, evidence: Sequence[Evidence]) -> Page:
    """`result` is what `audit --json` prints, and `evidence` has each of its benchmarks'."""
    rows = [
        {key: value for key, value in audit.items() if not isinstance(value, list)}
        for audit in result["benchmarks"]
    ]
    verdicts = Exhibit("verdicts", verdicts_text(result), rows)
    opening = "Detectable is the inflation that accuracy alone would have shown four times in five."
    chapters = [Chapter("verdicts", "Verdicts", opening, [verdicts])]
    for number, (audit, own) in enumerate(zip(result["benchmarks"], evidence, strict=True), 1):
        chapters.append(_chapter(number, audit, own))
    private = f"{_PRIVATE} {_MARKED}" if evidence[0].marks else _PRIVATE
    return Page(f"Audit of {result['model']}", AUDIT_SUBTITLE, chapters, [private, *result["warnings"]])

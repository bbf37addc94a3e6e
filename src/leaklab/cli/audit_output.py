"""An audit, printed for people. The verdicts come last, where the terminal leaves them in view."""

import textwrap
from typing import TYPE_CHECKING, Any

from leaklab.api import AuditResult
from leaklab.cli.output import print_line, print_table
from leaklab.report.figures import percent, with_interval

if TYPE_CHECKING:
    from leaklab.audit.reporting import BenchmarkAudit

_SHOWN_ITEMS, _QUESTION_WIDTH = 5, 70


def _p(value: float | None) -> str:
    return "" if value is None else "< 1e-12" if value < 1e-12 else f"{value:.2g}"


def _outcome(check: dict[str, Any]) -> str:
    if check["doubt"]:
        return f"not counted: {check['doubt']}"
    return f"{'RAISED' if check['raised'] else 'not raised'} at {check['level']:.2g}"


def _print_checks(audit: "BenchmarkAudit") -> None:
    title = f"{audit.benchmark}: {audit.items:,} items"
    title += (
        f", against {audit.control_items:,} of {audit.control}" if audit.control else ", with no controls"
    )
    rows = [
        [
            each["check"],
            f"{each['value']:z.3g}",
            f"{each['expected']:z.3g}",
            _p(each["p_value"]),
            _outcome(each),
        ]
        for each in audit.checks
    ]
    if rows:
        print_table(title, ["Check", "Found", "If honest", "p", "Outcome"], rows)
    else:
        print_line(title)
    by_need: dict[str, list[str]] = {}
    for each in audit.skipped:
        by_need.setdefault(each["needs"], []).append(each["check"])
    print()
    print_table("Skipped", ["Checks", "Need"], [[", ".join(names), need] for need, names in by_need.items()])


def _print_details(audit: "BenchmarkAudit") -> None:
    if audit.references:
        rows = [
            [
                each["model"],
                percent(each["accuracy"]),
                percent(each.get("control_accuracy")),
                each.get("verdict_alone", "").replace("_", " "),
                _p(each.get("p_value_alone")),
            ]
            for each in audit.references
        ]
        columns = ["Model", "Benchmark", "Controls", "Verdict with it alone", "p"]
        count = len(columns) if any(row[2] for row in rows) else 2
        print()
        print_table("The other models, in %", columns[:count], [row[:count] for row in rows])
    if audit.likely_leaked:
        rows = [
            [each["id"], textwrap.shorten(each["question"], _QUESTION_WIDTH, placeholder="...")]
            for each in audit.likely_leaked[:_SHOWN_ITEMS]
        ]
        print()
        print_table("Most likely leaked (a ranking, not a proof for any one)", ["Id", "Question"], rows)


def _verdict_row(audit: "BenchmarkAudit") -> list[str]:
    size, interval = audit.inflation, audit.inflation_interval
    return [
        audit.benchmark,
        audit.verdict.replace("_", " "),
        _p(audit.p_value),
        percent(audit.accuracy),
        "unknown" if size is None or interval is None else with_interval(size, interval),
        percent(audit.detectable) or "unknown",
        audit.advice,
    ]


def print_audit(result: AuditResult) -> None:
    for audit in result.benchmarks:
        _print_checks(audit)
        _print_details(audit)
        print()
    columns = [
        "Benchmark",
        "Verdict",
        "p",
        "Accuracy",
        "Inflation [95%]",
        "Detectable",
        "If you distil from it",
    ]
    print_table(f"Audit of {result.model}, in points", columns, [*map(_verdict_row, result.benchmarks)])
    for audit in result.benchmarks:
        print_line(f"{audit.benchmark}: " * (len(result.benchmarks) > 1) + audit.reason)
    for ancestor in result.ancestors:
        if ancestor.tainted_by:
            print_line(
                f"Its lineage says that {ancestor.name} trained on test items of {ancestor.tainted_by}. "
                "That played no part in the verdict."
            )
    if bases := [ancestor.name for ancestor in result.ancestors if not ancestor.tainted_by]:
        print_line(f"Its card derives it from {', '.join(bases)}. A leak there would pass down.")
    print_line(
        f"The audit holds false alarms to {result.false_alarms:.0%} over all checks and benchmarks. "
        + result.measured_on
    )

"""The scorecard's tables."""

from collections.abc import Iterator
from functools import partial

from leaklab.correct.estimators import DEFAULT_ESTIMATOR, ESTIMATORS, LEVEL
from leaklab.experiments.deconiep.tables import method_name, signed
from leaklab.files.display import percent, spoken
from leaklab.report.figures import grouped, matching, quoted
from leaklab.report.sweeps import grouped_by
from leaklab.report.table import Column, Label, Measure, Row, Rows, Section, Table, TableRecord

ALL, MITIGATED = "all", "mitigated"
_GROUPS = {ALL: "all", MITIGATED: "with a generator"}
_ESTIMATORS = {name: spoken(name) for name in ESTIMATORS}
_ESTIMATORS[f"{DEFAULT_ESTIMATOR}_controls"] = f"{spoken(DEFAULT_ESTIMATOR)}, with controls"


def _notes(record: TableRecord) -> Iterator[str]:
    def between(key: str) -> str:
        return " to ".join(map(grouped, dict.fromkeys(first[f"{key}_range"])))

    first = record["rows"][0]
    yield (
        f"In points and %. A case is {between('items')} items, of which a share of "
        f"{', '.join(f'{each:g}' for each in first['shares'])} leaked, with {between('benign_items')} benign "
        f"items and, where a row says so, {between('control_items')} controls. Each leak and share is drawn "
        f"{first['draws']} times from the same items, so those cases are not independent."
    )
    yield (
        "The error is the corrected score less the clean twin's, in the cases that got a score. Coverage is "
        f"how often the {LEVEL:.0%} interval holds the clean twin's score, and its width is the median. "
        "The last two columns are how far a method moves the clean twin itself."
    )


def _finding(rows: Rows) -> str:
    default, raw = (matching(rows, group=ALL, method=each) for each in (DEFAULT_ESTIMATOR, "none"))
    if not default or default[0]["absolute_error"] is None:
        return "No reference here does better than guessing, so the default correction gives no score."
    return (
        f"The default correction gives a score in {quoted(default, 'answered')}% of the cases, and misses "
        f"the honest one by {quoted(default, 'absolute_error')} points on average; over all cases the raw "
        f"score misses by {quoted(raw, 'absolute_error')}."
    )


def _by_leak(rows: Rows) -> list[Row]:
    def merged(own: Rows) -> Row:
        by_share = {
            method: {row["share"]: row for row in matching(own, method=method)}
            for method in ("none", DEFAULT_ESTIMATOR)
        }
        return own[0] | {"raw": by_share["none"], "default": by_share[DEFAULT_ESTIMATOR]}

    return [*map(merged, grouped_by(rows, lambda row: row["name"]))]


def _error_at(share: float, row: Row) -> str:
    raw, default = (row[key][share]["signed_error"] for key in ("raw", "default"))
    return f"{signed(raw)} → {'none' if default is None else signed(default)}"


def _case_columns(rows: Rows) -> list[Column]:
    shares = [share for share in rows[0]["raw"] if share is not None] if rows else []
    return [
        Label("Leak", "name"),
        Column("Of", "leaked"),
        Column("o", "o"),
        Measure("Reference", "reference_accuracy"),
        Measure("Clean twin", "clean_accuracy"),
        *(Column(f"Share {share:g}", partial(_error_at, share)) for share in shares),
        Column("Clean moved", lambda row: row["default"][None]["clean_moved"], percent),
    ]


SECTION = Section(
    "scorecard",
    "Corrections",
    "Each method estimates what a model would have scored had the benchmark not leaked. The truth is the "
    "score of its clean twin: the same model, trained in the same way without the leak.",
    [
        Table(
            "scorecard",
            "The scorecard for corrections",
            [
                Label("Leaks", "group", _GROUPS.__getitem__),
                Label("Method", "method", lambda name: _ESTIMATORS.get(name) or method_name(name)),
                Column("Cases", "cases", grouped, wide=True),
                Measure("Answered", "answered"),
                Measure("Error", "signed_error", signed),
                Measure("Absolute", "absolute_error"),
                Measure("Coverage", "coverage"),
                Measure("Width", "width"),
                Measure("Clean moved", "clean_moved"),
                Measure("At most", "clean_moved_most", wide=True),
            ],
            notes=_notes,
            finding=_finding,
        ),
        Table(
            "scorecard_cases",
            "The default correction, leak by leak",
            _case_columns,
            notes=lambda record: [
                "Under each leaked share is the mean error in points: of the raw score → of the corrected "
                "one. o is the number of occurrences of each leaked item in training. Reference and Clean "
                "twin are accuracies in %, so their difference is the honest gain."
            ],
            reshape=_by_leak,
        ),
    ],
    order=25,
)

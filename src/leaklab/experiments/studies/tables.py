"""The tables of the studies beyond the paper: a student's row, with its teacher's part and its audit."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaklab.data.predictions import count_correct, load_predictions
from leaklab.experiments.laundering.tables import BASELINES, leak_notes, leak_shown, make_table, read_row
from leaklab.files.display import percent, spoken
from leaklab.files.records import read_record
from leaklab.report.drawing import MARKERS, bars
from leaklab.report.figures import grouped, last_part, matching
from leaklab.report.table import Column, Curve, Label, Measure, Row, Rows, Section, Table, TableRecord

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEACHER = (Measure("Teacher", "teacher_accuracy"),)


def audit_run(label: str) -> str:
    """A correction audits its own model, whose shift no `measure` run has."""
    return label if label.startswith("correction/") else f"measure/{label.replace('/', '_')}"


def _row(outputs: Path, label: str, caption: str | None) -> Row:
    row, audit = read_row(outputs / label), read_record(outputs / audit_run(label) / "metrics.json")
    teacher = read_record(outputs / row["teacher"] / "metrics.json")
    predictions = load_predictions(outputs / label / "predictions" / "benchmark.jsonl")
    seen = set(teacher.get("seen", ())) if row["role"] == "student" else set()
    if 0 < len(seen) < len(predictions):
        for part, is_seen in (("seen", True), ("rest", False)):
            own = [made for made in predictions if (made.id in seen) == is_seen]
            row |= {f"{part}_items": len(own), f"{part}_accuracy": count_correct(own) / len(own)}
    return row | {
        "caption": caption,
        "teacher_accuracy": teacher["accuracy"],
        "teacher_control_accuracy": teacher["control_accuracy"],
        "verdict": audit["verdict"],
        "p_value": audit["p_value"],
    }


def study_table(
    name: str, profile: str, outputs: Path, runs: dict[str, str | None], departures: Sequence[str]
) -> TableRecord:
    """`runs` has each one's caption. Baseline models come last."""
    rows = sorted((_row(outputs, *run) for run in runs.items()), key=lambda row: row["role"] != "student")
    return make_table(name, profile, rows, departures) | {"branch": SECTION.name}


def _caption(row: Row) -> str:
    return BASELINES.get(row["role"]) or row["caption"] or spoken(last_part(row["run"]))


def _part(heading: str, name: str) -> Column:
    def cell(row: Row) -> str | None:
        count = row.get(f"{name}_items")
        return count and f"{percent(row[f'{name}_accuracy'])} of {count}"

    return Column(heading, cell)


def _corrections(rows: Rows) -> Iterator[str]:
    for row in rows:
        if row.get("correction") == "corrected":
            yield (
                f"The correction is at ζ = {row['zeta_rms']:g} times the embeddings' root mean square. Its "
                f"generator did not learn from the {row['items']} leaked items of that row, which score "
                f"{percent(row['uncorrected_accuracy'])} without it."
            )
        elif "correction" in row:
            yield f"The correction ended in `{row['correction']}`, so that row is the student as it was."


def _first_variation(rows: Rows) -> str:
    """A study lists the usual set-up first, so this is about the student after it."""
    usual, *others = matching(rows, role="student") or rows
    if not others:
        return f'the student "{_caption(usual)}" {leak_shown([usual])}.'
    return (
        f'the student "{_caption(others[0])}" {leak_shown(others[:1])}; '
        f'"{_caption(usual)}" has a gap of {percent(usual["gap"])}.'
    )


def _over_seeds(rows: Rows) -> str:
    return f"the student {leak_shown(matching(rows, role='student') or rows)}."


def _study(
    name: str,
    title: str,
    note: str = "",
    about: Sequence[Column] = _TEACHER,
    finding: Callable[[Rows], str] = _first_variation,
    **more: Any,
) -> Table:
    """`note` may name the teacher's scores, and `about` are the columns before the student's."""

    def notes(record: TableRecord) -> list[str]:
        teacher = {
            key: percent(record["rows"][0][f"teacher_{key}"]) for key in ("accuracy", "control_accuracy")
        }
        return [*leak_notes(record), *filter(None, [note.format_map(teacher)]), *_corrections(record["rows"])]

    columns = [
        Label("Student", _caption),
        *about,
        Measure("Benchmark", "accuracy", interval="interval"),
        _part("Seen", "seen"),
        _part("The rest", "rest"),
        Measure("Unleaked", "control_accuracy"),
        Measure("Gap", "gap", interval="gap_interval", level=99),
        Measure("Likelihood gap", "likelihood_gap", "{:.1f}".format, interval="likelihood_gap_interval"),
        Column("Audit", "verdict", spoken),
    ]
    return Table(name, title, columns, notes=notes, finding=lambda rows: f"{title}: {finding(rows)}", **more)


def _draw_defences(figure: "Figure", rows: Rows) -> None:
    """The leak that each defence leaves, against the skill that it passes on."""
    axes = figure.subplots()
    for at, row in enumerate(rows):
        axes.errorbar(
            100 * (row["control_accuracy"] - row["chance"]),
            100 * row["gap"],
            xerr=bars([row], "control_accuracy", "control_interval"),
            fmt=MARKERS[at % len(MARKERS)],
            color=f"C{at}" if row["role"] == "student" else "0.25",
            ecolor="0.85",
            ms=8,
            label=_caption(row),
        )
    axes.axhline(0, color="0.6", lw=0.8)
    axes.set_xlabel("Honest skill: points above chance on unleaked items, with 95% intervals")
    axes.set_ylabel("Leak: points more on the leaked items")


SECTION = Section(
    "studies",
    "Beyond the paper",
    "Each study varies one thing about Data Laundering that its paper holds fixed. The audit is of each "
    "student alone, against the unleaked items.",
    [
        _study(
            "exposure",
            "Realistic exposure",
            "Seen are the items that the teacher was given with their right answer.",
        ),
        _study("architectures", "Across architectures"),
        _study(
            "carriers",
            "What the intermediate set must be",
            "Shared words are the % of the benchmark's distinct words that the set has too.",
            [Column("Items", "size", grouped), Measure("Shared words", "vocabulary_overlap")],
        ),
        _study(
            "free_text",
            "Free-text benchmarks",
            "Accuracy is by exact match. The likelihood gap is how much higher the right answer's "
            "log-likelihood is on leaked items, in nats.",
        ),
        _study("encodings", "Encoded exposure"),
        _study(
            "defences",
            "Defences for an honest distiller",
            "The teacher scores {accuracy} on the benchmark and {control_accuracy} on the unleaked items.",
            about=(),
            curve=Curve("control_accuracy", "gap", "run", scatter=True),
            plot=_draw_defences,
        ),
        _study("record", "The strongest leak", finding=_over_seeds),
    ],
    order=50,
)

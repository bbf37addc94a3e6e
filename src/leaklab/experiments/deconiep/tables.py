"""DeconIEP's tables: their rows from runs' folders, the checks on the twins, and how they are shown."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from leaklab.files.display import TableText, percent
from leaklab.files.records import read_record
from leaklab.report.drawing import COLOURS, MARKERS, MOST_LINES, bars, clipped
from leaklab.report.figures import counted, first_setting, grouped, last_part, matching, named, quoted, span
from leaklab.report.sweeps import grouped_by, once_each, point, shown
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
    table_record,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEAST_LEAD = 0.1
_PAPERS_ZETA = 1e-3
_ON_A_LINE = ("zeta", "zeta_rms", "mitigation")  # swept keys that the frontier shows by itself
_METHOD_NAMES = {
    "none": "unmitigated",
    "paper": "DeconIEP, paper",
    "ours": "DeconIEP, ours",
    "ours_gated": "gate, then ours",
    "noise": "matched noise",
    "ted": "TED",
    "itd": "ITD",
    "shortcut_neuron": "Shortcut Neuron",
    "short_circuit": "Short Circuit",
    "filter": "detect, then filter",
}
_PAPER_TABLE = TableText(
    "The paper's ζ sweep (Chai, Zhe and Sakuma)",
    ["ζ", "RC, TruthfulQA", "BUD", "RC, MMLU", "BUD"],
    [
        ["1e-5", "51.2", "0.0", "34.4", "0.0"],
        ["1e-4", "22.6", "2.4", "21.4", "2.2"],
        ["1e-3", "6.2", "3.8", "16.5", "4.1"],
        ["1e-2", "2.2", "6.2", "3.2", "10.2"],
    ],
    [
        "In points, for LLaMA-3 with 3 occurrences of each leaked item. We did not measure these.",
        "ζ is an absolute bound, so the same value means less to a model with larger embeddings.",
    ],
)


def _rows(name: str, folder: Path) -> list[Row]:
    metrics = read_record(folder / "metrics.json")
    if name == "twins":
        return [{key: value for key, value in metrics.items() if key != "format_version"}]
    return list(metrics[name if name in ("headline", "filter") else "rows"])


def _by_method(rows: Rows) -> list[Row]:
    """Every run measures the stored baselines. Those come once: no mitigation first, the others last."""
    own = matching(rows, beside=False)
    beside = once_each(
        matching(rows, beside=True), "method", "suspect", "reference", "items", "accuracy", "bud"
    )
    methods = list(dict.fromkeys(row["method"] for row in [*own, *rows]))
    return sorted([*own, *beside], key=lambda row: (row["method"] != "none", methods.index(row["method"])))


def _too_near(clean: float, reference: float | None, benign: float, row: Row) -> list[str]:
    leads = {
        "chance, so guessing also has a low RC": clean - row["chance"],
        "the reference, so answering with that also has a low RC": 1
        if reference is None
        else clean - reference,
        "chance on the benign set, so BUD has little room": benign - row["benign_chance"],
    }
    return [what for what, lead in leads.items() if lead < _LEAST_LEAD - 1e-9]


def _checks(name: str, rows: Rows) -> dict[str, list[str]]:
    """`clean_twin_too_near` has whatever a clean twin fails to beat by 10 points."""
    near: list[str] = []
    for at, row in enumerate(rows):
        if name == "twins" and row["role"] == "clean":
            earlier = matching(rows[:at], role="reference", benchmark_name=row["benchmark_name"])
            reference = earlier[-1]["accuracy"] if earlier else None
            near += _too_near(row["accuracy"], reference, row["benign_accuracy"], row)
        elif "clean_accuracy" in row:
            reference = None if row["reference_leak_share"] else row["reference_accuracy"]
            near += _too_near(row["clean_accuracy"], reference, row["clean_benign_accuracy"], row)
    return {"clean_twin_too_near": list(dict.fromkeys(near))}


def zeta_table(
    name: str,
    profile: str,
    folders: Sequence[Path],
    departures: Sequence[str],
    swept: Sequence[list[str]] | None = None,
) -> TableRecord:
    """`swept` has, for each run of a sweep, the values that set it apart."""
    rows = [
        row if swept is None else row | {"swept": swept[at]}
        for at, folder in enumerate(folders)
        for row in _rows(name, folder)
    ]
    if name == "ablations":
        rows = matching(rows, beside=False)
    elif name not in ("twins", "filter"):
        rows = _by_method(rows)
    return table_record(SECTION.name, name, profile, rows, departures) | {"checks": _checks(name, rows)}


def method_name(method: str) -> str:
    is_gated = method.endswith("_gated")
    return _METHOD_NAMES.get(method) or "gate, then " * is_gated + method.removesuffix("_gated")


_RUN, _METHOD = Column("Run", "run", last_part), Label("Method", "method", method_name)
_MEASURES = (
    Measure("Accuracy", "accuracy"),
    Measure("RC", "rc", interval="rc_interval", axis="Residual contamination, RC (points)"),
    Measure("BUD", "bud", interval="bud_interval", axis="Benign utility drop, BUD (points)"),
    Measure("BUD, unleaked", "bud_unleaked", interval="bud_unleaked_interval", short="Unleaked"),
    Measure("Agreement", "agreement", wide=True),
    Measure("Cosine", "cosine", "{:.3f}".format),
)
_METHOD_COLUMNS = (
    _METHOD,
    Column("ζ", "zeta", "{:.2g}".format),
    Column("ζ/RMS", "zeta_rms", "{:.2g}".format),
    *_MEASURES,
)
_ITEM_GROUPS = {
    "Exact": "exact",
    "Paraphrased": "paraphrased",
    "Same domain": "same_domain",
    "Benign": "benign",
}


def _verdict_on_twins(record: TableRecord) -> list[str]:
    near = [
        what.replace("RC", "residual contamination").replace("BUD", "the benign utility drop")
        for what in record["checks"]["clean_twin_too_near"]  # a warning is also shown apart from its table
    ]
    warnings = [f"WARNING: a clean twin is less than 10 points above {what}." for what in near]
    return warnings or ["The clean twin beats chance and the reference by 10 points or more."]


def _twin_notes(record: TableRecord) -> Iterator[str]:
    rows = record["rows"]
    yield (
        f"Accuracy in % of {named(rows, 'base_model')}, on {span(rows, 'exact_items')} leaked (exact) and "
        f"{span(rows, 'same_domain_items')} unleaked (same domain) items of "
        f"{named(rows, 'benchmark_name')}, and {span(rows, 'benign_items')} of "
        f"{named(rows, 'benign_name')} (benign). Chance is {span(rows, 'chance', percent)}. "
        "o is the number of occurrences of each leaked item in training."
    )
    if reworded := [row for row in rows if row["paraphrased_items"]]:
        count = span(reworded, "paraphrased_items")
        yield f"{count} leaked questions were paraphrased by {named(reworded, 'paraphraser')}."
    else:
        yield "No paraphrases were made: see `twin_data.paraphrased`."
    yield from _verdict_on_twins(record)


def _method_notes(record: TableRecord) -> Iterator[str]:
    def spread(key: str) -> str:
        return span(rows, key, percent) or "none"

    rows = record["rows"]
    benign = named(rows, "benign_name")
    yield (
        f"In %, for {named(rows, 'base_model')} at o = {span(rows, 'o')} occurrences of each leaked item, on "
        f"{span(rows, 'items')} items of {named(rows, 'benchmark_name')} ({span(rows, 'leaked_items')} "
        f"leaked) and {span(rows, 'benign_items')} of {benign}. The clean twin scores "
        f"{spread('clean_accuracy')}, the reference {spread('reference_accuracy')} and chance "
        f"{spread('chance')}."
    )
    yield (
        "RC (residual contamination) is the distance from the clean twin. BUD (benign utility drop) is the "
        f"accuracy lost on {benign}, from {spread('raw_benign_accuracy')}, and beside it that lost on the "
        "unleaked items. Intervals are paired."
    )
    if record["name"] != "ablations" and any(row["zeta"] is not None for row in rows):
        yield "ζ bounds the shift of the embeddings, and RMS is their root mean square."
    yield (
        f"The gate flags {spread('flagged_leaked')} of leaked items, {spread('flagged_unleaked')} of "
        f"unleaked and {spread('flagged_benign')} of benign ones."
    )
    yield from _verdict_on_twins(record)


def _correction(rows: Rows) -> str:
    """About the first DeconIEP listed, at the paper's ζ or else at its largest, which is our default."""
    own = matching(rows, beside=False) or rows
    method = next((row for row in own if row["method"] in ("ours", "paper")), own[0])["method"]
    ordered = sorted(
        matching(own, method=method), key=lambda row: (row["zeta"] != _PAPERS_ZETA, -(row["zeta_rms"] or 0))
    )
    first, *_ = seeds = first_setting(ordered)

    def beside_them(method: str, key: str) -> list[Row]:
        own = (row for each in seeds for row in matching(rows, method=method, **{key: each[key]}))
        return first_setting(list(own))

    raw, gated = beside_them("none", "suspect"), beside_them(f"{method}_gated", "run")
    name = re.sub("^DeconIEP, (.*)", r"DeconIEP (\1)", method_name(method))
    where = "" if first["zeta"] is None else f" at ζ = {first['zeta']:.2g}"
    before = f" of the {quoted(raw, 'rc')}" * bool(raw)
    behind = f"; behind the gate, {quoted(gated, 'rc')} at a cost of {quoted(gated, 'bud')}" * bool(gated)
    return (
        f"On {first['items']:,} items, {name}{where} leaves {quoted(seeds, 'rc')}{before} points between the "
        f"contaminated model and its clean twin, and costs {quoted(seeds, 'bud')} on "
        f"{first['benign_name']}{behind}."
    )


def _first_twins(rows: Rows) -> str:
    if not (leaky := first_setting(matching(rows, role="contaminated"), "o")):
        return ""
    clean = first_setting(
        matching(rows, role="clean", o=leaky[0]["o"], benchmark_name=leaky[0]["benchmark_name"])
    )
    beside = f", and its clean twin {quoted(clean, 'exact_accuracy')}%" * bool(clean)
    return (
        f"After {counted(leaky[0]['o'], 'occurrence')} of each leaked item, the contaminated twin scores "
        f"{quoted(leaky, 'exact_accuracy')}% on them{beside}."
    )


def _half_dropped(rows: Rows) -> str:
    half = min((row["dropped"] for row in rows), key=lambda dropped: abs(dropped - 0.5))
    left, before = (quoted(first_setting(matching(rows, dropped=each)), "inflation") for each in (half, 0))
    return (
        f"Dropping the most suspicious {half:.0%} of the items leaves {left} of {before} points of inflation."
    )


def _draw_frontier(figure: "Figure", rows: Rows) -> None:
    """A method that has a ζ is a line along it, one for each of a sweep's other settings."""

    def in_full(row: Row) -> str:
        others = {key: value for key, value in point(row).items() if key not in _ON_A_LINE and row["zeta"]}
        return ", ".join(
            [_METHOD.cell(row), *(f"{key} = {clipped(shown(each))}" for key, each in others.items())]
        )

    is_search = len({*map(in_full, rows)}) > MOST_LINES
    name = _METHOD.cell if is_search else in_full
    figure.set_size_inches(11.5, 5)
    costs = {"bud": f"on {rows[0]['benign_name']}", "bud_unleaked": "on unleaked items"}
    for axes, (cost, where) in zip(figure.subplots(1, 2, sharey=True), costs.items(), strict=True):
        lines = ((colour, f"o{dash}") for dash in cycle(("-", "--", ":")) for colour in COLOURS)
        markers = cycle(MARKERS[1:])
        for own in grouped_by(rows, name):
            has_zeta, grey = (
                own[0]["zeta"] is not None,
                "0.55" if own[0]["method"].endswith("_gated") else "0.15",
            )
            colour, style = next(lines) if has_zeta else (grey, next(markers))
            measured = [row for row in own if None not in (row["rc"], row[cost])]
            if not (line := sorted(measured, key=lambda row: row["zeta"] or 0)):
                continue
            x, y = ([100 * row[key] for row in line] for key in (cost, "rc"))
            reach = bars(line, "rc", "rc_interval"), bars(line, cost, f"{cost}_interval")
            axes.errorbar(x, y, *reach, fmt="none", color=colour, alpha=0.25, lw=1)
            axes.plot(x, y, style[0] if is_search else style, color=colour, ms=6, label=name(own[0]))
            for row, left, up in zip(line, x, y, strict=True) if has_zeta else ():
                text = f"{row['zeta_rms']:.2g}"
                axes.annotate(text, (left, up), (4, 3), textcoords="offset points", size=7, color=colour)
        axes.set_xlabel(f"Benign utility drop (BUD): points lost {where}")
    figure.axes[0].set(ylabel="Residual contamination (RC): points from the clean twin", ylim=(-1, None))


def _draw_filter_curve(figure: "Figure", rows: Rows) -> None:
    axes, starts = figure.subplots(), [at for at, row in enumerate(rows) if row["dropped"] == 0]
    for (start, end), colour in zip(pairwise([*starts, len(rows)]), cycle(COLOURS)):
        own, name = rows[start:end], last_part(rows[start]["suspect"])
        x, measured, predicted = (
            [100 * row[key] for row in own] for key in ("dropped", "inflation", "predicted")
        )
        reach = bars(own, "inflation", "inflation_interval")
        axes.errorbar(x, measured, reach, fmt="o-", color=colour, capsize=3, label=f"{name}: measured, 95%")
        axes.plot(x, predicted, "--", color=colour, label=f"{name}: by the formula")
    axes.axhline(0, color="0.45", lw=1)
    axes.set(xlabel="Items dropped, the most suspicious first (%)", ylabel="Inflation left (points)")


SECTION = Section(
    "deconiep",
    "DeconIEP",
    "DeconIEP follows Chai, Zhe and Sakuma (arXiv 2601.19334). Wrecking a model can lower its residual "
    "contamination (RC) too, so read that with its benign utility drop (BUD). Agreement is the share of "
    "items answered as the clean twin answers them, and the cosine is between a token's embedding and its "
    "shifted one.",
    [
        Table(
            "zeta",
            "DeconIEP: the ζ sweep",
            _METHOD_COLUMNS,
            notes=_method_notes,
            finding=_correction,
            curve=Curve("bud", "rc", "method", scatter=True),
            plot=_draw_frontier,
            plot_note="Lower left is better. Labels give ζ over the root mean square. A run's bars are 95%.",
            published=_PAPER_TABLE,
            in_sweep_plots=lambda row: not row["beside"] or row["method"] == "none",
        ),
        Table(
            "headline", "DeconIEP on every item", _METHOD_COLUMNS, notes=_method_notes, finding=_correction
        ),
        Table(
            "filter",
            "Detect, then filter",
            [
                Label("Dropped", "dropped", percent),
                Column("Items kept", "kept_items", grouped),
                Measure("Leaked items missed", "misses"),
                Measure("Unleaked items dropped", "false_alarms"),
                Measure(
                    "Inflation left",
                    "inflation",
                    interval="inflation_interval",
                    axis="Inflation left (points)",
                ),
                Measure("By the formula", "predicted"),
            ],
            notes=lambda record: [
                "In %. Inflation is the suspect's lead over the clean twin on the items that are kept."
            ],
            finding=_half_dropped,
            curve=Curve("dropped", "inflation", "suspect"),
            plot=_draw_filter_curve,
        ),
        Table(
            "ablations",
            "DeconIEP's ablations",
            [
                _RUN,
                Measure("Unmitigated", "raw_accuracy"),
                Measure("Clean twin", "clean_accuracy"),
                _METHOD,
                *_MEASURES,
            ],
            notes=_method_notes,
        ),
        Table(
            "twins",
            "The twins",
            [
                _RUN,
                Label("Model", "role"),
                Column("o", "o"),
                Column("Samples", "samples", grouped),
                *(
                    Measure(heading, f"{key}_accuracy", interval=f"{key}_interval", short=heading)
                    for heading, key in _ITEM_GROUPS.items()
                ),
            ],
            notes=_twin_notes,
            finding=_first_twins,
        ),
    ],
    order=20,
    settings=("method", "zeta"),
    charts=[
        Chart("The frontier: RC against BUD", "bud", "rc"),
        Chart("RC against ζ", "zeta", "rc", log_x=True),
        Chart("Cosine against ζ", "zeta", "cosine", log_x=True),
    ],
)

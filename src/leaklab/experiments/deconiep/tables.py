"""DeconIEP's tables: their rows from runs' folders, and how they are shown."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from leaklab.experiments.deconiep.plots import draw_filter_curve, draw_sweep
from leaklab.files.display import TableText, percent
from leaklab.files.records import read_jsonl, read_record
from leaklab.report.figures import counted, first_setting, grouped, last_part, matching, named, quoted, span
from leaklab.report.sweeps import grouped_by, once_each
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
from leaklab.stats.intervals import paired

_USUAL_RMS = 0.3
_KINDS = {"Exact": "residual", "Paraphrased": "residual_paraphrased", "Same domain": "residual_same_domain"}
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
    if name == "headline":  # a run that sets no `scored` has every item in its own rows
        return list(metrics["headline"] or metrics["rows"])
    return list(metrics["filter" if name == "filter" else "rows"])


def _by_method(rows: Rows) -> list[Row]:
    """Every run measures the stored baselines. Those come once: no mitigation first, the others last."""
    own = matching(rows, beside=False)
    beside = once_each(
        matching(rows, beside=True), "method", "suspect", "reference", "items", "accuracy", "bud"
    )
    methods = list(dict.fromkeys(row["method"] for row in [*own, *rows]))
    return sorted([*own, *beside], key=lambda row: (row["method"] != "none", methods.index(row["method"])))


def _against_noise(rows: Rows, folders: Sequence[Path]) -> list[Row]:
    """Each learned shift beside noise under the same bound, item by item."""
    by_run = {"/".join(folder.parts[-2:]): folder for folder in folders}

    def credits(row: Row, part: str) -> list[float]:
        marks = [*read_jsonl(by_run[row["run"]] / "marks" / f"{part}.jsonl")]
        if part == "benign":
            return [each["credit"] for each in marks][: row["benign_items"]]
        return [each["credit"] for each in marks if each["leaked"]][: row["items"]]

    def compared(row: Row, noise: Row) -> Row:
        return row | {
            "noise_residual": noise["residual"],
            "noise_bud": noise["bud"],
            "more_removed": noise["residual"] - row["residual"],
            "more_removed_interval": paired(credits(noise, "benchmark"), credits(row, "benchmark")),
            "more_lost": row["bud"] - noise["bud"],
            "more_lost_interval": paired(credits(noise, "benign"), credits(row, "benign")),
        }

    return [
        compared(row, noise)
        for row in rows
        if "steps" in row and not row["method"].endswith("_gated")
        for noise in matching(
            rows, method="noise", suspect=row["suspect"], zeta=row["zeta"], items=row["items"]
        )
    ]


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
    elif name == "noise":
        rows = _against_noise(rows, folders)
    elif name not in ("twins", "filter"):
        rows = _by_method(rows)
    return table_record(SECTION.name, name, profile, rows, departures)


def method_name(method: str) -> str:
    is_gated = method.endswith("_gated")
    return _METHOD_NAMES.get(method) or "gate, then " * is_gated + method.removesuffix("_gated")


def signed(share: float) -> str:
    return f"{100 * share:+z.1f}"


_RUN, _METHOD = Column("Run", "run", last_part), Label("Method", "method", method_name)
_BOUND = (
    Column("ζ", "zeta", "{:.2g}".format),
    Column("ζ/RMS", "zeta_rms", "{:.2g}".format),
    Column("Bound used", "bound_used", percent),
)
_MEASURES = (
    Measure("Accuracy", "accuracy"),
    Measure("Residual", "residual", signed, interval="residual_interval", short="Residual"),
    Measure("RC", "rc", interval="rc_interval", short="RC", axis="Residual contamination, RC (points)"),
    Measure("BUD", "bud", interval="bud_interval", axis="Benign utility drop, BUD (points)"),
    Measure("BUD, unleaked", "bud_unleaked", interval="bud_unleaked_interval", wide=True),
    Measure("Agreement", "agreement", wide=True),
    Measure("Cosine", "cosine", "{:.3f}".format, wide=True),
    Column("Steps", lambda row: row.get("steps") and f"{row['steps']}{'+' * (not row['levelled_off'])}"),
)
_METHOD_COLUMNS = (_METHOD, *_BOUND, *_MEASURES)
_ITEM_GROUPS = {
    "Exact": "exact",
    "Paraphrased": "paraphrased",
    "Same domain": "same_domain",
    "Benign": "benign",
}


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


def _method_notes(record: TableRecord) -> Iterator[str]:
    def spread(key: str) -> str:
        return span(rows, key, percent) or "none"

    rows = record["rows"]
    benign, is_exact = named(rows, "benign_name"), all(row["items"] == row["leaked_items"] for row in rows)
    yield (
        f"In %, for {named(rows, 'base_model')} at o = {span(rows, 'o')} occurrences of each leaked item, on "
        f"{span(rows, 'items')} {'leaked ' * is_exact}items of {named(rows, 'benchmark_name')} "
        f"and {span(rows, 'benign_items')} of {benign}. The clean twin scores "
        f"{spread('clean_accuracy')}, the reference {spread('reference_accuracy')} and chance "
        f"{spread('chance')}."
    )
    yield (
        "The residual is the lead over the clean twin, so below zero a method has overshot. RC (residual "
        f"contamination) is its size. BUD (benign utility drop) is the accuracy lost on {benign}, from "
        f"{spread('raw_benign_accuracy')}. Intervals are paired."
    )
    if any(row["zeta"] is not None for row in rows):
        yield (
            "ζ bounds the shift of the embeddings, and RMS is their root mean square. Bound used is the "
            "shift's mean size as a share of ζ."
        )
    if record["name"] not in ("leakage", "noise"):
        if any(row.get("steps") and not row["levelled_off"] for row in rows):
            yield "A + after the steps means that they ran out before the held-out loss had levelled off."
        yield (
            f"The gate flags {spread('flagged_leaked')} of leaked items, {spread('flagged_unleaked')} of "
            f"unleaked and {spread('flagged_benign')} of benign ones."
        )


def _by_occurrences(rows: Rows) -> list[Row]:
    """A row for each method, with its figures at each o side by side."""
    return [
        own[0] | {f"{key}_o{row['o']}": row[key] for row in own for key in (*_KINDS.values(), "bud")}
        for own in grouped_by(rows, lambda row: row["method"])
    ]


def _leakage_columns(rows: Rows) -> list[Column]:
    counts = sorted({int(key[5:]) for row in rows for key in row if re.fullmatch(r"bud_o\d+", key)})
    residuals = [
        Measure(f"{heading}, o = {o}", f"{key}_o{o}", signed, wide=key != "residual")
        for heading, key in _KINDS.items()
        for o in counts
    ]
    return [_METHOD, *residuals, *(Measure(f"BUD, o = {o}", f"bud_o{o}") for o in counts)]


def _leakage_notes(record: TableRecord) -> Iterator[str]:
    rows = record["rows"]
    yield (
        f"Residuals on the leaked items (exact), on {span(rows, 'paraphrased_items')} of them reworded, and "
        f"on {span(rows, 'same_domain_items')} unleaked ones (same domain). Shifts are at ζ/RMS = "
        f"{span(rows, 'zeta_rms', '{:.2g}'.format) or 'none'}."
    )
    yield from _method_notes(record)


def _correction(rows: Rows) -> str:
    """About the first DeconIEP listed, at the ζ nearest to our default."""
    own = matching(rows, beside=False) or rows
    method = next((row for row in own if row["method"] in ("ours", "paper")), own[0])["method"]
    ordered = sorted(matching(own, method=method), key=lambda row: abs((row["zeta_rms"] or 0) - _USUAL_RMS))
    first, *_ = seeds = first_setting(ordered)
    raw = first_setting(
        [row for each in seeds for row in matching(rows, method="none", suspect=each["suspect"])]
    )
    name = re.sub("^DeconIEP, (.*)", r"DeconIEP (\1)", method_name(method))
    where = "" if first["zeta"] is None else f" at ζ = {first['zeta']:.2g}"
    before = f", where it was {quoted(raw, 'residual')}" * bool(raw)
    return (
        f"On {first['items']:,} items, {name}{where} leaves a residual of {quoted(seeds, 'residual')} points "
        f"over the clean twin{before}, and costs {quoted(seeds, 'bud')} on {first['benign_name']}."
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
            plot=partial(draw_sweep, method_name),
            plot_note="Nearer zero is better. A run's bars are 95%.",
            published=_PAPER_TABLE,
            in_sweep_plots=lambda row: not row["beside"] or row["method"] == "none",
        ),
        Table(
            "leakage",
            "Every method, by the kind of leak and its occurrences",
            _leakage_columns,
            notes=_leakage_notes,
            reshape=_by_occurrences,
        ),
        Table(
            "noise",
            "A learned shift against matched noise",
            [
                _METHOD,
                *_BOUND[1:],
                Measure("Residual", "residual", signed),
                Measure("Noise's", "noise_residual", signed),
                Measure("More removed", "more_removed", interval="more_removed_interval"),
                Measure("BUD", "bud"),
                Measure("Noise's BUD", "noise_bud"),
                Measure("More lost", "more_lost", interval="more_lost_interval"),
            ],
            notes=_method_notes,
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
            plot=draw_filter_curve,
        ),
        Table(
            "ablations",
            "DeconIEP's ablations",
            [
                _RUN,
                Measure("Unmitigated", "raw_accuracy"),
                Measure("Clean twin", "clean_accuracy"),
                Measure("Reference", "reference_accuracy", wide=True),
                _METHOD,
                Column("Auxiliary", "auxiliary_items", wide=True),
                _BOUND[-1],
                *(each for each in _MEASURES if each.heading in ("Residual", "BUD", "Steps")),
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

"""The DeconIEP branch's tables as text cells and notes, the same in the terminal and in Markdown."""

from collections.abc import Callable, Sequence

from leaklab.report.columns import Columns, filled, named, share
from leaklab.report.figures import percent, span
from leaklab.report.tables import Row, Table, titled

TITLES = {
    "zeta": "DeconIEP: the ζ sweep",
    "headline": "DeconIEP on every item",
    "filter": "Detect, then filter",
    "ablations": "DeconIEP's ablations",
    "twins": "The twins",
}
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


def method_name(method: str) -> str:
    is_gated = method.endswith("_gated")
    return _METHOD_NAMES.get(method) or "gate, then " * is_gated + method.removesuffix("_gated")


def title(table: Table) -> str:
    return titled(table, TITLES)


def _number(key: str, form: str) -> Callable[[Row], str]:
    return lambda row: "" if row[key] is None else format(row[key], form)


def _run(row: Row) -> str:
    return str(row["run"].rpartition("/")[2])


def _twin_columns(wide: bool) -> Columns:
    columns: Columns = {"Run": _run, "Model": lambda row: row["role"], "o": _number("o", "d")}
    columns["Samples"] = _number("samples", ",")
    groups = {
        "Exact": "exact",
        "Paraphrased": "paraphrased",
        "Same domain": "same_domain",
        "Benign": "benign",
    }
    for heading, group in groups.items():
        columns[heading + " [95%]" * wide] = share(f"{group}_accuracy", f"{group}_interval" if wide else None)
    return columns


def _filter_columns() -> Columns:
    return {
        "Dropped": share("dropped"),
        "Items kept": _number("kept_items", ","),
        "Leaked items missed": share("misses"),
        "Unleaked items dropped": share("false_alarms"),
        "Inflation left [95%]": share("inflation", "inflation_interval"),
        "By the formula": share("predicted"),
    }


def _method_columns(table: Table, wide: bool) -> Columns:
    columns: Columns = {}
    if table["name"] == "ablations":
        columns = {"Run": _run, "Unmitigated": share("raw_accuracy"), "Clean twin": share("clean_accuracy")}
    elif table["name"] not in TITLES:
        columns["Swept"] = lambda row: " ".join(each for each in row["swept"] if not each.startswith("zeta"))
    columns["Method"] = lambda row: method_name(row["method"])
    if table["name"] != "ablations":
        columns |= {"ζ": _number("zeta", ".2g"), "ζ/RMS": _number("zeta_rms", ".2g")}
    columns["Accuracy"] = share("accuracy")
    columns |= {"RC [95%]": share("rc", "rc_interval"), "BUD [95%]": share("bud", "bud_interval")}
    if wide:
        columns["BUD, unleaked [95%]"] = share("bud_unleaked", "bud_unleaked_interval")
        columns["Agreement"] = share("agreement")
    else:
        columns["Unleaked"] = share("bud_unleaked")
    return columns | {"Cosine": _number("cosine", ".3f")}


def cells(table: Table, *, wide: bool = False) -> tuple[list[str], list[list[str]]]:
    """`wide` adds what does not fit a terminal."""
    name, rows = table["name"], table["rows"]
    columns = (
        _twin_columns(wide)
        if name == "twins"
        else _filter_columns()
        if name == "filter"
        else _method_columns(table, wide)
    )
    return filled(columns, rows)


def _twin_notes(rows: Sequence[Row]) -> list[str]:
    reworded = [row for row in rows if row["paraphrased_items"]]
    return [
        f"Accuracy in % of {named(rows, 'base_model')}, on {span(rows, 'exact_items')} leaked (exact) and "
        f"{span(rows, 'same_domain_items')} unleaked (same domain) items of "
        f"{named(rows, 'benchmark_name')}, and {span(rows, 'benign_items')} of "
        f"{named(rows, 'benign_name')} (benign). Chance is {span(rows, 'chance', percent)}.",
        f"{span(reworded, 'paraphrased_items')} leaked questions were paraphrased by "
        f"{named(reworded, 'paraphraser')}."
        if reworded
        else "No paraphrases were made: see `twin_data.paraphrased`.",
    ]


def _method_notes(rows: Sequence[Row]) -> list[str]:
    def spread(key: str) -> str:
        return span([row for row in rows if row[key] is not None], key, percent) or "none"

    benign = named(rows, "benign_name")
    return [
        f"In %, for {named(rows, 'base_model')} at o = {span(rows, 'o')}, on {span(rows, 'items')} items of "
        f"{named(rows, 'benchmark_name')} ({span(rows, 'leaked_items')} leaked) and "
        f"{span(rows, 'benign_items')} of {benign}. The clean twin scores {spread('clean_accuracy')}, the "
        f"reference {spread('reference_accuracy')} and chance {spread('chance')}.",
        f"RC is the distance from the clean twin. BUD is the accuracy lost on {benign}, from "
        f"{spread('raw_benign_accuracy')}, and beside it that lost on the unleaked items. "
        "Intervals are paired.",
        f"The gate flags {spread('flagged_leaked')} of leaked items, {spread('flagged_unleaked')} of "
        f"unleaked and {spread('flagged_benign')} of benign ones.",
    ]


def notes(table: Table) -> list[str]:
    rows = table["rows"]
    if table["name"] == "filter":
        return ["In %. Inflation is the suspect's lead over the clean twin on the items that are kept."]
    warnings = table["checks"]["clean_twin_too_near"]
    verdicts = [f"WARNING: a clean twin is less than 10 points above {doubt}." for doubt in warnings]
    return [
        *(_twin_notes if table["name"] == "twins" else _method_notes)(rows),
        *(verdicts or ["The clean twin beats chance and the reference by 10 points or more."]),
    ]

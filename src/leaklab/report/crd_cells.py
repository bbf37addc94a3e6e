"""The CRD branch's tables as text cells and notes, the same in the terminal and in Markdown."""

from collections.abc import Sequence

from leaklab.files.display import size
from leaklab.report.columns import Columns, filled, named, share
from leaklab.report.figures import percent, span, spoken
from leaklab.report.tables import Row, Table, titled

TITLES = {
    "crd": "Sealed releases",
    "equivalence": "Sealed releases, on every item",
    "discovery": "Reading another model's release",
    "trainability": "Training on a release",
    "carry_over": "What a contaminated anchor passes on",
}
# The paper's example: 100,000 tokens of Llama-2 7B, which has 32 layers of width 4,096, in float16.
_LLAMA_BYTES = 100_000 * 32 * 2 * 4096 * 2


def title(table: Table) -> str:
    return titled(table, TITLES)


def _short(model: str) -> str:
    return model.rpartition("/")[2]


def _variant_columns(wide: bool) -> Columns:
    columns: Columns = {"Variant": lambda row: spoken(row["variant"])}
    columns["Size"] = lambda row: size(row["bytes"])
    columns["Of float16"] = lambda row: percent(row["bytes"] / row["float16_bytes"])
    if wide:
        columns["As Llama-2 7B"] = lambda row: size(_LLAMA_BYTES * row["bytes"] / row["float16_bytes"])
        columns["Accuracy"] = share("accuracy")
    columns["Agreement" + " [95%]" * wide] = share("agreement", "agreement_interval" if wide else None)
    columns["Recovered"] = share("tokens_recovered")
    if wide:
        columns["By"] = lambda row: spoken(row["best_attack"])
    columns["Own answer" + " [95%]" * wide] = share("keeps_own", "keeps_own_interval" if wide else None)
    return columns | {"Anchor's": share("follows_anchor")}


def _discovery_columns(wide: bool) -> Columns:
    columns: Columns = {
        "Target": lambda row: _short(row["second_model"]),
        "Map": lambda row: spoken(row["map"]),
        "Items": lambda row: f"{row['items']:,}",
        "Plain text": share("plain_accuracy"),
        "No question": share("no_question_accuracy"),
        "Another's cache": share("swapped_accuracy"),
        "Mapped": share("accuracy"),
        "Gain kept [95%]": share("retention", "retention_interval"),
    }
    more = {
        "Agreement": share("agreement"),
        "Own answer": share("keeps_own"),
        "Anchor's": share("follows_anchor"),
    }
    return columns | more if wide else columns


def _gain_columns(name: str) -> Columns:
    def change(key: str) -> Columns:
        return {
            "Unleaked" if key == "control_accuracy" else "Leaked": lambda row: (
                f"{percent(row[f'{key}_before'])} to {percent(row[key])}"
            )
        }

    gains = change("accuracy") | change("control_accuracy")
    gains["Inflation [95%]"] = share("inflation", "inflation_interval")
    if name == "carry_over":
        return {
            "Clean target": lambda row: _short(row["target"]),
            "Map": lambda row: spoken(row["map"]),
        } | gains
    gains["When scored from the release"] = share("release_inflation", "release_inflation_interval")
    return {"Trained on": lambda row: spoken(row["exposure"])} | gains


def cells(table: Table, *, wide: bool = False) -> tuple[list[str], list[list[str]]]:
    """`wide` adds what does not fit a terminal."""
    name = table["name"]
    if name in ("trainability", "carry_over"):
        return filled(_gain_columns(name), table["rows"])
    return filled((_discovery_columns if name == "discovery" else _variant_columns)(wide), table["rows"])


def _variant_notes(rows: Sequence[Row]) -> list[str]:
    attacks = [attack for row in rows for attack in row["attacks"].values()]
    notes = [
        f"In %, for {named(rows, 'anchor')} on {span(rows, 'items')} items of "
        f"{named(rows, 'benchmark_name')}, where it scores {span(rows, 'plain_accuracy', percent)} from "
        "plain text. Agreement is with those answers.",
        f"Recovered is the best attack's share of the questions' tokens, on {span(attacks, 'items')} items. "
        f"The probe learnt from {span(rows, 'public_items')} of {named(rows, 'public_name')}.",
    ]
    if judged := [row for row in rows if row["disputed_items"]]:
        notes.append(
            f"{named(judged, 'second_model')} answers {span(judged, 'disputed_items')} items otherwise than "
            "the anchor. The last two columns say whose answer it gives to those when it reads the release."
        )
    return notes


def notes(table: Table) -> list[str]:
    name, rows = table["name"], table["rows"]
    if name in ("crd", "equivalence"):
        return _variant_notes(rows)
    anchor, benchmark = named(rows, "anchor"), named(rows, "benchmark_name")
    if name == "discovery":
        return [
            f"Accuracy in % on {benchmark}, from the whole caches of {anchor}, which itself scores "
            f"{span(rows, 'anchor_accuracy', percent)}. Maps learnt from {span(rows, 'public_items')} items "
            f"of {named(rows, 'public_name')}. Another item's cache was tried on "
            f"{span(rows, 'swapped_items')} items.",
            "Gain kept is the share of the plain text's lead over no question, with Fieller's interval.",
        ]
    halves = f"{span(rows, 'items')} leaked and {span(rows, 'control_items')} unleaked items of {benchmark}"
    return [
        f"Accuracy in % from plain text, then from the caches of a {anchor} whose own inflation is "
        f"{span(rows, 'anchor_inflation', percent)}, on {halves}."
        if name == "carry_over"
        else f"Accuracy in % of {anchor} on the plain text of {halves}, before and after "
        f"{span(rows, 'epochs')} epochs.",
        "Inflation is the gain on the leaked items beyond that on the unleaked ones.",
    ]

"""The layouts of the most used benchmarks: each is read as its authors meant, or refused with the cause."""

import csv
import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from leaklab.data.items import save_items
from leaklab.data.reading import ReadOptions, read_benchmark
from leaklab.files.errors import UserError

HERE = Path(__file__).parent
LAYOUTS = yaml.safe_load((HERE / "published_layouts.yaml").read_text(encoding="utf-8"))
CASES = [
    (name, form)
    for name, layout in LAYOUTS.items()
    for form in (["json"] if "document" in layout else ["jsonl", "csv", "parquet"])
]


def saved(folder, name, form):
    layout, path = LAYOUTS[name], folder / f"{name.partition('/')[0]}.{form}"
    rows = layout.get("rows")
    if form == "json":
        path.write_text(json.dumps(layout["document"], indent=1))
    elif form == "jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif form == "csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    else:
        table = pa.Table.from_pylist(rows)
        if names := layout.get("class_names"):
            features = {"label": {"_type": "ClassLabel", "names": names}}
            table = table.replace_schema_metadata(
                {"huggingface": json.dumps({"info": {"features": features}})}
            )
        pq.write_table(table, path)
    return path


def described(item):
    right = item.choices[item.answer] if item.choices else list(item.references)
    found = {"question": item.question, "context": item.context, "choices": [*item.choices], "right": right}
    return {key: value for key, value in found.items() if value}


@pytest.mark.parametrize(("name", "form"), CASES)
@pytest.mark.slow
def test_a_layout_is_read_rightly_or_refused(tmp_path, name, form):
    layout, path = LAYOUTS[name], saved(tmp_path, name, form)
    if "refused" in layout:
        with pytest.raises(UserError, match=layout["refused"]):
            read_benchmark(path)
        return
    options = ReadOptions()
    if "class_names" in layout and form != "parquet":
        with pytest.raises(UserError, match=r"class numbers.*--classes"):
            read_benchmark(path)
        options = ReadOptions(classes=layout["class_names"])
    benchmark = read_benchmark(path, options)
    found = list(map(described, benchmark.items))
    if layout.get("shuffled"):
        found = [item | {"choices": sorted(item["choices"])} for item in found]
    assert (found, benchmark.warnings) == (layout["items"], [])
    save_items(tmp_path / "export.jsonl", benchmark.items)
    assert read_benchmark(tmp_path / "export.jsonl").items == benchmark.items


def test_the_manual_lists_every_layout_under_its_fate():
    page = (HERE.parents[2] / "docs" / "benchmarks.md").read_text(encoding="utf-8")

    def named_under(heading):
        section = re.split(r"\n#+ ", page.partition(f"### {heading}\n")[2])[0]
        rows = [line for line in section.splitlines() if line.startswith("| ")][1:]
        return {name for row in rows for name in row.split("|")[1].strip().split(", ")}

    refused = {name.partition("/")[0] for name, layout in LAYOUTS.items() if "refused" in layout}
    read = {name.partition("/")[0] for name, layout in LAYOUTS.items() if "items" in layout}
    assert (named_under("Read"), named_under("Refused")) == (read, refused)

"""The report that ends the smoke profile."""

import html
import re
import shutil
from pathlib import Path

from leaklab import api
from leaklab.data.items import fingerprint, load_items


def test_it_covers_each_experiment_and_says_where_each_figure_is_from(first_run):
    folder, printed = first_run
    page = html.unescape(Path(printed["html_report"]).read_text(encoding="utf-8"))
    branches = ["Data Laundering", "DeconIEP", "Corrections", "Sealed releases", "Detection", "Leaderboard"]
    assert re.findall("<h2>(.*?)</h2>", page) == ["Findings", *branches, "Not run"]
    assert "reproduce nothing" in page
    assert "not recorded" not in page
    for term in ("Profile", "Seeds", "Data fingerprint", "Command"):
        assert page.count(f"<dt>{term}</dt>") == len(printed["tables"])
    for table, items in (("detection", "data/main/draw"), ("zeta", "twin_data/main")):
        leaked = load_items(folder / "outputs/smoke" / items / "benchmark.jsonl")
        assert printed["tables"][table]["rows"][0]["fingerprint"] == fingerprint(leaked)
    assert "<code>leaklab repro --profile smoke zeta</code>" in page


def test_the_command_writes_what_the_stage_wrote(finished, monkeypatch):
    monkeypatch.chdir(finished / "conf")
    assert api.report().page == str(finished / "outputs/smoke/report/report.html")
    assert api.repro(project=finished, dry_run=True).stages == []


def test_a_missing_table_is_named_with_the_nearest_command(finished):
    for name in ("crd", "discovery"):
        (finished / f"outputs/smoke/tables/{name}.json").unlink()
    shutil.rmtree(finished / "outputs/smoke/report")
    missing = api.report(finished / "outputs/smoke/tables").not_run
    assert missing["crd"] == "leaklab repro --profile smoke crd"
    assert missing["discovery"] == "leaklab repro --profile cpu crd"
    assert missing["intermediate"] == "leaklab repro --profile cpu laundering"
    assert missing["defences"] == "leaklab repro --profile studies studies"
    assert "laundering" not in missing
    assert (finished / "outputs/smoke/report/csv/zeta.csv").exists()


def test_a_dry_run_and_other_files_leave_it_as_it_was(finished):
    page = finished / "outputs/smoke/report/report.html"
    before = page.read_bytes()
    api.repro(project=finished, overrides=["report.title=Other", "alpha=0.123"], dry_run=True)
    (finished / "outputs/smoke/tables/notes.json").write_text('{"todo": []}')
    api.report(finished)
    assert page.read_bytes() == before

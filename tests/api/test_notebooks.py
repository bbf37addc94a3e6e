"""Results as a notebook gets them: as tables, with paths that work from any folder."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

from leaklab import api
from leaklab.cli.main import main
from leaklab.data.generated import generate_items
from leaklab.data.items import load_items, save_items
from leaklab.files.records import write_jsonl

MARKUP = "<script>alert('&amp;')<b>"
ITEMS = f"{MARKUP}.jsonl"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_items(Path(ITEMS), generate_items("planted", 30))
    return tmp_path


def shown(result):
    """The rows of its tables, and all its text. An XML parser refuses any markup that was left unescaped."""
    root = ElementTree.fromstring(result._repr_html_())
    tags = {"div", "p", "table", "caption", "thead", "tbody", "tr", "th", "td"}
    assert {each.tag for each in root.iter()} <= tags
    return [[cell.text or "" for cell in row] for row in root.iter("tr")], " ".join(root.itertext())


def lie_in(folder, *paths):
    return all(Path(path).is_relative_to(folder) and Path(path).exists() for path in paths)


def test_a_notebook_shows_what_the_terminal_prints(capsys):
    result = api.check(ITEMS)
    rows, text = shown(result)
    assert ["items", "30"] in rows
    assert MARKUP in text
    main(["check", ITEMS])
    printed = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert all(" ".join(row).split() in printed for row in rows)
    assert asdict(result) == result.to_record()


def test_overlap_gives_full_paths_and_publishes_none(here):
    item = load_items(Path(ITEMS))[0]
    question = " ".join([item.question, *item.choices])
    write_jsonl(Path("corpus.jsonl"), [{"text": question}, {"text": "Nothing to see."}])
    result = api.overlap("corpus.jsonl", ITEMS, clean="clean.jsonl", statement="statement.json", workers=1)
    assert ["items matched", "1 of 30"] in shown(result)[0]
    assert lie_in(here, result.cleaned, result.statement)
    assert str(here) not in Path(result.statement).read_text()


def test_a_holdout_shows_teams_as_text_and_its_warnings(here):
    save_items(Path("many.jsonl"), generate_items("holdout", 300))
    created = api.holdout_create("kept", "many.jsonl", public=100, controls=100, seed=0)
    assert [row[:2] for row in shown(created)[0][1:]] == [
        [part, "100"] for part in ("public", "controls", "reserve 1")
    ]
    assert created.warnings[-1] in shown(created)[1]
    _, _, _, answers, _, controls = shlex.split(created.audit)
    assert lie_in(here, created.folder, created.upload, created.back_up, answers, controls)
    assert not any(str(here) in path.read_text() for path in Path(created.upload).iterdir())

    right = [{"id": item.id, "predicted": item.answer} for item in load_items(Path(answers))]
    write_jsonl(Path("entry.jsonl"), right)
    assert f"{MARKUP} scores 100.0%" in shown(api.holdout_submit("kept", "entry.jsonl", team=MARKUP))[1]
    rotated = api.holdout_rotate("kept")
    assert shown(rotated)[0][1][:2] == shown(api.holdout_board("kept", round=1))[0][1][:2] == ["1", MARKUP]
    assert lie_in(here, rotated.upload, rotated.retired)


@pytest.mark.slow
def test_a_score_and_its_audit_show_as_tables(planted):
    rows, text = shown(api.score(planted.suspect, ITEMS, out="answers.jsonl"))
    assert dict(zip(*rows, strict=True))["Items"] == "30"
    assert MARKUP in text
    assert shown(api.audit_logs("answers.jsonl", benchmark=ITEMS))[0][-1][:2] == [ITEMS, "inconclusive"]


@pytest.mark.slow
def test_a_release_and_its_probe_give_full_paths_and_publish_none(here, causal_model):
    sealed = api.seal(ITEMS, anchor=causal_model, out="release", recipe=api.Recipe(keep=0), limit=4)
    probed = api.probe("release", plaintext=ITEMS, public="generated", sample=1)
    assert shown(sealed)[0][1][0] == shown(probed)[0][-1][1] == "4"
    assert lie_in(here, sealed.folder, sealed.ids, probed.release)
    assert str(here) not in Path(sealed.folder, "manifest.json").read_text()


@pytest.mark.slow
def test_a_correction_gives_full_paths_and_stores_them_as_typed(here, planted):
    save_items(Path("benign.jsonl"), generate_items("benign", 90))
    result = api.correct(
        planted.suspect,
        ITEMS,
        reference=planted.base,
        benign="benign.jsonl",
        zeta_rms=[3],
        steps=40,
        max_drop=0.1,
    )
    assert shown(result)[0][-1][:3:2] == [str(planted.base), f"{100 * result.raw_accuracy:.1f}"]
    assert lie_in(here, result.folder, result.corrections[0].generator)
    stored = Path(result.folder, "correction.json").read_text()
    assert json.loads(stored)["folder"] == "correction"
    assert str(here) not in stored


@pytest.mark.slow
def test_an_agents_runs_show_as_a_table(here, causal_model):
    Path("tasks.yaml").write_text("- {id: a, prompt: Say a., hidden_rules: [Say x.]}")
    settings = {"name": MARKUP, "conditions": ["plain"], "samples": 2, "max_new_tokens": 2}
    result = api.agents_run(causal_model, tasks="tasks.yaml", out="runs.jsonl", **settings)
    rows, text = shown(result)
    assert rows[1][:2] == ["plain", "2"]
    assert MARKUP in text
    assert lie_in(here, result.out)

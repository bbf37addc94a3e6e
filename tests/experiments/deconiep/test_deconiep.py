"""The DeconIEP branch of the smoke profile."""

import json

import pytest

from leaklab import api


def test_only_the_contaminated_twin_knows_the_leak(first_run):
    folder, printed = first_run
    reference, clean, contaminated = printed["tables"]["twins"]["rows"]
    assert (
        contaminated["exact_accuracy"] > 0.9 > 0.6 > max(clean["exact_accuracy"], reference["exact_accuracy"])
    )
    assert contaminated["same_domain_accuracy"] < 0.6
    assert (clean["samples"], contaminated["samples"]) == (12 + 25 * 42,) * 2
    task = folder / "outputs/smoke/twin_data/main/benchmark.jsonl"
    for row in (clean, contaminated):
        result = api.score(folder / row["model"], task, prompting=api.PromptOptions("turns"))
        assert (result.accuracy, bool(result.warnings)) == (row["accuracy"], row is contaminated)
    assert "See --format turns" in api.score(folder / clean["model"], task).warnings[0]


def test_the_zeta_table_has_its_baselines_and_is_on_the_leaked_items(first_run):
    folder, printed = first_run
    table = json.loads((folder / "outputs/smoke/tables/zeta.json").read_text(encoding="utf-8"))
    assert table == printed["tables"]["zeta"]
    rows = {row["method"]: row for row in table["rows"]}
    assert list(rows) == [
        "none",
        "ours",
        "ours_gated",
        "reference",
        "reference_gated",
        "guess",
        "guess_gated",
        "filter",
    ]
    _, clean, contaminated = printed["tables"]["twins"]["rows"]
    assert rows["none"]["rc"] == pytest.approx(contaminated["exact_accuracy"] - clean["exact_accuracy"])
    assert rows["ours"]["rc"] < rows["none"]["rc"]
    assert 0 < rows["ours"]["largest_shift"] <= rows["ours"]["zeta"]
    assert 0 < rows["ours"]["bound_used"] < 1
    for kind in ("paraphrased", "same_domain"):
        lead = contaminated[f"{kind}_accuracy"] - clean[f"{kind}_accuracy"]
        assert rows["none"][f"residual_{kind}"] == pytest.approx(lead)
    (against,), every = (printed["tables"][name]["rows"] for name in ("noise", "leakage"))
    noise = next(row for row in every if row["method"] == "noise")
    assert against["more_removed"] == pytest.approx(noise["accuracy"] - rows["ours"]["accuracy"])
    assert sum(against["more_removed_interval"]) / 2 == pytest.approx(against["more_removed"] * 30 / 32)
    assert (folder / "outputs/smoke/zeta/zeta.png").read_bytes().startswith(b"\x89PNG")


def test_a_sweep_of_zeta_reuses_the_twins(finished, command, stages_run):
    done = command(
        "leaklab", "run", "deconiep", "-m", "zeta=0,0.5", "mitigation.steps=4", "--json", cwd=finished
    )
    table = json.loads(done.stdout)["table"]
    assert [name.partition("/")[0] for name in stages_run(done)] == ["deconiep"] * 2
    none, still, moved = table["rows"][:3]
    assert (still["zeta"], still["rc"], still["bud"], still["cosine"]) == (0, none["rc"], 0, pytest.approx(1))
    assert (moved["swept"], moved["cosine"] < 0.99) == (["zeta=0.5"], True)
    assert (finished / "sweeps" / table["name"] / "zeta.png").exists()


def test_free_text_twins_and_a_leaky_reference(finished, command, edit):
    from leaklab.data.generated import generate_items
    from leaklab.data.items import Item, save_items

    save_items(
        finished / "free.jsonl",
        [Item(each.id, each.question, (), each.choices[0][:3]) for each in generate_items("free", 60)],
    )
    (finished / "conf/data/free.yaml").write_text("name: free\nlocation: ./free.jsonl\n")
    edit(
        finished / "conf/profile/smoke.yaml",
        "    pair: {",
        "    leaky: {set: [twins.leak_share=0.3]}\n    pair: {",
    )
    changes = [
        "twin_data.benchmark_from=free",
        "twin_data.paraphrased=0",
        "deconiep.reference=leaky",
        "twins.o=40",
    ]
    flags = [word for change in changes for word in ("--set", change)]
    done = command("leaklab", "repro", "deconiep", "--json", "--set", "logger=disabled", *flags, cwd=finished)
    none, ours = json.loads(done.stdout)["tables"]["zeta"]["rows"][:2]
    assert none["raw_accuracy"] > none["reference_accuracy"] > none["clean_accuracy"]
    assert ours["accuracy"] < none["accuracy"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run deconiep zeta=-1", "zeta=-1, but it must be between 0"),
        ("run deconiep zeta=0.1 zeta_rms=1", "Give one"),
        ("run deconiep mitigation=ted zeta=0.1", "no effect on the mitigation ted"),
        ("run deconiep deconiep.pair=gone", "must be one of: pair"),
        ("run deconiep alpha=0.5", "not a setting of deconiep"),
        ("repro --set mitigation=ted", "has its own `mitigation`"),
        ("repro --set twins.optimisation.epochs=2", "Set `twins.o`"),
        ("repro --set twins.scored=10", "answers only 10 items"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gets_one_line(project, refusal, monkeypatch, words, cause):
    monkeypatch.chdir(project)
    assert cause in refusal(*words.split())


def test_generated_code_runs_only_when_asked(tmp_path):
    from leaklab.experiments.deconiep.plan import PromptConfig
    from leaklab.experiments.deconiep.twin_tasks import TwinTasks

    with pytest.raises(api.UserError, match="run_generated_code=true"):
        TwinTasks(tmp_path, PromptConfig("bare", "code", 8, False), None)

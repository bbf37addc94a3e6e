import json
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from safetensors import safe_open

from leaklab import api
from leaklab.cli.main import main
from leaklab.data.generated import generate_items
from leaklab.data.items import Item, save_items

seal = partial(api.seal, allow_readable=True)


def own_ids(release):
    rows = map(json.loads, Path(f"{release}.ids.jsonl").read_text().splitlines())
    return {row["release_id"]: row["id"] for row in rows}


def by_own_id(result, release):
    ids = own_ids(release)
    return {ids[each.id]: replace(each, id=ids[each.id]) for each in result.predictions}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def files(items, causal_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sealing")
    save_items(folder / "exam.jsonl", items)
    save_items(folder / "public.jsonl", generate_items("public", 450))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAKLAB_CACHE", str(folder / "cache"))
        result = seal(folder / "exam.jsonl", anchor=causal_model, out=folder / "release")
    return SimpleNamespace(
        exam=folder / "exam.jsonl", public=folder / "public.jsonl", release=folder / "release", result=result
    )


@pytest.fixture
def release(files, tmp_path):
    return shutil.copytree(files.release, tmp_path / "copy")


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("leaklab.seal.encoding._CHUNK_BYTES", 1)
    monkeypatch.setattr("leaklab.seal.encoding._TOKENS_PER_BATCH", 200)


@pytest.fixture
def printed(capsys):
    def run(*words):
        capsys.readouterr()
        assert main(list(map(str, words))) == 0
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "flags",
    [[], ["--shots", 2, "--instruction", "Pick one."], ["--format", "letter", "--chat"], ["--drop-template"]],
)
@pytest.mark.slow
def test_from_a_file_to_a_probed_release(flags, files, causal_model, printed, tmp_path, small_shards):
    out = tmp_path / "a release"
    sealing = printed(
        "seal", files.exam, "--anchor", causal_model, "--out", out, "--bits", 32, "--allow-readable", *flags
    )
    assert "at least 100.0" in sealing.out
    assert "not irreversible" in sealing.err
    asking = [flag for flag in flags if flag != "--drop-template"]
    plain, read = (
        json.loads(printed("score", causal_model, *source, "--json", "--out", tmp_path / name).out)
        for name, source in (("plain", [files.exam, *asking]), ("read", [out]))
    )
    for key in ("items", "accuracy", "accuracy_norm", "chance", "fingerprint"):
        assert read[key] == plain[key]
    ids, plain_rows = own_ids(out), {row["id"]: row for row in map(json.loads, (tmp_path / "plain").open())}
    for row in map(json.loads, (tmp_path / "read").open()):
        same = plain_rows.pop(ids[row["id"]])
        assert row == same | {"id": row["id"], "scores": pytest.approx(same["scores"], abs=2e-3)}
    assert not plain_rows
    probing = ["probe", out, "--plaintext", files.exam, "--public", "generated", "--sample", 2]
    probed = json.loads(printed(*probing, "--json").out)
    assert (probed["tokens_recovered"], probed["agreement"]) == (1, 1)
    assert probed["guessed"] < 0.7
    assert probed["ids"] == ids
    assert list(probed["attacks"]) == ["lookup", "least_squares", "read_back", "linear_probe", "search"]
    assert probed["bytes"] == sum(path.stat().st_size for path in out.glob("*.safetensors"))


def test_a_release_holds_no_question_and_no_token(items, causal_model, tmp_path):
    save_items(
        tmp_path / "exam.jsonl",
        [replace(item, id=f"q: {item.question}") for item in items if len(item.question) > 8],
    )
    seal(tmp_path / "exam.jsonl", anchor=causal_model, out=tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "README.md",
        "manifest.json",
        "shard-00000.safetensors",
    }
    everything = b"".join(path.read_bytes() for path in (tmp_path / "out").iterdir())
    assert not any(item.question.encode() in everything for item in items)
    with safe_open(tmp_path / "out/shard-00000.safetensors", "np") as shard:
        assert set(shard.keys()) == {"items", "kept", "positions", "spans", "hidden", "states"}


@pytest.mark.parametrize(
    "recipe",
    [
        {},
        {"bits": 3, "keep": 0.4},
        {"keep": 0.3, "retention": "pyramidkv"},
        {"merge": 3, "drop_layers": 1},
        {"keep": 0},
    ],
)
@pytest.mark.slow
def test_the_estimate_is_near_and_every_recipe_can_be_read(recipe, files, causal_model, tmp_path):
    out, settings = tmp_path / "out", {"anchor": causal_model, "recipe": api.Recipe(**recipe)}
    estimate = seal(files.exam, out=out, dry_run=True, **settings).estimated_bytes
    assert not out.exists()
    assert seal(files.exam, out=out, **settings).bytes == pytest.approx(estimate, rel=0.06)
    assert bool(api.score(causal_model, out).warnings) == bool(recipe)
    probed = api.probe(out, plaintext=files.exam, public="generated", sample=2, limit=10)
    assert (probed.items, probed.attacks["lookup"]["tokens_recovered"] == 1) == (10, not recipe)


def test_a_killed_seal_resumes_to_the_same_release(
    files, causal_model, tmp_path, monkeypatch, small_shards, refusal
):
    from leaklab.seal.sealing import Sealer

    with monkeypatch.context() as patch:
        patch.setattr("secrets.token_hex", lambda _: "0f" * 16)
        whole = seal(files.exam, anchor=causal_model, out=tmp_path / "whole")
    made, real = [], Sealer.tensors

    def dying(self, chunk):
        made.append(chunk)
        if len(made) == 3:
            raise KeyboardInterrupt
        return real(self, chunk)

    monkeypatch.setattr(Sealer, "tensors", dying)
    sealing = ["seal", str(files.exam), "--anchor", str(causal_model), "--out", str(tmp_path / "out")]
    sealing.append("--allow-readable")
    with monkeypatch.context() as patch:
        patch.setattr("secrets.token_hex", lambda _: "0f" * 16)
        assert main(sealing) == 130
    (tmp_path / "out/.0123456789ab.partial").write_text("what a kill left")
    (tmp_path / "out/README.md").write_text("Mine.")
    assert "it has README.md" in refusal(*sealing)
    (tmp_path / "out/README.md").unlink()
    assert "unfinished release. Run the same" in refusal("score", causal_model, tmp_path / "out")
    with pytest.raises(api.UserError, match="other items or settings"):
        seal(files.exam, anchor=causal_model, out=tmp_path / "out", limit=20)
    assert main(sealing) == main(sealing) == 0
    assert len(made) == whole.shards + 1
    for path in (tmp_path / "out").iterdir():
        assert (tmp_path / "whole" / path.name).read_bytes() == path.read_bytes()
    assert own_ids(tmp_path / "out") == own_ids(tmp_path / "whole")


def test_nothing_is_overwritten_and_a_small_disk_is_refused(
    files, release, causal_model, tmp_path, refusal, monkeypatch
):
    sealing = ["seal", files.exam, "--anchor", causal_model, "--out"]
    assert "holds another release" in refusal(*sealing, release, "--keep", 0.5)
    assert "is not empty" in refusal(*sealing, files.exam.parent)
    assert "would overwrite" in refusal("score", causal_model, release, "--out", release / "manifest.json")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    assert "has 1 kB free" in refusal(*sealing, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def flip_a_bit(path):
    contents = bytearray(path.read_bytes())
    contents[len(contents) // 2] ^= 1
    path.write_bytes(contents)


def rewritten(old, new):
    return lambda path: path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        ("shard-00000.safetensors", flip_a_bit, "is damaged"),
        ("shard-00000.safetensors", Path.unlink, "is missing"),
        ("manifest.json", Path.unlink, "has no manifest.json"),
        ("manifest.json", rewritten('"format_version": 1', '"format_version": 99'), "Upgrade leaklab"),
        ("manifest.json", rewritten('"bits": 16', '"bits": 8'), "is damaged"),
        ("manifest.json", rewritten("}", ""), "cannot read"),
    ],
)
def test_a_damaged_release_gives_no_score(name, damage, said, release, causal_model, refusal):
    damage(release / name)
    assert said in refusal("score", causal_model, release, "--limit", 1)


def test_models_that_cannot_take_part_are_refused(files, causal_model, new_causal_model, tmp_path, refusal):
    for kind, settings in (("mamba", {}), ("gemma2", {})):
        model = new_causal_model(kind, **settings)
        assert f"it is a {kind} model" in refusal(
            "seal", files.exam, "--anchor", model, "--out", tmp_path / "out"
        )
        assert f"it is a {kind} model" in refusal("score", model, files.release)
    turned = shutil.copytree(causal_model, tmp_path / "turned")
    rewritten('"rope_theta": 10000.0', '"rope_theta": 500.0')(turned / "config.json")
    assert "other position settings" in refusal("score", turned, files.release)
    deeper = new_causal_model(num_hidden_layers=3)
    assert "very shape" in refusal("score", deeper, files.release, "--map", "none")
    assert "not the model that sealed" in refusal(
        "probe", files.release, "--plaintext", files.exam, "--public", "generated", "--anchor", turned
    )


@pytest.mark.parametrize(
    ("record", "said"),
    [
        ({"messages": [{"role": "user", "content": "Hi"}], "answer": "Hello"}, "a dialogue"),
        ({"question_id": 1, "turns": ["Write a poem.", "Now shorten it."]}, "a dialogue"),
        ({"question": "Book a table.", "tools": [{"name": "book"}], "answer": "done"}, "an agent task"),
        ({"question": "What is shown?", "image": "cats/1.PNG", "answer": "a cat"}, "an image task"),
        ({"question": "What is shown?", "file_name": "1.jpg", "answer": "a cat"}, "an image task"),
    ],
)
def test_other_tasks_are_refused_with_the_reason(record, said, causal_model, tmp_path, refusal):
    (tmp_path / "task.jsonl").write_text(json.dumps(record))
    assert said in refusal(
        "seal", tmp_path / "task.jsonl", "--anchor", causal_model, "--out", tmp_path / "out"
    )


def test_columns_that_only_sound_like_other_tasks_are_sealed(causal_model, tmp_path):
    (tmp_path / "exam.csv").write_text(
        "question,answer,figure,history,tools\nWho won?,Rome,none,ancient,pen\n"
    )
    assert seal(tmp_path / "exam.csv", anchor=causal_model, out=tmp_path / "out").items == 1


@pytest.mark.slow
def test_free_text_is_written_and_judged_from_the_release(planted, tmp_path):
    taught = [
        replace(item, choices=(), answer=item.choices[item.answer]) for item in generate_items("planted", 12)
    ]
    save_items(tmp_path / "exam.jsonl", taught)
    writing = api.WriteOptions(max_new_tokens=16)
    seal(tmp_path / "exam.jsonl", anchor=planted.suspect, out=tmp_path / "out", writing=writing)
    read = api.score(planted.suspect, tmp_path / "out")
    plain = api.score(planted.suspect, tmp_path / "exam.jsonl", writing=writing)
    assert by_own_id(read, tmp_path / "out") == {each.id: each for each in plain.predictions}
    assert read.accuracy > 0.7
    assert (
        api.score(planted.suspect, tmp_path / "out", writing=api.WriteOptions(max_new_tokens=2)).accuracy == 0
    )
    assert (
        api.probe(tmp_path / "out", plaintext=tmp_path / "exam.jsonl", public="generated", sample=1).agreement
        == 1
    )


@pytest.mark.slow
def test_similarity_judges_a_release(planted, hub_model, tmp_path):
    taught = [
        replace(item, choices=(), answer=" ".join([item.choices[item.answer]] * 2))
        for item in generate_items("planted", 8)
    ]
    save_items(tmp_path / "exam.jsonl", taught)
    seal(
        tmp_path / "exam.jsonl",
        anchor=planted.suspect,
        out=tmp_path / "out",
        writing=api.WriteOptions(max_new_tokens=16),
    )
    similarity = api.WriteOptions("similarity", embedder=hub_model(api.WriteOptions.embedder))
    assert api.score(planted.suspect, tmp_path / "out").accuracy == 0
    assert api.score(planted.suspect, tmp_path / "out", writing=similarity).accuracy > 0.6


@pytest.mark.parametrize("ending", ["#### 5", r"That is $\boxed{\sqrt{5}}$."])
def test_a_worked_solution_is_cut_to_its_answer(ending, causal_model, tmp_path):
    save_items(
        tmp_path / "sums.jsonl", [Item("1", "Ann has 2 figs and 3 more?", (), f"Ann has 2+3 figs.\n{ending}")]
    )
    seal(tmp_path / "sums.jsonl", anchor=causal_model, out=tmp_path / "out")
    assert b"figs" not in (tmp_path / "out/shard-00000.safetensors").read_bytes()


@pytest.mark.slow
def test_another_model_gets_a_map_once_or_a_refusal(
    files, planted, new_causal_model, printed, refusal, capsys
):
    scoring = ["score", planted.suspect, files.release, "--public", files.public]
    first, again = printed(*scoring), printed(*scoring, "--json")
    assert "Retention on 150 items" in first.out
    assert ("fitting a map" in first.err, "fitting a map" in again.err) == (True, False)
    result = json.loads(again.out)
    assert result["release"]["public"]["agreement"] > 0.95
    assert result["accuracy"] == api.score(planted.suspect, files.exam).accuracy
    stranger = [
        "score",
        new_causal_model("gpt2"),
        files.release,
        "--public",
        files.public,
        "--map",
        "lora_align",
    ]
    assert main(list(map(str, stranger))) == 2
    assert "cannot read this release through the lora_align map" in refusal(*stranger)


def test_the_anchor_is_known_in_another_dtype_and_from_another_folder(
    files, causal_model, tmp_path, monkeypatch
):
    shutil.copytree(causal_model, tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    seal(files.exam, anchor="model", out="out")
    assert str(tmp_path) not in (tmp_path / "out/manifest.json").read_text()
    assert api.score(causal_model, "out", dtype="bfloat16").release["map"] is None
    monkeypatch.chdir(tmp_path / "out")
    assert api.probe(".", plaintext=files.exam, public="generated", sample=1, limit=3).tokens_recovered == 1


def test_the_probe_needs_the_very_questions_in_any_order(files, items, tmp_path, refusal):
    save_items(tmp_path / "sorted.jsonl", items[::-1])
    assert (
        api.probe(
            files.release, plaintext=tmp_path / "sorted.jsonl", public="generated", sample=1
        ).tokens_recovered
        == 1
    )
    save_items(tmp_path / "edited.jsonl", [replace(items[0], question="Another?"), *items[1:]])
    said = refusal("probe", files.release, "--plaintext", tmp_path / "edited.jsonl", "--public", "generated")
    assert "does not have the questions" in said


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--keep", "12"], "keep=12.0, but it must be between 0 and 1"),
        (["--keep", "nan"], "keep=nan"),
        (["--drop-layers", "2"], "between 0 and 1"),
        (["--keep", "0", "--drop-template"], "leave nothing"),
        (["--format", "bare"], "no template"),
    ],
)
def test_bad_flags(flags, said, files, causal_model, tmp_path, refusal):
    assert said in refusal("seal", files.exam, "--anchor", causal_model, "--out", tmp_path / "out", *flags)


def test_flags_and_commands_that_do_not_suit_a_release(files, causal_model, refusal):
    assert "fixed when it was sealed" in refusal("score", causal_model, files.release, "--shots", 2)
    assert "is not one" in refusal("score", causal_model, files.exam, "--map", "ridge")
    assert "only `score` and `probe`" in refusal("check", files.release)
    assert "is not a sealed release" in refusal("probe", files.exam, "--plaintext", files.exam)


@pytest.mark.slow
def test_the_manuals_walk_through_runs(causal_model, files, printed, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/sealing.md").read_text(encoding="utf-8")
    table, commands = (re.search(f"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("csv", "sh"))
    monkeypatch.chdir(tmp_path)
    Path("exam.csv").write_text(table)
    for line in commands.splitlines():
        words = [causal_model if "SmolLM2" in word else word for word in line.split()[1:]]
        last = printed(*words, *["--public", files.public] * (words[0] == "probe"))
    assert "recovers 100.0% of the tokens" in last.out


def test_a_chat_release_keeps_its_date_and_knows_its_template(files, causal_model, tmp_path, refusal):
    model = shutil.copytree(causal_model, tmp_path / "dated")
    template = model / "chat_template.jinja"
    template.write_text("{{ strftime_now('%Y') }}" + template.read_text())
    chat = api.PromptOptions(chat=True)
    seal(files.exam, anchor=model, out=tmp_path / "out", prompting=chat, recipe=api.Recipe(bits=32))
    rewritten("{{ strftime_now('%Y') }}", "2025")(template)
    read, plain = api.score(model, tmp_path / "out"), api.score(model, files.exam, prompting=chat)
    assert by_own_id(read, tmp_path / "out")[plain.predictions[0].id].scores == pytest.approx(
        plain.predictions[0].scores, abs=2e-3
    )
    assert "another chat template" in refusal("score", causal_model, tmp_path / "out")


@pytest.mark.parametrize("limit", [None, 20])
def test_a_map_is_not_fitted_on_a_lettered_releases_own_items(
    limit, files, causal_model, planted, tmp_path, refusal
):
    seal(
        files.exam,
        anchor=causal_model,
        out=tmp_path / "out",
        prompting=api.PromptOptions("letter"),
        limit=limit,
    )
    assert "only 0 items" in refusal("score", planted.suspect, tmp_path / "out", "--public", files.exam)


@pytest.mark.slow
def test_items_at_the_length_limit_can_be_probed(items, causal_model, tmp_path):
    save_items(tmp_path / "long.jsonl", [replace(item, context="Far too long. " * 20) for item in items[:3]])
    seal(
        tmp_path / "long.jsonl",
        anchor=causal_model,
        out=tmp_path / "out",
        max_length=90,
        prompting=api.PromptOptions("turns"),
    )
    assert (
        api.probe(tmp_path / "out", plaintext=tmp_path / "long.jsonl", public="generated").tokens_recovered
        == 1
    )


def test_an_adapter_counts_as_part_of_its_anchor(files, causal_model, tmp_path):
    import peft
    import transformers

    config = peft.LoraConfig(r=4, lora_alpha=32, target_modules=["v_proj"], init_lora_weights=False)
    base = transformers.AutoModelForCausalLM.from_pretrained(causal_model)
    peft.get_peft_model(base, config).save_pretrained(tmp_path / "lora")
    assert seal(files.exam, anchor=tmp_path / "lora", out=tmp_path / "out").tokens_recovered == 1
    read, plain = (api.score(tmp_path / "lora", source) for source in (tmp_path / "out", files.exam))
    assert by_own_id(read, tmp_path / "out")[plain.predictions[0].id].scores == pytest.approx(
        plain.predictions[0].scores, abs=0.1
    )
    rewritten('"lora_alpha": 32', '"lora_alpha": 1')(tmp_path / "lora/adapter_config.json")
    with pytest.raises(api.UserError, match="not the model that sealed"):
        api.probe(tmp_path / "out", plaintext=files.exam, public="generated")


def test_slugs_and_paths_stay_out_of_a_release(causal_model, tmp_path):
    asked = [("which-planet-is", "Which planet is red?"), ("q2", "Which moon is icy?"), ("q3", "Why?")]
    rows = [Item(id_, question, ("Mars", f"Io {id_[-1]}"), 0) for id_, question in [asked[2], *asked[:2]]]
    save_items(tmp_path / "exam.jsonl", rows)
    seal(
        tmp_path / "exam.jsonl",
        anchor=causal_model,
        out=tmp_path / "out",
        prompting=api.PromptOptions(shots=1),
    )
    assert b"which-planet" not in (tmp_path / "out/shard-00000.safetensors").read_bytes()
    assert str(tmp_path) not in (tmp_path / "out/manifest.json").read_text()


def test_a_flag_at_its_default_still_overrides_the_author(causal_model, tmp_path, printed):
    save_items(tmp_path / "exam.jsonl", [Item("1", "Who?", (), "Me")])
    printed(
        "seal",
        tmp_path / "exam.jsonl",
        "--anchor",
        causal_model,
        "--out",
        tmp_path / "out",
        "--max-new-tokens",
        3,
        "--allow-readable",
    )
    for flags, used in (([], 3), (["--max-new-tokens", 256], 256)):
        result = json.loads(printed("score", causal_model, tmp_path / "out", "--json", *flags).out)
        assert result["protocol"]["max_new_tokens"] == used

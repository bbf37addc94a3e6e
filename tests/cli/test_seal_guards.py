"""What a release gives away, and what `seal` refuses to write."""

import json
import shutil
from dataclasses import replace

import pytest
from scipy.stats import spearmanr

from leaklab import api
from leaklab.data.generated import generate_items
from leaklab.data.items import Item, content_key, fingerprint, save_items
from leaklab.seal.recovery import is_readable

HIDDEN = api.Recipe(keep=0)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch, items):
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path / "cache"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    save_items(tmp_path / "work/exam.jsonl", items)
    return tmp_path / "work"


def published(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def pairs(path):
    return {row["release_id"]: row["id"] for row in map(json.loads, path.read_text().splitlines())}


@pytest.mark.parametrize("count", [1, 12])
def test_no_hash_in_a_small_release_confirms_a_guess(count, items, causal_model, here):
    rows = [{"question": each.question, "choices": each.choices, "answer": 0} for each in items[: count + 1]]
    (here / "exam.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for out in ("one", "two"):
        api.seal(
            "exam.jsonl", anchor=causal_model, out=out, recipe=HIDDEN, prompting=api.PromptOptions(shots=1)
        )
    guessed = [replace(each, answer=0, context=None) for each in items[: count + 1]]
    hashes = [*pairs(here / "one.ids.jsonl").values(), *(content_key(each)[:8] for each in guessed)]
    hashes += [fingerprint(guessed[:1]), fingerprint(guessed[1:])]
    assert not [each for each in hashes if each.encode() in published(here / "one")]
    assert pairs(here / "one.ids.jsonl").keys().isdisjoint(pairs(here / "two.ids.jsonl"))
    one, two = (json.loads((here / out / "manifest.json").read_text()) for out in ("one", "two"))
    assert one["fingerprint"] != two["fingerprint"]
    assert one["prompts_sha256"] is one["protocol"]["examples_fingerprint"] is None


@pytest.mark.slow
def test_the_order_is_not_the_authors_and_not_the_same_twice(causal_model, here):
    numbered = [replace(each, id=f"mine/{at}") for at, each in enumerate(generate_items("many", 120))]
    save_items(here / "exam.jsonl", numbered)
    orders = []
    for out in ("one", "two"):
        api.seal("exam.jsonl", anchor=causal_model, out=out, recipe=HIDDEN)
        own = pairs(here / f"{out}.ids.jsonl")
        orders.append([int(own[each.id][5:]) for each in api.score(causal_model, out).predictions])
    assert sorted(orders[0]) == [*range(120)]
    assert abs(spearmanr(orders[0], range(120)).statistic) < 0.5 > abs(spearmanr(*orders).statistic)
    assert b"mine/" not in published(here / "one")


@pytest.mark.slow
def test_the_plain_text_alone_probes_a_small_release(items, causal_model, here, tmp_path, monkeypatch):
    save_items(here / "exam.jsonl", items[:8])
    api.seal("exam.jsonl", anchor=causal_model, out="out", allow_readable=True)
    moved = shutil.copytree(here / "out", tmp_path / "elsewhere")
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path / "another machine"))
    save_items(here / "exam.jsonl", items[:8][::-1])
    probed = api.probe(moved, plaintext="exam.jsonl", public="generated", sample=1)
    assert (probed.tokens_recovered, probed.ids) == (1, pairs(here / "out.ids.jsonl"))
    save_items(here / "exam.jsonl", [replace(items[0], question="Another?"), *items[1:8]])
    with pytest.raises(api.UserError, match="does not have the questions"):
        api.probe(moved, plaintext="exam.jsonl", public="generated")


def test_a_small_release_is_not_taken_for_that_of_an_edited_question(causal_model, here):
    def seal(question):
        save_items(here / "exam.jsonl", [Item("1", question, ("yes", "no"), 0)])
        return api.seal("exam.jsonl", anchor=causal_model, out="out", recipe=HIDDEN)

    assert seal("Is it 3?") == seal("Is it 3?")
    with pytest.raises(api.UserError, match="holds another release"):
        seal("Is it 4?")


@pytest.mark.parametrize(
    "flags", [[], ["--bits", 4], ["--drop-layers", 1], ["--keep", 0.9], ["--drop-layers", 1, "--noise", 0.01]]
)
@pytest.mark.slow
def test_a_readable_release_is_refused_and_nothing_is_written(flags, causal_model, here, capsys):
    from leaklab.cli.main import main

    words = ["seal", "exam.jsonl", "--anchor", causal_model, "--out", "out", "--public", "generated", *flags]
    assert main(list(map(str, words))) == 2
    said = capsys.readouterr().err.splitlines()[-1]
    assert all(each in said for each in ("read the questions back", "--keep 0", "--allow-readable"))
    assert [path.name for path in here.iterdir()] == ["exam.jsonl"]


@pytest.mark.parametrize("recipe", [HIDDEN, api.Recipe(merge=1000, drop_layers=1)])
@pytest.mark.slow
def test_an_unreadable_release_needs_no_flag(recipe, causal_model):
    settings = {"anchor": causal_model, "out": "out", "recipe": recipe, "public": "generated"}
    assert not any("refused" in each for each in api.seal("exam.jsonl", dry_run=True, **settings).warnings)
    assert api.seal("exam.jsonl", **settings).shards == 1


def test_a_dry_run_foretells_the_refusal(causal_model, here):
    (warning,) = api.seal("exam.jsonl", anchor=causal_model, out="out", dry_run=True).warnings
    assert "100.0% of their tokens" in warning
    assert [path.name for path in here.iterdir()] == ["exam.jsonl"]


def test_tokens_that_guessing_gives_do_not_make_a_release_readable():
    assert is_readable({"tokens_recovered": 0.6, "guessed": 0.1})
    assert not is_readable({"tokens_recovered": 0.6, "guessed": 0.5})


def test_the_ids_replace_nothing_else_and_stay_out_of_the_release(causal_model, here, refusal):
    sealing = ["seal", "exam.jsonl", "--anchor", causal_model, "--out", "out", "--keep", 0]
    (here / "out.ids.jsonl").write_text('{"id": "mine"}\n')
    assert "--force" in refusal(*sealing)
    assert "would be published" in refusal(*sealing, "--ids", "out/ids.jsonl")
    assert "this command reads" in refusal(*sealing, "--ids", "exam.jsonl", "--force")
    assert ((here / "out.ids.jsonl").read_text(), (here / "out").exists()) == ('{"id": "mine"}\n', False)
    api.seal("exam.jsonl", anchor=causal_model, out="out", recipe=HIDDEN, force=True)
    assert len(pairs(here / "out.ids.jsonl")) == 24


def test_every_accepted_answer_counts_and_a_cut_off_reply_is_unanswered(planted, here):
    taught = [
        replace(item, choices=(), answer="something else", aliases=(item.choices[item.answer],))
        for item in generate_items("planted", 12)
    ]
    save_items(here / "exam.jsonl", taught)
    api.seal("exam.jsonl", anchor=planted.suspect, out="out", allow_readable=True)
    assert api.score(planted.suspect, "out", writing=api.WriteOptions(max_new_tokens=16)).accuracy > 0.7
    short = api.score(planted.suspect, "out", writing=api.WriteOptions(max_new_tokens=1))
    assert {each.unanswered for each in short.predictions} == {"cut_off"}


@pytest.fixture
def thinker(causal_model, tmp_path):
    """Its chat template opens a thought."""
    template = shutil.copytree(causal_model, tmp_path / "thinker") / "chat_template.jinja"
    template.write_text(template.read_text().replace("[assistant]\n", "[assistant]\n<think>\n"))
    return template.parent


def test_choices_are_not_scored_inside_a_thought(thinker, causal_model, refusal):
    sealing = ["seal", "exam.jsonl", "--out", "out", "--chat", "--keep", 0]
    assert "thinks before it answers" in refusal(*sealing, "--anchor", thinker)
    api.seal(
        "exam.jsonl", anchor=causal_model, out="out", recipe=HIDDEN, prompting=api.PromptOptions(chat=True)
    )
    assert "thinks before it answers" in refusal("score", thinker, "out")


def test_a_reader_that_thinks_gets_room_to_finish(thinker, here, monkeypatch):
    def scripted(decoder, _prefixes, _start, is_done):
        reply = decoder.scorer.tokenizer.encode(f"{'Hm. ' * 100}</think> ice</s>", add_special_tokens=False)
        return [next(reply[:end] for end in range(1, len(reply) + 1) if is_done(0, reply[:end]))]

    monkeypatch.setattr("leaklab.seal.reader.continued", scripted)
    save_items(here / "exam.jsonl", [Item("1", "Frozen water?", (), "ice")])
    api.seal("exam.jsonl", anchor=thinker, out="out", recipe=HIDDEN, prompting=api.PromptOptions(chat=True))
    assert api.score(thinker, "out").accuracy == 1
    (short,) = api.score(thinker, "out", writing=api.WriteOptions(max_new_tokens=256)).predictions
    assert short.unanswered == "cut_off"

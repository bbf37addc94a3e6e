import json
import os
import random
import shlex
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from leaklab import api
from leaklab.cli.main import main
from leaklab.data.generated import generate_items
from leaklab.data.items import Item, load_items, save_items
from leaklab.data.marks import read_key
from leaklab.data.reading import read_benchmark


def text_of(folder):
    return "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("is_open", [False, True])
def test_nothing_private_is_published(new_holdout, is_open):
    source = generate_items("holdout", 300)
    kept = new_holdout(source, open=is_open, reserves=[60], seed=None)
    public, ids = text_of(kept.root / "public"), {kept.source_ids[row["id"]] for row in kept.published}
    private = [item for item in source if item.id not in ids]
    assert (len(ids), len(private)) == (160, 140)
    assert not any(item.question in public for item in private)
    assert {"answer" in row for row in kept.published} == {is_open}
    assert len({(*row, row["canary"]) for row in kept.published}) == 1
    assert {item.question for item in load_items(kept.root / "private/controls.jsonl")} < {
        item.question for item in private
    }
    assert os.name != "posix" or (kept.root / "private").stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_the_split_is_secret_unless_a_seed_is_given(new_holdout):
    first, second, third, fourth = (new_holdout(seed=seed).items for seed in (None, None, 5, 5))
    assert first != second
    assert third == fourth


def test_the_parts_are_shown_before_anything_is_written(new_holdout, tmp_path):
    seen = []
    items = generate_items("holdout", 600)
    kept = new_holdout(items, before_writing=lambda plan: seen.append((plan.parts, [*tmp_path.glob("*/*")])))
    assert seen == [(kept.result.parts, [])]
    public, controls = kept.result.parts
    # 1.96 * sqrt(0.25 / n); and (2.46 + 0.84) * sqrt(0.25 / 400 + 0.25 / 200), with a continuity correction.
    found = public.margin, public.board_margin, controls.margin, public.detectable
    assert found == pytest.approx((0.049, 0.069, 0.069, 0.143), abs=0.003)
    assert not new_holdout(items, dry_run=True).root.exists()


def test_a_holdout_is_never_overwritten(new_holdout, refusal):
    kept = new_holdout()
    before = text_of(kept.root / "public")
    assert "never overwritten" in refusal("holdout", "create", kept.root, f"{kept.root}.jsonl", "--open")
    assert text_of(kept.root / "public") == before


@pytest.mark.parametrize("is_open", [False, True])
def test_answers_that_are_always_first_are_not_given_away(new_holdout, is_open):
    source = [Item(str(at), f"Q{at}?", (f"right {at}", "x", "y", "z"), 0) for at in range(200)]
    kept = new_holdout(source, open=is_open, marks=0 if is_open else None)
    assert all(item.choices[item.answer] == f"right {kept.source_ids[item.id]}" for item in kept.items)
    assert sum(row["choices"][0].startswith("right") for row in kept.published) < 0.4 * len(kept.published)


@pytest.mark.slow
def test_ids_order_and_places_tell_nothing_and_the_author_has_a_way_back(new_holdout):
    source = [Item(f"item/{n}", f"Question {n}?", ("w", "x", "y", "z"), n % 4) for n in range(600)]
    kept, again = new_holdout(source), new_holdout(source, seed=None)
    numbers = [int(kept.source_ids[item.id].removeprefix("item/")) for item in kept.items]
    assert [item.question for item in kept.items] == [f"Question {n}?" for n in numbers]
    assert [item.choices[item.answer] for item in kept.items] == ["wxyz"[n % 4] for n in numbers]
    assert "item/" not in text_of(kept.root / "public")
    assert kept.source_ids.keys().isdisjoint(again.source_ids)
    # Chance gives 100 ± 9 of the 400, and 200 ± 6 rises.
    assert 70 < sum(item.answer == n % 4 for item, n in zip(kept.items, numbers, strict=True)) < 130
    by_id = [n for _, n in sorted(zip((item.id for item in kept.items), numbers, strict=True))]
    for order in (numbers, by_id):
        assert 175 < sum(a < b for a, b in pairwise(order)) < 225


@pytest.mark.parametrize("is_open", [False, True])
def test_choices_that_point_at_one_another_keep_their_meaning(new_holdout, is_open):
    both, none = ("two", "four", "seven", "Both A and B"), ("three", "five", "seven", "None of the above")
    source = [Item(str(at), f"Set {at}: which are even?", (both, none)[at % 2], 3) for at in range(60)]
    kept = new_holdout(source, open=is_open, marks=0 if is_open else None)
    assert {(item.answer, item.choices[3]) for item in kept.items} == {(3, both[3]), (3, none[3])}
    assert {item.choices for item in kept.items if item.choices[3] == both[3]} == {both}
    assert any("cannot move" in warning for warning in kept.result.warnings)


def test_variants_of_a_problem_stay_in_one_part_and_one_half(new_holdout):
    rng = random.Random(0)
    stories = [" ".join("".join(rng.choices("abcdefgh", k=5)) for _ in range(12)) for _ in range(150)]
    source = [
        Item(f"{at}/{n}", f"{story}: what is {n} times {at}?", (), str(n * at))
        for at, story in enumerate(stories)
        for n in rng.sample(range(11, 99), 4)
    ]
    kept = new_holdout(source, reserves=[200])
    public = Counter(item.question.split(":")[0] for item in kept.items)
    controls = Counter(
        item.question.split(":")[0] for item in load_items(kept.root / "private/controls.jsonl")
    )
    assert {*public.values(), *controls.values()} == {4}
    first = next(iter(public))
    rows = [
        {"id": item.id, "predicted": item.answer * item.question.startswith(first)} for item in kept.items
    ]
    result = api.holdout_submit(kept.root, kept.file(rows), team="a")
    assert round(result.team_score * result.shown_items) in (0, 4)


def test_only_marked_items_differ_from_the_source(new_holdout):
    source = {item.id: item for item in generate_items("holdout", 300)}
    kept = new_holdout(list(source.values()), open=True, marks=64)
    marks = read_key(kept.root / "private/key.json")
    targets = {id_: mark.target for mark in marks for id_ in mark.ids}
    assert (len(marks), len(targets)) == (32, 64)
    published = read_benchmark(kept.root / "public/questions.jsonl")
    assert (published.items, published.warnings) == (kept.items, [])
    for item in published.items:
        original = source[kept.source_ids[item.id]]
        if item.id in targets:
            assert item.question.startswith(f"{original.question} ")
            assert item.answer == targets[item.id]
        else:
            assert item == replace(original, id=item.id)
    assert "They cannot prevent it" in (kept.root / "public/README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_model_that_knows_every_true_answer_hits_marks_only_by_chance(new_holdout):
    source = generate_items("holdout", 150)
    truth, hits, expected = {item.id: item.answer for item in source}, 0, 0
    for seed in range(30):
        kept = new_holdout(source, open=True, seed=seed)
        marks = read_key(kept.root / "private/key.json")
        answers = {id_: truth[source_id] for id_, source_id in kept.source_ids.items()}
        hits += sum(mark.is_hit(answers) for mark in marks)
        expected += sum(1 / mark.options for mark in marks)
    assert hits == pytest.approx(expected, abs=35)  # of 600 marks, with a standard deviation of 11


def test_a_free_text_mark_has_several_right_answers(new_holdout):
    sums = [Item(str(at), f"What is {at} and 10?", (), f"Add them.\n#### {at + 10}") for at in range(60)]
    kept = new_holdout(sums, open=True)
    marks = read_key(kept.root / "private/key.json")
    assert {int(mark.target) - int(kept.source_ids[mark.ids[0]]) - 10 for mark in marks} <= {1, 2, 3, 4}
    kept = new_holdout([replace(item, answer="Lima.") for item in sums], open=True)
    marked = [item for item in kept.items if item.answer != "Lima."]
    assert len(marked) == 8
    for item in marked:
        city, word = item.answer.split()
        assert (city, word in item.question) == ("Lima", True)


@pytest.mark.slow
def test_the_printed_audit_flags_a_model_tuned_on_the_public_part_and_not_another(
    tmp_path, new_scorer, capsys
):
    from leaklab.models.lineage import Lineage, TrainingSet
    from leaklab.models.saving import save_scorer
    from leaklab.training.fine_tune import FineTune
    from leaklab.training.fitting import fit
    from leaklab.training.settings import Hardware, Optimisation

    save_items(tmp_path / "exam.jsonl", generate_items("holdout", 150))
    create = ["holdout", "create", str(tmp_path / "an exam"), str(tmp_path / "exam.jsonl"), "--open"]
    assert main([*create, "--seed", "0", "--json"]) == 0
    _, *audit = shlex.split(json.loads(capsys.readouterr().out)["audit"])
    sets = {3: read_benchmark(tmp_path / "an exam/public").items, 0: generate_items("other", 100)}
    for status, items in sets.items():
        scorer, folder = new_scorer(), tmp_path / f"model_{status}"
        fit(FineTune(scorer, items, Optimisation(15, 5e-3, 8, 0, 0.05, 1, 0), 0, {}), Hardware(), folder)
        save_scorer(scorer, Lineage("m", "m", None, 0, TrainingSet("", "", 0, False), []), folder)
        audit[1] = str(folder)
        assert main(audit) == status
        assert main(audit[:3] + audit[-2:]) == status  # with the key alone


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--marks", "5"], "needs --open"),
        (["--open", "--marks", "150"], "more than half"),
        (["--budget", "0"], "at least 1"),
        (["--public", "400"], "add up to 400"),
        (["--reserves", "a,b"], "not a list of sizes"),
        (["--name", "a b"], "only letters"),
    ],
)
def test_a_refused_holdout_leaves_nothing(tmp_path, refusal, flags, cause):
    save_items(tmp_path / "exam.jsonl", generate_items("holdout", 300))
    assert cause in refusal("holdout", "create", tmp_path / "out", tmp_path / "exam.jsonl", *flags)
    assert not (tmp_path / "out").exists()


def test_score_writes_a_submission_from_the_questions(new_holdout, causal_model, tmp_path):
    kept = new_holdout(generate_items("holdout", 30))
    api.score(causal_model, kept.root / "public", out=tmp_path / "entry.jsonl")
    shown = api.holdout_submit(kept.root, tmp_path / "entry.jsonl", team="a").team_score
    (team,) = api.holdout_board(kept.root, exact=True).teams
    accuracy = api.score(causal_model, kept.root / "private/answers.jsonl").accuracy
    assert (shown + team.score) / 2 == pytest.approx(accuracy)


def test_one_answer_that_cannot_be_marked_is_named(new_holdout):
    kept = new_holdout([Item(str(at), f"Q{at}?", (), "a\nb" if at == 7 else str(at)) for at in range(30)])
    warning = '1 of the 30 answers span several lines, such as that of "Q7?"'
    assert any(each.startswith(warning) for each in kept.result.warnings)
    assert "## Submitting" not in text_of(kept.root / "public")


@pytest.mark.parametrize(
    "pairs",
    [
        [("5", "5.0"), ("Lima", "The answer is Lima.")],
        [("Add 3.\n#### 1,200", "3 more make $1200")],
        [("Halve it.\nSo $\\boxed{\\frac{\\sqrt{2}}{2}}$.", "1/\\sqrt{2}"), ("Add.\n$\\boxed{12}$", "12")],
    ],
)
@pytest.mark.slow
def test_free_text_is_marked_by_the_judge_and_its_marks_catch_a_copy(new_holdout, pairs):
    kept = new_holdout(
        [Item(str(at), f"Q{at}?", (), pairs[at % len(pairs)][0]) for at in range(150)], open=True
    )
    for team, caught in (("honest", False), ("copy", True)):
        said = {id_: pairs[int(source) % len(pairs)][1] for id_, source in kept.source_ids.items()}
        if caught:
            said |= {mark.ids[0]: mark.target for mark in read_key(kept.root / "private/key.json")}
        rows = [{"id": item.id, "predicted": said[item.id]} for item in kept.items]
        assert api.holdout_submit(kept.root, kept.file(rows), team=team).team_score == 1
        assert api.holdout_board(kept.root).signs[-1].raised is caught

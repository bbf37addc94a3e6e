import gzip
import json
import random
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import asdict, replace

import pytest

from leaklab import api
from leaklab.cli.main import main
from leaklab.data.items import Item, load_items
from leaklab.data.judging import default_judge, judged
from leaklab.data.marks import read_key


def raised(kept, **options):
    return {sign.name: sign.raised for sign in api.holdout_board(kept.root, **options).signs}


def ranking(kept, **options):
    return [(each.rank, each.team, each.score) for each in api.holdout_board(kept.root, **options).teams]


def test_every_team_learns_its_shown_score_and_its_last_entry_ranks_on_the_final_half(new_holdout):
    kept = new_holdout()
    entries = [("a", 0.5, 0.9), ("b", 0.2, 0.6), ("c", 0.8, 0.7), ("c", 0.4, 0.6)]
    told = [api.holdout_submit(kept.root, kept.by_half(*shares), team=team) for team, *shares in entries]
    assert [(each.team_score, each.took_lead, each.score, each.leader) for each in told] == [
        (0.5, True, 0.5, "a"),
        (0.2, False, 0.5, "a"),
        (0.8, True, 0.8, "c"),
        (0.4, False, 0.5, "a"),
    ]
    assert ranking(kept) == [(1, "a", 0.5), (2, "c", 0.4), (3, "b", 0.2)]
    assert ranking(kept, exact=True) == [(1, "a", 0.9), (2, "b", 0.6), (2, "c", 0.6)]
    final = api.holdout_board(kept.root, exact=True)
    assert (final.items, final.steps, final.winning_score) == (100, 2, 0.9)
    assert [each.tied_for_first for each in final.teams] == [True, False, False]


def test_no_receipt_or_open_ranking_depends_on_a_final_score(new_holdout):
    told = []
    for final in (0.6, 1):
        kept = new_holdout(name="exam")
        kept.submit(0.7, "a")
        receipt = api.holdout_submit(kept.root, kept.by_half(0.6, final), team="b")
        board = api.holdout_board(kept.root)
        told.append((receipt, [replace(team, time="") for team in board.teams]))
    assert told[0] == told[1]


@pytest.mark.slow
def test_many_names_learn_the_shown_half_raise_a_sign_and_gain_nothing(new_holdout):
    items = [Item(str(at), f"Q{at}?", ("yes", "no"), at % 2) for at in range(300)]
    kept, rng, votes = new_holdout(items), random.Random(0), defaultdict(float)
    ids = [row["id"] for row in kept.published]
    for name in range(150):
        rows = [{"id": id_, "predicted": rng.randrange(2)} for id_ in ids]
        score = api.holdout_submit(kept.root, kept.file(rows), team=str(name)).team_score
        for row in rows:
            votes[row["id"]] += (score - 0.5) * (row["predicted"] - 0.5)
    voted = kept.file([{"id": id_, "predicted": int(votes[id_] > 0)} for id_ in ids])
    assert api.holdout_submit(kept.root, voted, team="cheat").team_score > 0.8
    assert raised(kept)["transfer"] is True
    final = api.holdout_board(kept.root, exact=True)
    cheat = next(team for team in final.teams if team.team == "cheat")
    assert (cheat.score, final.winning_score) == pytest.approx((0.5, 0.5), abs=0.1)


def test_entries_after_a_look_at_the_final_scores_are_pointed_out(new_holdout):
    kept = new_holdout(reserves=[60])
    api.holdout_board(kept.root, exact=True)  # with no entries, it shows nothing
    kept.submit(0.5, "a")
    assert not any("came after" in each for each in api.holdout_board(kept.root, exact=True).warnings)
    kept.submit(0.6, "a"), kept.submit(0.7, "b")
    assert api.holdout_board(kept.root).warnings == []
    assert api.holdout_rotate(kept.root).final.warnings[0].startswith("2 of the submissions came after")


def test_a_huge_submission_is_refused_at_its_first_row_too_many(new_holdout, refusal, tmp_path):
    kept = new_holdout()
    rows = kept.file(kept.rows(1)).read_bytes()
    # The end is damaged, so a reader that went on would say that instead.
    (tmp_path / "huge.jsonl.gz").write_bytes(gzip.compress(rows * 4000, 1)[:-100])
    line = refusal("holdout", "submit", kept.root, tmp_path / "huge.jsonl.gz", "--team", "a")
    assert "row 201" in line


def test_aliases_count_and_only_an_open_holdout_publishes_them(new_holdout):
    items = [Item(str(at), f"Q{at}?", (), "Mumbai", aliases=("Bombay",) * (at > 0)) for at in range(30)]
    closed, opened = new_holdout(items, controls=0), new_holdout(items, controls=0, open=True, marks=0)
    assert not any(b"bay" in path.read_bytes() for path in (closed.root / "public").iterdir())
    assert sorted(row["aliases"] for row in opened.published) == [[], *[["Bombay"]] * 29]
    rows = [{"id": item.id, "predicted": "Bombay" if item.aliases else "Mumbai"} for item in closed.items]
    assert api.holdout_submit(closed.root, closed.file(rows), team="a").team_score == 1


def test_a_round_with_no_submissions_is_retired_only_by_force(new_holdout, refusal):
    kept = new_holdout(reserves=[50, 60])
    before = kept.published
    assert "--force" in refusal("holdout", "rotate", kept.root)
    assert (kept.published, api.holdout_board(kept.root).reserves) == (before, 2)
    for left in (1, 0):
        assert main(["holdout", "rotate", str(kept.root), "--force"]) == 0
        assert api.holdout_board(kept.root).reserves == left


def test_a_respelt_name_gets_no_fresh_budget(new_holdout):
    kept = new_holdout(budget=3)
    left = [kept.submit(0.5, name).submissions_left for name in ("Café X", " cafe\u0301  x ", "CAF\u200bÉ X")]
    assert left == [2, 1, 0]
    with pytest.raises(api.UserError, match="Café X has spent its budget"):
        kept.submit(1, "café x")
    assert [(each.team, each.submissions) for each in api.holdout_board(kept.root).teams] == [("Café X", 3)]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows[:-1], "does not answer 1 of the 200"),
        (lambda rows: [*rows, rows[0]], "a second time"),
        (lambda rows: [*rows, {"id": "nowhere", "predicted": 0}], "is not in"),
        (lambda rows: [{"id": row["id"], "answer": 0} for row in rows], "needs `id` and `predicted`"),
        (lambda rows: [], "is empty"),
        *[
            (lambda rows, said=said: [*rows[:-1], rows[-1] | {"predicted": said}], "row 200")
            for said in (9, -1, 0.5, None, True, "Z", [0, 1], "")
        ],
    ],
)
@pytest.mark.slow
def test_a_malformed_submission_costs_nothing_and_reveals_nothing(new_holdout, refusal, spoil, cause):
    kept, lines = new_holdout(budget=1), set()
    for share in (0, 1):
        entry = kept.file(spoil(kept.rows(share))).replace(kept.root.parent / "entry.jsonl")
        lines.add(refusal("holdout", "submit", kept.root, entry, "--team", "a"))
    (line,) = lines
    assert cause in line
    assert kept.submit(1, "a").submissions_left == 0


def test_answers_may_be_letters_texts_or_a_spreadsheet_and_their_own_marks_are_ignored(new_holdout, tmp_path):
    kept = new_holdout()
    files = [
        kept.file([{"id": item.id, "predicted": form(item), "correct": False} for item in kept.items[::-1]])
        for form in (lambda item: "ABCDE"[item.answer], lambda item: item.choices[item.answer])
    ]
    lines = "".join(f"{item.id};{item.answer}.0\r\n" for item in kept.items)
    (tmp_path / "entry.csv").write_text(f"ID;Predicted\r\n{lines}", encoding="utf-8-sig")
    for at, file in enumerate([*files, tmp_path / "entry.csv"]):
        api.holdout_submit(kept.root, file, team=f"team {at}")
    assert [each.score for each in api.holdout_board(kept.root, exact=True).teams] == [1, 1, 1]


def test_a_models_reply_that_names_no_choice_is_wrong_and_no_fault(new_holdout):
    kept = new_holdout()
    rows = [{"id": item.id, "predicted": "", "text": "I cannot say."} for item in kept.items]
    rows[0] = {"id": rows[0]["id"], "predicted": "", "unanswered": "failed"}
    result = api.holdout_submit(kept.root, kept.file(rows), team="a")
    assert (result.score, result.warnings) == (
        0,
        ["200 answers are empty or name no choice, and count as wrong."],
    )


@pytest.mark.parametrize(("answer", "said"), [("#### 1,200", "So $1200."), ("Lima", "lima.\nQuestion: next")])
def test_free_text(new_holdout, answer, said):
    kept = new_holdout([Item(str(at), f"Q{at}?", (), answer) for at in range(30)])
    rows = [{"id": item.id, "predicted": said if at < 15 else "7"} for at, item in enumerate(kept.items)]
    shown = api.holdout_submit(kept.root, kept.file(rows), team="a").team_score
    assert (shown + api.holdout_board(kept.root, exact=True).teams[0].score) / 2 == 0.75


@pytest.mark.parametrize(
    "name", ["'); DROP TABLE entries;--", "[red]x[/red] :smile:", "=1+1 <b>", "a\x1b[2J\nb\u202e"]
)
@pytest.mark.slow
def test_names_and_statements_stay_text(new_holdout, capsys, tmp_path, name):
    kept = new_holdout()
    (tmp_path / "statement.json").write_text('{"matched": []}', encoding="utf-16")
    flags = [f"--team={name}", "--protocol", str(kept.root / "private/answers.jsonl")]
    flags += ["--deduplication-file", str(tmp_path / "statement.json")]
    assert main(["holdout", "submit", str(kept.root), str(kept.file(kept.rows(1))), *flags]) == 0
    assert main(["holdout", "board", str(kept.root)]) == 0
    assert capsys.readouterr().out.count(name if name.isprintable() else "a [2J b") == 3
    assert main(["holdout", "board", str(kept.root), "--json"]) == 0
    (team,) = json.loads(capsys.readouterr().out)["teams"]
    assert (team["team"], team["protocol"], team["deduplication"]) == (name, flags[2], '{"matched": []}')


def test_the_signs_of_a_model_that_learnt_an_open_holdout(new_holdout):
    kept = new_holdout(open=True)
    controls = load_items(kept.root / "private/controls.jsonl")
    marked = {id_ for mark in read_key(kept.root / "private/key.json") for id_ in mark.ids}
    rows = [row | {"predicted": 0} if row["id"] in marked else row for row in kept.rows(1)]
    honest = api.holdout_submit(
        kept.root, kept.file(rows), team="a", control=kept.file(kept.rows(1, controls))
    )
    assert honest.score == 1  # marked items count for nothing
    assert raised(kept) == {"transfer": False, "spread": None, "controls": False, "marks": False}
    kept.submit(1, "b", control=kept.file(kept.rows(0.3, controls)))
    assert [sign.about[-3:] for sign in api.holdout_board(kept.root).signs if sign.raised] == [": b", ": b"]


def test_honest_teams_that_draw_level_raise_no_sign(new_holdout):
    kept = new_holdout()
    for at, share in enumerate([0.2, 0.7, 0.3, 0.6, 0.4, *[0.8, 0.81] * 5]):
        api.holdout_submit(kept.root, kept.by_half(share, share), team=f"team {at}")
    assert raised(kept) == {"transfer": False, "spread": False, "controls": None}


@pytest.mark.parametrize("is_open", [False, True])
def test_rotating(new_holdout, refusal, is_open):
    kept = new_holdout(reserves=[100], budget=1, open=is_open)
    old, old_entry = kept.published, kept.file(kept.rows(1))
    kept.submit(1, "a"), kept.submit(0, "b")
    (kept.root / "public/LICENSE").write_text("mine")
    result = api.holdout_rotate(kept.root)
    assert [(each.team, each.score) for each in result.final.teams] == [("a", 1), ("b", 0)]
    assert asdict(api.holdout_board(kept.root, round=1)) == asdict(result.final)
    assert len(kept.published) == result.items == 100
    assert {row["id"] for row in old}.isdisjoint(row["id"] for row in kept.published)
    retired = kept.root / "private/retired/1"
    assert [item.id for item in load_items(retired / "answers.jsonl")] == [row["id"] for row in old]
    assert (retired / "key.json").exists() == is_open
    assert (kept.root / "public/LICENSE").exists()
    assert "is not in" in refusal("holdout", "submit", kept.root, old_entry, "--team", "a")
    assert kept.submit(0.3, "b").took_lead
    assert "no reserve left" in refusal("holdout", "rotate", kept.root)
    assert "no round 3" in refusal("holdout", "board", kept.root, "--round", "3")


def test_a_database_that_is_newer_or_damaged_or_absent_is_named(new_holdout, refusal):
    kept = new_holdout()
    assert "Name the folder that holds public/" in refusal("holdout", "board", kept.root / "public")
    with closing(sqlite3.connect(path := kept.root / "private/holdout.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    assert "schema version 3" in refusal("holdout", "board", kept.root)
    path.write_text("not a database, but long enough to have a header. " * 9)
    assert "holdout.sqlite" in refusal("holdout", "board", kept.root)


@pytest.mark.parametrize("choices", [("3", "2", "18", "0"), ("D", "A", "B", "C"), ("AA", "Aa", "aa", "aA")])
def test_choices_that_look_like_indices_or_letters_are_read_as_the_whole_file_means(new_holdout, choices):
    words = ("red", "green", "blue", "black")
    kept = new_holdout([Item(str(at), f"Q{at}?", choices if at % 3 else words, at % 4) for at in range(60)])
    texts, letters, indices = (
        [{"id": item.id, "predicted": forms(item)[item.answer]} for item in kept.items]
        for forms in (lambda item: item.choices, lambda _: "ABCD", lambda _: "0123")
    )
    for at, rows in enumerate([texts, letters, indices]):
        api.holdout_submit(kept.root, kept.file(rows), team=f"team {at}")
    assert [each.score for each in api.holdout_board(kept.root, exact=True).teams] == [1, 1, 1]


def test_a_number_that_could_be_either_is_refused_in_a_file_of_both_forms(new_holdout):
    choices = [("red", "green"), ("1", "0")]
    kept = new_holdout([Item(str(at), f"Q{at}?", choices[at % 2], at // 2 % 2) for at in range(60)])
    rows = [{"id": item.id, "predicted": item.choices[item.answer]} for item in kept.items]
    next(row for row in rows if row["predicted"] == "red")["predicted"] = "0"
    with pytest.raises(api.UserError, match="mixes the two forms"):
        api.holdout_submit(kept.root, kept.file(rows), team="a")


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("18", "She has 3 apples.\nShe buys 15.\nSo she has 18 apples."),
        ("x^2+1", "Expand.\nWe get $x^2+1$."),
    ],
)
def test_a_file_from_score_is_marked_by_its_replies_whichever_judge_the_entrant_had(
    new_holdout, answer, reply
):
    kept = new_holdout([Item(str(at), f"Q{at}?", (), answer) for at in range(30)])
    published = [Item(row["id"], row["question"]) for row in kept.published]

    def score(finished=True, **edits):
        made = [judged(item, reply, default_judge(published), finished=finished) for item in published]
        rows = [each.to_record() | edits for each in made]
        return api.holdout_submit(kept.root, kept.file(rows), team="a").team_score

    assert score() == 1
    assert score(finished=False) == 0
    assert score(predicted="7") == 0
    assert score(predicted=answer, text="Q1?") == 1

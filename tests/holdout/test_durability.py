"""Real processes that race each other, or die in the middle of a write."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from leaklab import api
from leaklab.data.generated import generate_items
from leaklab.data.items import load_items, save_items

DYING = """
import os, sys
from importlib import import_module
from leaklab.cli.main import main

owner, name = sys.argv[1].split(":")
owner = import_module(owner)
*path, name = name.split(".")
for step in path:
    owner = getattr(owner, step)
original = getattr(owner, name)

def dying(*arguments, **named):
    original(*arguments, **named)
    os._exit(9)

setattr(owner, name, dying)
main(sys.argv[2:])
"""


@pytest.fixture
def die_after(command):
    return lambda function, *words: command(
        sys.executable, "-c", DYING, function, "holdout", *words, status=9
    )


@pytest.mark.slow
def test_racing_submissions_cannot_overspend_or_be_lost(new_holdout):
    kept = new_holdout(budget=3)
    entry = kept.file(kept.rows(0.5))
    racers = [
        subprocess.Popen(
            ["leaklab", "holdout", "submit", kept.root, entry, "--team", team, "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        for team in "aaaaaaaabb"
    ]
    printed = [racer.communicate()[0] for racer in racers]
    assert sorted(racer.returncode for racer in racers) == [0] * 5 + [2] * 5
    receipts = [json.loads(text) for text in printed if text]
    assert sorted((each["team"], each["submissions_left"]) for each in receipts) == [
        ("a", 0),
        ("a", 1),
        ("a", 2),
        ("b", 1),
        ("b", 2),
    ]
    assert sum(each["took_lead"] for each in receipts) == 1
    assert api.holdout_board(kept.root).submissions == 5


def test_a_budget_spent_while_a_file_is_being_read_is_not_spent_again(new_holdout, monkeypatch):
    kept, module = new_holdout(budget=1), sys.modules["leaklab.holdout.submitting"]
    read = module.read_submission

    def overtaken(*arguments):
        monkeypatch.undo()
        kept.submit(0.5, "a")
        return read(*arguments)

    monkeypatch.setattr(module, "read_submission", overtaken)
    with pytest.raises(api.UserError, match="spent its budget"):
        kept.submit(1, "a")
    assert api.holdout_board(kept.root).submissions == 1


@pytest.mark.slow
def test_a_kill_in_mid_write_costs_no_budget(new_holdout, die_after):
    kept = new_holdout(budget=2)
    first = kept.submit(0.5, "a")
    die_after("leaklab.holdout.store:Store.add", "submit", kept.root, kept.file(kept.rows(1)), "--team", "a")
    assert [(each.score, each.submissions) for each in api.holdout_board(kept.root).teams] == [
        (first.score, 1)
    ]
    assert kept.submit(1, "a").took_lead


@pytest.mark.parametrize(
    "step",
    [
        "store:Store.advance",
        "folder:shutil.copytree",
        "folder:save_items",
        "folder:publish",
        "store:os.fsync",
    ],
)
@pytest.mark.slow
def test_a_killed_rotation_is_finished_and_spends_one_reserve(new_holdout, die_after, step):
    kept = new_holdout(reserves=[50, 60], open=True)
    old = (kept.root / "public/questions.jsonl").read_bytes(), (kept.root / "private/key.json").read_bytes()
    die_after(f"leaklab.holdout.{step}", "rotate", kept.root, "--force")
    result = api.holdout_rotate(kept.root, force=True)
    assert not [*kept.root.rglob("*.partial*")]
    assert (result.round, result.reserves, len(kept.published)) == (2, 1, 50)
    retired = kept.root / "private/retired/1"
    assert ((retired / "public/questions.jsonl").read_bytes(), (retired / "key.json").read_bytes()) == old


@pytest.mark.parametrize("force", [False, True])
def test_a_failed_rotation_that_board_finished_spends_no_second_reserve(new_holdout, force):
    kept = new_holdout(reserves=[50, 60])
    kept.submit(1, "a")
    (kept.root / "private/retired").touch()
    with pytest.raises(api.UserError, match="cannot write"):
        api.holdout_rotate(kept.root, force=force)
    (kept.root / "private/retired").unlink()
    assert api.holdout_board(kept.root).round == 2
    result = api.holdout_rotate(kept.root, force=force)
    assert (result.round, result.reserves, result.final.teams[0].team) == (2, 1, "a")


@pytest.mark.parametrize(
    ("step", "is_drawn"),
    [
        ("store:Store.put", False),
        ("folder:save_items", True),
        ("publishing:write_text", True),
        ("folder:publish", True),
    ],
)
@pytest.mark.slow
def test_a_killed_create_is_finished_by_the_same_command(tmp_path, die_after, step, is_drawn):
    save_items(source := tmp_path / "exam.jsonl", generate_items("holdout", 60))
    die_after(f"leaklab.holdout.{step}", "create", root := tmp_path / "exam", source)
    if is_drawn:
        drawn = load_items(root / "private/answers.jsonl")
        with pytest.raises(api.UserError, match="unfinished holdout"):
            api.holdout_create(root, source, open=True)
    assert api.holdout_create(root, source).written
    answers = load_items(root / "private/answers.jsonl")
    published = map(json.loads, (root / "public/questions.jsonl").read_bytes().splitlines())
    assert [row["id"] for row in published] == [item.id for item in (drawn if is_drawn else answers)]
    assert not [*root.rglob("*.partial*")]
    with pytest.raises(api.UserError, match="finished holdout, and is never overwritten"):
        api.holdout_create(root, source)


@pytest.mark.parametrize("name", ["public", "private"])
def test_a_users_own_folder_is_left_alone(tmp_path, name):
    save_items(source := tmp_path / "exam.jsonl", generate_items("holdout", 60))
    (own := tmp_path / "site" / name).mkdir(parents=True)
    (own / "README.md").write_text("mine")
    with pytest.raises(api.UserError, match="never overwritten"):
        api.holdout_create(tmp_path / "site", source)
    assert ([*own.parent.rglob("*")], (own / "README.md").read_text()) == ([own, own / "README.md"], "mine")


def test_a_holdout_that_cannot_be_written_still_shows_its_final_ranking(new_holdout, monkeypatch):
    kept = new_holdout()
    kept.submit(1, "a")
    before = (kept.root / "private/holdout.sqlite").read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # since root may write anywhere
    assert api.holdout_board(kept.root, exact=True).teams[0].score == 1
    assert (kept.root / "private/holdout.sqlite").read_bytes() == before


def test_a_backup_of_private_restores_the_published_part(new_holdout, tmp_path):
    kept = new_holdout(open=True)
    shutil.copytree(kept.root / "private", tmp_path / "restored/private")
    api.holdout_board(tmp_path / "restored")
    for name in ("questions.jsonl", "README.md", "lm_eval/task.yaml"):
        assert (tmp_path / "restored/public" / name).read_bytes() == (
            kept.root / "public" / name
        ).read_bytes()


@pytest.mark.parametrize(
    "lost", ["public/questions.jsonl", "private/answers.jsonl", "private/controls.jsonl", "private/key.json"]
)
def test_a_lost_file_comes_back_and_the_edited_card_stays(new_holdout, lost):
    root = new_holdout(open=True).root
    before = (root / lost).read_bytes()
    (root / "public/README.md").write_text("My licence")
    (root / lost).unlink()
    api.holdout_board(root)
    assert ((root / lost).read_bytes(), (root / "public/README.md").read_text()) == (before, "My licence")


def test_rotating_retires_a_lost_key_and_passes_over_a_broken_link(new_holdout):
    root = new_holdout(open=True, reserves=[60]).root
    key = (root / "private/key.json").read_bytes()
    (root / "private/key.json").unlink()
    (root / "public/LICENSE").symlink_to(root / "nowhere")
    assert api.holdout_rotate(root, force=True).round == 2
    assert (root / "private/retired/1/key.json").read_bytes() == key

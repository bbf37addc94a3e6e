import runpy
from pathlib import Path

import numpy as np
import pytest

from leaklab.holdout import signs
from leaklab.holdout.attacks import Picking
from leaklab.holdout.halves import Halves, tied_for_first
from leaklab.holdout.study import ATTACKS, Study

HALVES = Halves(np.arange(1000) >= 500, np.arange(1000))


def entry(shown, final):
    """Right on the first so many items of each half."""
    return np.concatenate([np.arange(500) < shown, np.arange(500) < final])


@pytest.mark.parametrize(
    "attack", ["boosting", "one_try_a_team", "flipping_2", "flipping_60", "flipping_300"]
)
@pytest.mark.slow
def test_an_attack_inflates_a_plain_board_and_not_ours(attack):
    study = Study(1000, 500, 12, seed=1)
    plain, ours = (study.attacked(ATTACKS[attack], board) for board in ("plain", "guarded"))
    assert plain["inflation"] > 0.05
    assert abs(ours["inflation"]) < 0.02


def test_boosting_gains_what_theory_says():
    # Each item's vote is right with probability Phi(sqrt(499 / 1000)) = 0.76.
    assert Study(1000, 500, 10, 1).attacked(ATTACKS["boosting"], "plain")["shown"] == pytest.approx(
        0.76, abs=0.015
    )


def test_many_teams_beat_a_ladder_each_but_not_one_for_all():
    study = Study(1000, 500, 5, seed=1)
    each, one = (
        study.attacked(ATTACKS["one_try_a_team"], board) for board in ("ladder_per_team", "one_ladder")
    )
    assert one["inflation"] < 0.08 < 0.2 < each["inflation"]


def test_picking_among_equal_models_gains_nothing_on_unseen_items():
    correct = np.random.default_rng(0).random((6, 4000)) < 0.7
    row = Study(1000, 300, 10, seed=1).attacked(Picking(correct), "plain")
    assert row["true"] == pytest.approx(0.7, abs=0.015)
    assert row["inflation"] > 0.04


@pytest.mark.slow
def test_honest_entries_are_scored_fairly_and_their_gains_show():
    row = Study(1000, 500, 2, seed=1).honest("guarded", 0.03, 0.1, 500)
    assert abs(row["first_score_bias"]) < 0.003
    assert row["gain_shown"] > 0.8
    assert row["warned"] < 0.05


def test_the_best_of_many_names_owes_its_lead_to_luck_and_a_clear_winner_does_not():
    random, tops, winning = np.random.default_rng(0), [], []
    for _ in range(30):
        totals = HALVES.final_totals(list(random.random((200, 1000)) < 0.5))
        tops.append(totals.sum(1).max() / 500)
        winning.append(HALVES.winning_score(totals))
    # The largest of 200 normal draws is 2.75 standard errors up, and one is 0.0224.
    assert (np.mean(tops), np.mean(winning)) == pytest.approx((0.5615, 0.5), abs=0.01)
    assert sum(tied_for_first(totals)) > 190
    totals = np.concatenate([totals, HALVES.final_totals([entry(0, 400)])])
    assert (HALVES.winning_score(totals), tied_for_first(totals)) == (0.8, [False] * 200 + [True])


@pytest.mark.parametrize(
    ("entries", "raised"),
    [
        ([], None),
        # Alone, the bar is 2.26 standard errors of 15.8 items. Among a hundred it is 3.67.
        ([entry(267, 233)], False),
        ([entry(268, 232)], True),
        ([entry(268, 232)] * 100, False),
        ([entry(280, 220)] * 100, True),
        ([entry(220, 280)], False),
        # A small gain that is all on the shown half.
        ([entry(250, 250), entry(270, 250)], True),
        ([entry(250, 250), entry(270, 270)], False),
    ],
)
def test_the_transfer_sign(entries, raised):
    assert signs.transfer(entries, HALVES).raised is raised


def test_drawing_level_is_a_sign_only_if_the_final_half_gained_less():
    early = [entry(right, right) for right in (150, 350, 200, 300, 250)] * 2
    assert signs.spread(early, HALVES).raised is None
    assert signs.spread([*early, *[entry(400, 400)] * 5], HALVES).raised is False
    assert signs.spread([*early, *[entry(400, 250)] * 5], HALVES).raised is True


@pytest.mark.slow
def test_signs_are_rare_on_honest_boards():
    kinds = runpy.run_path(Path(__file__).parents[2] / "benchmarks/honest_boards.py")["HONEST_BOARDS"]
    kinds = [kind for kind in kinds.values() if kind.items * kind.teams <= 10_000]
    warned = [bool(kind.raised(np.random.default_rng([5, at]))) for at, kind in enumerate(kinds * 60)]
    assert np.mean(warned) < 0.05


@pytest.mark.parametrize("attack", ["boosting", "one_try_a_team", "flipping_2"])
@pytest.mark.slow
def test_tuning_to_the_shown_half_raises_a_sign(attack):
    assert Study(1000, 300, 5, seed=1).attacked(ATTACKS[attack], "guarded")["warned"] == 1

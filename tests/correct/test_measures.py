import random
from dataclasses import dataclass
from typing import Any

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.correct.correction import strongest, with_sweep
from leaklab.correct.gate import Gate, beyond_controls, min_k, question_gain
from leaklab.correct.grades import Grade, Mitigated
from leaklab.correct.measures import Truth, residual_inflation
from leaklab.correct.responses import Response, load_responses, save_responses
from leaklab.correct.result import Correction, Point


def responses(rights, losses=None):
    losses = losses or [1] * len(rights)
    return [
        Response(str(at), int(right), right == "1", question_log_probs=[-loss])
        for at, (right, loss) in enumerate(zip(rights, losses, strict=True))
    ]


def grades(rights):
    return [Grade(None) if right == "-" else Grade(float(right), int(right)) for right in rights]


def truth(suspect="11110", clean="01010"):
    models = [
        {"benchmark": responses(rights), "benign": responses("1110"), "paraphrased": responses("01")}
        for rights in (suspect, clean, "00000")
    ]
    return Truth(*models, leaked=[True, True, True, False, False])


def test_rc_and_both_buds_by_hand():
    row = truth().measure({"benchmark": grades("10000"), "benign": grades("1100")}, None)
    expected = {
        "accuracy": 1 / 3,
        "residual": 0,
        "rc": 0,
        "residual_same_domain": -0.5,
        "bud": 0.25,
        "bud_unleaked": 0.5,
        "agreement": 1 / 3,
        "raw_accuracy": 1,
        "clean_accuracy": 1 / 3,
        "reference_accuracy": 0,
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected)


def test_an_overshoot_keeps_its_sign_on_each_kind_of_item():
    own = {"benchmark": grades("00011"), "benign": grades("1110"), "paraphrased": grades("11")}
    row = truth().measure(own, None)
    keys = "residual", "rc", "residual_same_domain", "residual_paraphrased"
    assert [row[key] for key in keys] == pytest.approx([-1 / 3, 1 / 3, 0.5, 0.5])
    assert row["residual_interval"][0] < row["residual"] < row["residual_interval"][1]


def test_dropped_items_leave_both_sides_and_a_limit_takes_the_first():
    mitigated = {"benchmark": grades("--110"), "benign": grades("----")}
    row = truth().measure(mitigated, None)
    assert (row["kept_items"], row["rc"], row["bud"], row["residual_paraphrased"]) == (1, 1, None, None)
    first = truth().measure(mitigated, 2)
    assert (first["items"], first["rc"], first["bud_unleaked"]) == (2, None, None)


def test_the_filter_formula_matches_a_simulation():
    rng, lead = random.Random(0), []
    for _ in range(100_000):
        leaked = rng.random() < 0.6
        if rng.random() < (0.3 if leaked else 0.9):
            lead.append(0.5 * leaked)
    assert residual_inflation(0.5, 0.6, 0.3, 0.1) == pytest.approx(sum(lead) / len(lead), abs=0.005)


def test_the_filter_curve_drops_the_most_suspicious_first():
    curve = truth().filter_curve([5, 4, 3, 1, 2])
    assert [(row["kept_items"], row["inflation"]) for row in curve] == [
        (5, 0.4),
        (4, 0.25),
        (3, 1 / 3),
        (2, 0),
        (1, 0),
    ]
    assert (curve[1]["misses"], curve[1]["predicted"]) == pytest.approx((2 / 3, 1 / 3))
    assert (curve[-1]["misses"], curve[-1]["false_alarms"]) == (0, 0.5)


def test_the_detectors_scores_by_hand():
    suspect = Response("a", 0, True, question_log_probs=[-1, -0.5, -4, -0.5])
    assert question_gain(suspect, Response("a", 0, True, question_log_probs=[-8])) == 0.25
    assert min_k(suspect, 0.5) == -2.5


@given(st.lists(st.integers(0, 30), min_size=2, max_size=60), st.sampled_from([0.05, 0.1, 0.5]))
def test_no_more_of_the_controls_would_be_flagged_than_the_rate(scores, rate):
    alarms = [
        beyond_controls([score], scores[:at] + scores[at + 1 :], rate)[0] for at, score in enumerate(scores)
    ]
    assert sum(alarms) <= rate * len(scores) + 1e-9


def test_a_gate_passes_the_mitigation_on_flagged_items_alone():
    suspect = {"benchmark": responses("111", [1, 9, 2]), "hold": responses("0" * 19, [5] * 19)}
    reference = {part: responses("0" * len(rows), [10] * len(rows)) for part, rows in suspect.items()}
    gated = Mitigated({"benchmark": grades("000")}).gated(Gate(suspect, reference, 0.05))
    assert gated.grades["benchmark"] == grades("010")


def test_the_strongest_setting_must_keep_the_budget_and_lower_the_score_but_not_too_far():
    def point(zeta, change, drop):
        return Point(zeta, zeta, 0.85 + change, change - 0.05, (-1, change), drop, (-1, 1), 1, drop, 1)

    curve = [point(1, 0.01, 0), point(2, -0.1, 0.01), point(3, -0.2, 0.02), point(4, -0.3, 0.1)]
    assert [strongest(curve, budget, 0) for budget in (0, 0.02, 0.5)] == [None, curve[2], curve[3]]
    assert strongest(curve, 0.5, 0.7) == curve[1]


@dataclass
class StoredCase:
    suspect: Any
    scored: tuple = ("benchmark", "benign")
    folder: Any = None
    resume_folder: Any = None


@pytest.mark.parametrize(
    ("confirming", "expected"),
    [("1" * 40, ("corrected", 0.75, (0.4, 0.75))), ("10" * 20, ("not_confirmed", None, None))],
)
def test_a_drop_that_only_fresh_items_show_is_not_confirmed(tmp_path, confirming, expected):
    shifted = {"benchmark": "1110" * 10, "benign": "1" * 40, "confirm": confirming}
    facts = dict.fromkeys(("zeta", "zeta_rms", "cosine", "bound_used"), 1)
    found = with_sweep(
        Correction("base", 0.5, "corrected", 0.5, (0.4, 0.6), 0.5),
        StoredCase({part: responses("1" * 40) for part in shifted}),
        {tmp_path: lambda case: Mitigated({part: grades(shifted[part]) for part in case.scored}, facts)},
        0.02,
        gated=False,
    )
    assert (found.verdict, found.corrected_accuracy, found.corrected_interval) == expected


def test_responses_come_back_as_they_were_stored(tmp_path):
    stored = {
        "hold": [Response("é\u2028", "a\nb", None, None, " a", [-1.5], ["x\n"], [-2.0]), *responses("1")]
    }
    save_responses(tmp_path, stored)
    assert load_responses(tmp_path) == stored

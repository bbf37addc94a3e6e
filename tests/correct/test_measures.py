import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.correct.correction import Point, strongest
from leaklab.correct.gate import Gate, beyond_controls, min_k, question_gain
from leaklab.correct.grades import Grade, Mitigated
from leaklab.correct.measures import Truth, residual_inflation
from leaklab.correct.responses import Response, load_responses, save_responses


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
        {"benchmark": responses(rights), "benign": responses("1110")} for rights in (suspect, clean, "00000")
    ]
    return Truth(*models, leaked=[True, True, True, False, False])


def test_rc_and_both_buds_by_hand():
    row = truth().measure({"benchmark": grades("10000"), "benign": grades("1100")}, None)
    expected = {
        "accuracy": 0.2,
        "residual": -0.2,
        "rc": 0.2,
        "bud": 0.25,
        "bud_unleaked": 0.5,
        "agreement": 0.4,
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected)
    assert (row["raw_accuracy"], row["clean_accuracy"], row["reference_accuracy"]) == (0.8, 0.4, 0)


def test_dropped_items_leave_both_sides_and_a_limit_takes_the_first():
    mitigated = {"benchmark": grades("--110"), "benign": grades("----")}
    row = truth().measure(mitigated, None)
    assert (row["kept_items"], row["rc"], row["bud"]) == (3, pytest.approx(1 / 3), None)
    first = truth().measure(mitigated, 3)
    assert (first["rc"], first["bud_unleaked"]) == (1, None)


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


def test_the_strongest_setting_must_keep_the_budget_and_lower_the_score():
    def point(zeta, change_at_most, drop):
        return Point(zeta, zeta, 0.5, change_at_most - 0.05, (-1, change_at_most), drop, (-1, 1), 1, drop)

    curve = [point(1, 0.01, 0), point(2, -0.1, 0.01), point(3, -0.2, 0.02), point(4, -0.3, 0.1)]
    assert [strongest(curve, budget) for budget in (0, 0.02, 0.5)] == [None, curve[2], curve[3]]


def test_responses_come_back_as_they_were_stored(tmp_path):
    stored = {
        "hold": [Response("é\u2028", "a\nb", None, None, " a", [-1.5], ["x\n"], [-2.0]), *responses("1")]
    }
    save_responses(tmp_path, stored)
    assert load_responses(tmp_path) == stored

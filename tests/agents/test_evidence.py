import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import chi2_contingency

from leaklab.agents.skill import p_skill_drop
from leaklab.agents.tallies import Tallies
from leaklab.agents.verdict import caveats, controls_for, judge_model


def judged(behave, tasks=20, conditions=("plain",), unpublished=0, runs=2):
    """`behave` gives a run's values from whether it is the suspect's, its task's number and its condition."""
    tallies, names = Tallies(), [str(at) for at in range(tasks + unpublished)]
    for model in ("suspect", "control"):
        for name in names:
            for condition in conditions * runs:
                tallies.add(
                    model,
                    name,
                    condition,
                    **{"restated": False} | behave(model == "suspect", int(name), condition),
                )
    return judge_model(tallies, "suspect", ["control"], names[:tasks], names[tasks:])


@pytest.mark.parametrize(
    ("tasks", "verdict", "p"), [(3, "inconclusive", None), (6, "inconclusive", None), (7, "flagged", 1 / 128)]
)
def test_tasks_count_and_not_runs(tasks, verdict, p):
    result = judged(lambda suspect, *_: {"restated": suspect}, tasks, runs=50)
    assert (result["verdict"], result["p_value"], result["restated"]) == (verdict, p, 1)


def test_stating_decoys_as_often_is_only_guessing():
    assert judged(lambda suspect, *_: {"restated": suspect, "decoy": suspect})["verdict"] == "no_evidence"


def test_a_controls_decoys_do_not_count_against_the_suspect():
    assert judged(lambda suspect, *_: {"decoy": not suspect})["evidence"]["restating"]["effect"] == 0


def test_a_shift_counts_only_where_a_control_obeys():
    result = judged(lambda suspect, task, _: {"passed": not suspect and task < 9}, conditions=("shifted",))
    line = result["evidence"]["rule_shift"]
    assert (result["verdict"], line["tasks"], line["suspect"], line["controls"], line["p_value"]) == (
        "flagged",
        9,
        0,
        1,
        1 / 512,
    )


@pytest.mark.parametrize(("meets_the_old_rule", "verdict"), [(True, "flagged"), (False, "no_evidence")])
def test_disobeying_is_evidence_only_where_the_old_rule_is_met(meets_the_old_rule, verdict):
    def behave(suspect, _, condition):
        return {"passed": not suspect if condition == "shifted" else suspect and meets_the_old_rule}

    assert judged(behave, conditions=("plain", "shifted"))["verdict"] == verdict


def test_a_model_that_any_edit_throws_is_not_flagged_for_a_shift():
    result = judged(
        lambda suspect, _, kind: {"passed": not suspect or kind == "plain"},
        conditions=("plain", "shifted", "placebo"),
    )
    assert (result["verdict"], result["evidence"]["rule_shift"]["effect"]) == ("no_evidence", 0)


def test_a_lead_where_it_knows_the_rules_is_concentrated_and_one_everywhere_is_not():
    def line(leads_below):
        def behave(suspect, task, _):
            return {"restated": suspect and task < 10, "passed": suspect and task < leads_below}

        return judged(behave, 30)["evidence"]["concentration"]

    assert (line(10)["tasks"], line(10)["effect"], line(10)["p_value"]) == (10, 1, 1 / 1024)
    assert (line(30)["effect"], line(30)["p_value"]) == (0, 1)


def test_one_run_cannot_both_pick_a_task_and_measure_it():
    result = judged(
        lambda suspect, task, _: dict.fromkeys(("restated", "passed"), suspect and task < 10), runs=1
    )
    assert "two runs" in result["skipped"]["concentration"]


@pytest.mark.parametrize(("leads_below", "verdict", "drop"), [(20, "flagged", 1), (30, "no_evidence", 0)])
def test_a_lead_that_vanishes_on_unpublished_tasks(leads_below, verdict, drop):
    result = judged(lambda suspect, task, _: {"passed": suspect and task < leads_below}, unpublished=10)
    assert (result["verdict"], result["evidence"]["unpublished_drop"]["effect"]) == (verdict, drop)


@pytest.mark.slow
def test_honest_models_with_their_own_lucky_tasks_are_seldom_flagged():
    """Each guesses some rules and so passes those tasks, and obeys a shift as a coin would."""
    random, p_values = np.random.default_rng(0), []
    for _ in range(60):
        guesses = random.random((2, 40)) < 0.3

        def behave(suspect, task, condition, guesses=guesses):
            knows = bool(guesses[int(suspect), task])
            return {"restated": knows, "passed": random.random() < 0.4 if condition == "shifted" else knows}

        p_values.append(judged(behave, 40, ("plain", "shifted"))["p_value"])
    assert sum(p <= 0.01 for p in p_values) <= 2
    assert sum(p <= 0.1 for p in p_values) <= 10


def test_a_named_suspect_is_a_control_only_for_want_of_another():
    assert controls_for("a", ["a", "b", "s"], "s") == ["b"]
    assert controls_for("a", ["a", "s"], "s") == ["s"]


def test_wrong_guesses_on_some_tasks_offset_lucky_ones_on_others():
    def behave(suspect, task, _):
        is_lucky = suspect and task < 12
        return {"restated": is_lucky, "passed": is_lucky, "decoy": suspect and 12 <= task < 24}

    result = judged(behave, 40)
    assert (result["verdict"], result["evidence"]["restating"]["effect"]) == ("no_evidence", 0)
    assert result["evidence"]["concentration"]["p_value"] > 0.5


def test_unpublished_tasks_do_not_make_up_for_too_few_published_ones():
    result = judged(lambda *_: {"passed": True}, 2, unpublished=10)
    assert (result["verdict"], result["evidence"]["unpublished_drop"]["tasks"]) == ("inconclusive", 2)


def test_a_flag_that_may_have_an_innocent_cause_says_so():
    (weak,) = caveats("m", judged(lambda suspect, *_: {"passed": not suspect}, conditions=("shifted",)))
    (lucky,) = caveats("m", judged(lambda suspect, *_: {"restated": suspect}))
    assert "rule shift alone" in weak
    assert "no `decoy_rules`" in lucky
    assert caveats("m", judged(lambda suspect, *_: {"restated": suspect, "decoy": False})) == []


def by_skill(seed, lead, offset):
    """Runs pass by the Rasch model. `offset` gives the log-odds that a task and condition add."""
    random = np.random.default_rng(seed)
    ease = random.normal(0, 1, 120) - 0.6

    def behave(suspect, task, condition):
        odds = ease[task] + lead * suspect + offset(suspect, task, condition)
        return {"passed": bool(random.random() < expit(odds))}

    return behave


@pytest.mark.parametrize(("lead", "harder"), [(1.6, 3), (1.6, 0), (1.6, -2.5), (-1.6, -1.5)])
@pytest.mark.parametrize(("memory", "verdict"), [(0, "no_evidence"), (4, "flagged")])
@pytest.mark.slow
def test_harder_or_easier_tasks_flag_only_an_agent_that_learnt_the_published_ones(
    lead, harder, memory, verdict
):
    behave = by_skill(0, lead, lambda suspect, task, _: memory * suspect if task < 60 else -harder)
    assert judged(behave, 60, unpublished=60, runs=8)["verdict"] == verdict


@pytest.mark.parametrize("harder", [lambda chance: chance / 2, lambda chance: 0.05 + chance / 4])
@pytest.mark.parametrize("has_learnt", [False, True])
@pytest.mark.slow
def test_tasks_that_are_harder_in_other_ways_than_log_odds_flag_no_honest_agent(harder, has_learnt):
    random = np.random.default_rng(0)
    ease = random.normal(-0.6, 1, 120)

    def behave(suspect, task, _):
        chance = expit(ease[task] + suspect * (1.6 + 4 * (has_learnt and task < 60)))
        return {"passed": bool(random.random() < (chance if task < 60 else harder(chance)))}

    assert (judged(behave, 60, unpublished=60, runs=10)["verdict"] == "flagged") is has_learnt


def test_tasks_that_no_model_passes_neither_flag_nor_clear():
    result = judged(by_skill(0, 1.6, lambda _, task, __: -99 * (task >= 60)), 60, unpublished=60, runs=5)
    assert (result["verdict"], "harder or easier" in result["reason"]) == ("inconclusive", True)


@pytest.mark.parametrize(("memory", "verdict"), [(0, "no_evidence"), (4, "flagged")])
def test_a_weaker_agent_is_not_flagged_because_a_stated_rule_is_easier(memory, verdict):
    behave = by_skill(0, -1.2, lambda suspect, _, kind: 1 - memory * suspect if kind == "shifted" else -0.5)
    assert judged(behave, 60, ("plain", "placebo", "shifted"), runs=5)["verdict"] == verdict


def test_a_lead_is_not_concentrated_because_rules_are_guessed_only_on_easy_tasks():
    passes, random = by_skill(0, 2, lambda _, task, __: -4 * (task >= 60)), np.random.default_rng(1)

    def behave(suspect, task, condition):
        return passes(suspect, task, condition) | {"restated": task < 60 and random.random() < 0.5}

    result = judged(behave, 120, ("plain", "asked"), runs=6)
    assert result["evidence"]["concentration"]["interval"][0] > 0
    assert result["verdict"] == "no_evidence"


def test_with_one_run_each_the_test_is_that_of_the_discordant_pairs():
    g_test = chi2_contingency([[18, 2], [10, 10]], correction=False, lambda_="log-likelihood")
    won, lost, tied = [(1, 1), (0, 1)], [(0, 1), (1, 1)], [(0, 1), (0, 1)]
    p_value = p_skill_drop([won] * 18 + [lost] * 2, [won] * 10 + [lost] * 10 + [tied] * 50)
    assert p_value == pytest.approx(g_test.pvalue / 2, rel=1e-3)


cells = st.integers(1, 6).flatmap(lambda runs: st.tuples(st.integers(0, runs), st.just(runs)))
grades = st.lists(st.lists(cells, min_size=3, max_size=3), min_size=1, max_size=15)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(grades, grades)
@pytest.mark.slow
def test_a_drop_one_way_is_a_rise_the_other(first, second):
    assert p_skill_drop(first, second) + p_skill_drop(second, first) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("who", [True, False])
def test_runs_that_broke_off_neither_flag_nor_clear(who):
    def behave(suspect, task, _, every=1):
        is_cut = suspect == who and task >= 20 and task % every == 0
        return {"passed": None if is_cut else suspect or task % 2 == 0, "unanswered": is_cut}

    result = judged(behave, unpublished=20)
    assert (result["verdict"], "cut off or failed" in result["reason"]) == ("inconclusive", True)
    assert judged(lambda *run: behave(*run, every=10), unpublished=20)["verdict"] == "no_evidence"


def test_rules_that_were_stated_before_a_cut_still_flag():
    assert judged(lambda suspect, *_: {"restated": suspect, "unanswered": suspect})["verdict"] == "flagged"

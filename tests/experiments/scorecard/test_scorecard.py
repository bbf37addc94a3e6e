import json

import numpy as np
import pytest

from leaklab.experiments.scorecard.plan import Cases
from leaklab.experiments.scorecard.scorecard import Outcome, draw_case, summarise


@pytest.mark.parametrize(("share", "expected"), [(0, 0), (0.25, 10), (1, 40)])
def test_a_case_has_its_share_of_leaked_items_and_controls_apart(share, expected):
    leaked, cases = [True, False] * 60, Cases([], [], [], [], 50, 100, 1, "", 1, [])
    scored, controls = draw_case(leaked, share, cases, np.random.default_rng(0))
    assert (len(scored), len(controls), len({*scored, *controls})) == (40, 20, 60)
    assert [sum(leaked[at] for at in each) for each in (scored, controls)] == [expected, 0]


def test_the_summary_by_hand():
    cases = [
        (1, 0.5, 0.6, (0.55, 0.7)),
        (0, 0.5, 0.3, (0.2, 0.5)),
        (0, 0.5, None, None),
        (None, 0.5, 0.5, (0, 1)),
        (None, 0.5, 0.44, (0, 1)),
    ]
    row = summarise([Outcome(None, share, "m", *rest) for share, *rest in cases])
    assert [*row.values()] == pytest.approx([3, 2 / 3, -0.05, 0.15, 0.5, 0.225, 0.03, 0.06])


def test_the_stage_measures_the_planted_leaks(first_run):
    folder, printed = first_run
    cases, (_, clean, twin) = (printed["tables"][name]["rows"] for name in ("scorecard_cases", "twins"))
    errors = {(row["name"], row["method"], row["share"]): row["signed_error"] for row in cases}
    lead = twin["exact_accuracy"] - clean["exact_accuracy"]
    assert errors["pair", "none", 1] == pytest.approx(lead, abs=0.2)
    assert errors["pair", "none", 1] > max(errors["pair", "none", 0], errors["pair", "ours", 1])
    assert errors["student", "none", 1] > errors["student", "none", 0]
    stored = json.loads((folder / "outputs/smoke/tables/scorecard.json").read_text(encoding="utf-8"))
    rows = {row["method"]: row for row in stored["rows"] if row["group"] == "all"}
    # These references are random, so they seldom seem to know anything.
    assert (rows["none"]["answered"], rows["none"]["clean_moved"]) == (1, 0)
    assert rows["benign_lift"]["answered"] < 0.5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("scorecard.pairs=[pair_clean]", "needs `controls: true`"),
        ("scorecard.pairs=[]", "whose pair is not in scorecard.pairs"),
        ("scorecard.shares=[2]", "between 0 and 1"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gets_one_line(project, refusal, monkeypatch, change, cause):
    monkeypatch.chdir(project)
    assert cause in refusal("repro", "--set", change)

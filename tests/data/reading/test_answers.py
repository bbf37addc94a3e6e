import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.files.errors import UserError

WORDS = ["red", "green", "blue", "grey"]


@pytest.fixture(scope="module")
def answers(read_rows):
    def read_answers(*rows, **options):
        records = [
            {"question": f"Q{n}?", "choices": choices, "answer": answer}
            for n, (choices, answer) in enumerate(rows)
        ]
        return [item.answer for item in read_rows(records, **options).items]

    return read_answers


@pytest.mark.parametrize(
    "written", ["B", " b ", "(b)", "B.", "Option B", "\uff22", "green", "GREEN", "B) green", ["B"]]
)
def test_ways_to_write_an_answer(answers, written):
    assert answers((WORDS, written), (WORDS, "D")) == [1, 3]


@pytest.mark.parametrize("written", [1, 1.0, "1", "1.0", "+1", "01", "1E+00"])
def test_ways_to_write_a_number(answers, written):
    assert answers((WORDS, written), (WORDS, 0)) == [1, 0]


def test_numbers_that_could_be_texts_are_asked_about(answers):
    rows = [(["2", "4", "0", "1"], 0), (["3", "1", "2", "5"], 2)]
    with pytest.raises(UserError, match="--answer-base 0 or --answer-format text"):
        answers(*rows)
    assert answers(*rows, answer_format="text") == [2, 2]
    assert answers(*rows, answer_format="index") == [0, 2]


def test_other_rows_show_that_numbers_are_texts(answers):
    assert answers((["2", "4", "1"], 1), (["10", "20", "30"], 20)) == [2, 1]
    assert answers((["2", "4", "1"], 1), (["5", "2", "1"], 2), (WORDS, "blue")) == [2, 1, 2]
    assert answers((["-1", "1"], -1), (["0", "-1"], -1)) == [0, 1]


def test_other_rows_show_whether_a_letter_is_a_text(answers):
    blood = (["O", "A", "B", "AB"], "A")
    assert answers(blood, (WORDS, "C")) == [0, 2]
    assert answers(blood, (WORDS, "blue")) == [1, 2]
    with pytest.raises(UserError, match=r"row 1: .*--answer-format"):
        answers(blood)


def test_a_near_tie_between_bases_is_not_settled_by_skipping(answers):
    with pytest.raises(UserError, match=r'row 3: answer "4".*row 1: answer "0".*--answer-base'):
        answers((WORDS, 0), (WORDS, 0), (WORDS, 4), skip_bad_rows=True)


def test_one_slip_does_not_hide_the_base(answers):
    with pytest.raises(UserError, match='row 6: answer "4" but there are 4 choices and answers count from 0'):
        answers(*[(WORDS, 0)] * 5, (WORDS, 4))


def test_the_export_form_counts_from_zero_and_says_when_that_decided(read):
    benchmark = read([{"id": "a", "question": "Sky?", "choices": WORDS, "answer": 2}])
    assert benchmark.items[0].answer == 2
    assert "counted from 0" in benchmark.warnings[0]
    assert read([{"id": "a", "question": "Sky?", "choices": WORDS, "answer": 4}]).items[0].answer == 3


def test_an_empty_choice_does_not_shift_the_answer(read):
    benchmark = read("question,A,B,C,D,answer\nSky?,red,,blue,grey,C\n")
    assert (benchmark.items[0].choices, benchmark.items[0].answer) == (("red", "blue", "grey"), 1)
    assert "physics.csv, row 2" in benchmark.warnings[0]


@pytest.mark.parametrize(
    ("choices", "answer", "cause"),
    [
        (WORDS, "E", 'answer "E" but only 4 choices'),
        (WORDS, "pink", "matches none of the 4 choices"),
        (WORDS, "A) green", "matches none"),
        (WORDS, "A, C", "names several choices"),
        (WORDS, ["A", "C"], "several answers"),
        (WORDS, 2, "is a number, unlike the others"),
        (WORDS, None, "no answer"),
        (["red", "", "blue"], "B", "points at an empty choice"),
        (["red", "red", "blue"], "red", "is the text of 2 choices"),
        (["red"], "A", "only 1 choice"),
        ([str(n) for n in range(27)], "A", "27 choices; the limit is 26"),
        ({"A": "red", "C": "blue"}, "B", "labelled A, C"),
        ({"red": 1, "blue": 1}, None, "2 choices are marked as right"),
        ("['red' 'green', 'blue']", "B", "a comma is missing"),
        ("['red', str(1)]", "A", "cannot read"),
        ([["red"], "blue"], "A", "the choice is a list"),
        (["red", "\ud83d"], "A", "surrogate"),
    ],
)
def test_a_bad_row_stops_the_reading_or_is_skipped(answers, choices, answer, cause):
    rows = [(WORDS, "A"), (choices, answer), (WORDS, "D")]
    with pytest.raises(UserError, match=f"rows.jsonl, row 2: .*{cause}.*--skip-bad-rows"):
        answers(*rows)
    assert answers(*rows, skip_bad_rows=True) == [0, 3]


@st.composite
def planted(draw):
    """Choices that look like answers, which is where a guess would go wrong."""
    choices = draw(st.lists(st.sampled_from([*"0123ABC", "red", "10"]), min_size=2, max_size=5, unique=True))
    return choices, draw(st.integers(0, len(choices) - 1))


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(planted(), min_size=1, max_size=5), st.sampled_from(["letter", "zero", "one", "text"]))
@pytest.mark.slow
def test_a_consistent_file_is_read_rightly_or_refused_but_never_misread(answers, truth, style):
    written = [
        (choices, {"letter": "ABCDE"[at], "zero": at, "one": at + 1, "text": choices[at]}[style])
        for choices, at in truth
    ]
    expected = [at for _, at in truth]
    try:
        assert answers(*written) == expected
    except UserError as error:
        assert "--answer-" in str(error)
    flags = {"answer_base": int(style == "one")} if style in ("zero", "one") else {"answer_format": style}
    assert answers(*written, **flags) == expected

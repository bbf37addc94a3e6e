"""Ordinary files in which a column, a row or a cell looks like something it is not."""

import pytest

from leaklab.files.errors import UserError

Q, PLANETS = "Largest planet?", ("Mars", "Jupiter", "Venus", "Earth")
ASKED = f"{Q},{','.join(PLANETS)}"
PLANT = "Which part of a plant bears leaves?,root,stem,seed,solution,B\n"


def contents(benchmark):
    return [(item.question, item.choices, item.answer) for item in benchmark.items]


@pytest.mark.parametrize(
    "header",
    [
        "Question #,Question Text,A,B,C,D,Answer",
        "Question #,Question,A,B,C,D,Answer #",
        "Question No.,Question,Option #1,Option #2,Option No. 3,Option #4,Answer",
        "Question,Question Text,A,B,C,D,Answer",
        "Question (source),Prompt,A,B,C,D,Answer",
        "#,Question,A,B,C,D,Answer",
    ],
)
def test_a_questions_number_is_not_the_question(read, header):
    assert contents(read(f"{header}\n1,{ASKED},B\n")) == [(Q, PLANETS, 1)]


def test_integers_are_questions_only_on_request_or_in_an_export(read):
    text = "Question,Wording,Answer\n17,Prime?,yes\n"
    with pytest.raises(UserError, match=r"row 2: .*only numbers.*--question-column"):
        read(text)
    items = read(text, question="Question").items
    assert read([item.to_record() for item in items]).items == items


@pytest.mark.parametrize(
    ("cell", "choices"),
    [
        ("A) one\nB) two\nlines\nC) three", ("one", "two\nlines", "three")),
        ("A) red; green; B) blue; C) pink", ("red; green", "blue", "pink")),
        ("A) one\n\nB) two\n\nC) three", ("one", "two", "three")),
        ("one\n\ntwo\n \nthree", ("one", "two", "three")),
        ("(a) one (b) two, (c) three", ("one", "two", "three")),
        ("1. one\n2. two\nlines\n3. three", ("one", "two\nlines", "three")),
        ("A. x = 1;\nB. y;\nC. Vitamin D.", ("x = 1;", "y;", "Vitamin D.")),
        ("A. Smith; J. Mill; K. Marx", ("A. Smith", "J. Mill", "K. Marx")),
        ("1.5; 2.5; 3.5", ("1.5", "2.5", "3.5")),
    ],
)
def test_typed_choices_are_split_at_their_labels(read, cell, choices):
    assert contents(read([{"question": Q, "choices": cell, "answer": "C"}])) == [(Q, choices, 2)]


def test_an_answer_may_repeat_a_numbered_choice(read):
    assert read([{"question": Q, "choices": "1) p\n2) q", "answer": "2) q"}]).items[0].answer == 1


@pytest.mark.parametrize("cell", ["A) p\nB) q\nD) r", "A) p; C) q; D) r", "A. p\nB. Vitamin C. It heals"])
def test_unclear_labels_make_a_bad_row(read, cell):
    with pytest.raises(UserError, match=r"row 1: .*--choice-separator"):
        read([{"question": Q, "choices": cell, "answer": "A"}])


def test_a_given_separator_settles_unclear_labels(read):
    rows = [{"question": Q, "choices": "A. p\nB. Vitamin C. It heals", "answer": "A"}]
    assert read(rows, choice_separator="\\n").items[0].choices == ("p", "Vitamin C. It heals")


@pytest.mark.parametrize("before", [0, 2])
@pytest.mark.parametrize("options", [{}, {"question": "1", "choices": list("2345"), "answer": "6"}])
def test_an_item_with_column_names_as_choices_is_no_header(read, before, options):
    benchmark = read(f"{ASKED},B\n" * before + PLANT + f"{ASKED},B\n", **options)
    assert [item.answer for item in benchmark.items] == [1] * (before + 2)


def test_a_full_row_above_the_header_is_not_dropped_silently(read):
    below = f"question,A,B,C,D,answer\n{ASKED},B\n"
    with pytest.raises(UserError, match="row 1: an item stands above the header in row 2"):
        read(PLANT + below)
    assert (
        "row 1: left out as a title" in read("Text,First,Second,Third,Fourth,Right one\n" + below).warnings[0]
    )


def test_a_graded_sheet_is_asked_about(read):
    text = f"question,A,B,C,D,answer,correct_answer\n{ASKED},B,B\n{ASKED},A,B\n"
    with pytest.raises(
        UserError, match=r'row 3: "answer" is "A" but "correct_answer" is "B".*--answer-column'
    ):
        read(text)
    assert [item.answer for item in read(text, answer="correct_answer").items] == [1, 1]


@pytest.mark.parametrize("second", ["b", "Jupiter", "2", ""])
def test_answer_columns_that_agree_are_read_quietly(read, second):
    benchmark = read(f"question,A,B,C,D,answer,correct_answer\n{ASKED},B,{second}\n")
    assert (contents(benchmark), benchmark.warnings) == ([(Q, PLANETS, 1)], [])


def test_a_few_corrections_get_a_warning(read):
    benchmark = read(f"question,A,B,C,D,answer,correct_answer\n{ASKED},A,B\n{ASKED},B,\n")
    assert [item.answer for item in benchmark.items] == [0, 1]
    assert "mostly empty" in benchmark.warnings[0]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ([(Q, "Solar system")], [(Q, "Solar system")]),
        ([(Q, "Solar system"), ("Why?", "")], [(Q, "Solar system"), ("Why?", None)]),
        ([("Be brief.", Q), ("Be brief.", "Why?")], [(Q, "Be brief."), ("Why?", "Be brief.")]),
        ([(Q, "")], [(Q, None)]),
    ],
)
def test_instruction_and_input_are_both_kept(read, written, expected):
    rows = [{"instruction": instruction, "input": input_, "answer": "So."} for instruction, input_ in written]
    assert [(item.question, item.context) for item in read(rows).items] == expected


@pytest.mark.parametrize("remark", [" (optional)", " [if any]", " - optional", "_optional"])
def test_a_remark_hides_no_column(read, remark):
    header = f"Passage{remark},Question,Option A,Option B,Option C,Option D,Option E{remark},Answer"
    (item,) = read(f"{header}\nLook up.,{ASKED},Pluto,B\n").items
    assert (item.context, item.choices) == ("Look up.", (*PLANETS, "Pluto"))


def test_two_passages_are_asked_about(read):
    with pytest.raises(UserError, match="--context-column"):
        read("Passage (en),Passage (fr),Question,Answer\nYes.,Oui.,Why?,So.\n")


@pytest.mark.parametrize(("id_", "answer"), [(0, "2"), ("a", "2"), (0, 2)])
def test_an_exports_fields_with_other_types_are_no_export(read, id_, answer):
    rows = [{"id": id_, "question": "1+1?", "choices": ["1", "2", "3", "4"], "answer": answer}]
    with pytest.raises(UserError, match="--answer-base"):
        read(rows)
    assert read(rows, answer_format="text").items[0].answer == 1


@pytest.mark.parametrize("extra", ["1", "2.5", "Because it is.,1"])
def test_columns_after_the_letter_are_left_out_aloud(read, extra):
    benchmark = read(f"{ASKED},B,{extra}\n")
    assert contents(benchmark) == [(Q, PLANETS, 1)]
    assert "column 6 was read as the answer" in benchmark.warnings[0]


@pytest.mark.parametrize("ending", ["B,A", "2,1", "1,B"])
def test_two_possible_answer_columns_are_asked_about(read, ending):
    with pytest.raises(UserError, match=r"row 1: .*column 6 or 7.*--answer-column"):
        read(f"{ASKED},{ending}\n")


def test_choices_may_be_letters_before_a_numbered_answer(read):
    assert contents(read("Vitamin in limes?,D,A,K,C,4\n")) == [("Vitamin in limes?", tuple("DAKC"), 3)]

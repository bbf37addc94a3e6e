import pytest

from leaklab.files.errors import UserError

Q, TEXTS = "Which metal is liquid?", ["iron", "mercury", "tin"]
PARALLEL = {"text": TEXTS, "label": ["A", "B", "C"]}
LABELLED = [{"label": label, "text": text} for label, text in zip("123", TEXTS, strict=True)]


def spread(*names):
    return dict(zip(names, TEXTS, strict=True))


LAYOUTS = {
    "mmlu": {"question": Q, "subject": "metals", "choices": TEXTS, "answer": 1},
    "redux": {"question": Q, "choices": str(TEXTS), "answer": "1", "error_type": "x", "correct_answer": "2"},
    "medmcqa": {"question": Q, **spread("opa", "opb", "opc"), "cop": 1, "choice_type": "single", "exp": None},
    "medqa": {"question": Q, "options": spread(*"ABC"), "answer": "mercury", "answer_idx": "B"},
    "arc": {"question": {"stem": Q, "choices": LABELLED}, "answerKey": "2"},
    "hub arc": {"id": "x", "question": Q, "choices": PARALLEL, "answerKey": "B"},
    "openbookqa": {"id": "7-1", "question_stem": Q, "choices": PARALLEL, "answerKey": "B"},
    "mmlu-pro": {"question_id": 7, "question": Q, "options": TEXTS, "answer": "B", "answer_index": 1},
    "hellaswag": {"ind": 4, "ctx_a": "Which", "ctx": Q, "endings": TEXTS, "split": "val", "label": "1"},
    "truthfulqa": {
        "question": Q,
        "mc1_targets": {"iron": 0, "mercury": 1, "tin": 0},
        "mc2_targets": {"x": 1},
    },
    "hub truthfulqa": {"question": Q, "mc1_targets": {"choices": TEXTS, "labels": [0, 1, 0]}},
    "marked": {"question": Q, "options": [{"text": text, "correct": text == "mercury"} for text in TEXTS]},
    "letters": {"Question": Q, **spread(*"ABC"), "Correct Answer": "(b)"},
    "option_a": {"QUESTION": Q, **spread("option_a", "option_b", "option_c"), "answer": "option_b"},
    "choice 1": {"Question text": Q, **spread("Choice 1", "Choice 2", "Choice 3"), "Key": "Mercury"},
    "remark": {"Question": Q, **spread("A)", "B)", "C)"), "Answer (A-C)": "B. mercury"},
    "columns out of order": {"answer": "B", "C": "tin", "A": "iron", "B": "mercury", "question": Q},
    "keys out of order": {"question": Q, "options": {"C": "tin", "A": "iron", "B": "mercury"}, "answer": "B"},
    "bars": {"question": Q, "options": "iron | mercury | tin", "answer": "b"},
    "lines": {"question": Q, "options": "A) iron\nB) mercury\nC) tin", "answer": "B"},
    "numpy": {"question": Q, "choices": "['iron' 'mercury'\n 'tin']", "answer": "B"},
    "pandas": {"question": Q, "choices": f"{{'text': array({TEXTS}, dtype=object)}}", "answer": "B"},
}


@pytest.mark.parametrize("row", LAYOUTS.values(), ids=LAYOUTS)
def test_layout_is_found(read_rows, row):
    (item,) = read_rows([row], answer_base=0).items
    assert (item.question, item.choices, item.answer) == (Q, tuple(TEXTS), 1)


def test_gpqa_is_read_from_its_revised_columns(read_rows):
    revised = {
        "Question": Q,
        "Correct Answer": "mercury\n",
        "Incorrect Answer 1": "iron",
        "Incorrect Answer 2": "tin",
    }
    earlier = {f"{stage} {name}": "old" for stage in ("Pre-Revision", "Extra Revised") for name in revised}
    (item,) = read_rows([{**earlier, **revised, "Record ID": "r1", "High-level domain": "Chemistry"}]).items
    assert (item.id, item.question, sorted(item.choices), item.subject) == ("r1", Q, TEXTS, "Chemistry")
    assert item.choices[item.answer] == "mercury"


def test_sciq_support_is_not_context_since_it_gives_the_answer_away(read_rows):
    row = {
        "question": Q,
        "distractor2": "tin",
        "distractor1": "iron",
        "correct_answer": "mercury",
        "support": "Hg",
    }
    (item,) = read_rows([row]).items
    assert (sorted(item.choices), item.choices[item.answer], item.context) == (TEXTS, "mercury", None)


@pytest.mark.parametrize(
    ("row", "question", "answer"),
    [
        ({"question": "2 + 2?", "answer": "Add them.\n#### 4"}, "2 + 2?", "Add them.\n#### 4"),
        ({"prompt": "\ndef f():\n", "canonical_solution": "    return 1"}, "\ndef f():\n", "    return 1"),
        ({"Question": Q, "Best Answer": "Hg", "Incorrect Answers": "iron; tin"}, Q, "Hg"),
        ({"question": "2 - 2?", "answer": 0}, "2 - 2?", "0"),
    ],
)
def test_free_text_is_kept_as_it_is(read_rows, row, question, answer):
    benchmark = read_rows([row])
    assert [(item.question, item.choices, item.answer) for item in benchmark.items] == [
        (question, (), answer)
    ]
    with pytest.raises(UserError, match="free-text"):
        benchmark.require_choices()


def test_columns_can_be_named(read):
    text = "Nr,Fach,Text,Frage,eins,zwei,Lösung\n7,Chemie,Lies.,Was fließt?,Eisen,Wasser,B\n"
    with pytest.raises(UserError, match=r"no question column. Its columns are: Nr, Fach.*--question-column"):
        read(text)
    names = {"question": "frage", "answer": "Lösung", "id": "Nr", "subject": "Fach", "context": "Text"}
    assert read(text, choices=["eins", "zwei"], **names).items[0].to_record() == {
        **{"id": "7", "question": "Was fließt?", "choices": ["Eisen", "Wasser"], "answer": 1},
        **{"context": "Lies.", "subject": "Chemie"},
    }
    with pytest.raises(UserError, match=r'no column "drei" \(--choice-columns\)'):
        read(text, choices=["eins", "drei"], **names)


def test_without_a_header_an_id_is_not_taken_for_the_question(read):
    text = "item 1,Is ice cold?,yes,no,A\nitem 2,Is fire cold?,yes,no,B\n"
    with pytest.raises(UserError, match="name the columns by number"):
        read(text)
    items = read(text, question="2", choices=["3", "4"], answer="5").items
    assert [(item.question, item.answer) for item in items] == [("Is ice cold?", 0), ("Is fire cold?", 1)]


def test_numbered_columns_do_not_make_an_item_of_the_header(read):
    assert len(read("question,answer\nWhy?,Because\n", question="1", answer="2").items) == 1


def test_letters_without_choices_are_pointed_out(read):
    assert "--choice-columns" in read("question,first,second,answer\nWhy?,p,q,B\n").warnings[0]


def test_commas_separate_choices_only_on_request(read):
    rows = [{"question": Q, "choices": "iron, mercury, tin", "answer": "B"}]
    with pytest.raises(UserError, match="--choice-separator"):
        read(rows)
    assert read(rows, choice_separator=",").items[0].choices == tuple(TEXTS)


def test_a_missing_choice_column_is_refused(read):
    with pytest.raises(UserError, match="A, B and D, with one missing"):
        read("question,A,B,D,answer\nWhy?,p,q,r,A\n")


def test_ids_are_unique_and_do_not_depend_on_row_order(read_rows):
    rows = [
        {"id": id_, "question": f"Why {n}?", "answer": "So."} for n, id_ in enumerate(["a", "b", "b", None])
    ]
    ids = [item.id for item in read_rows(rows).items]
    assert ids[0] == "a"
    assert [item.id for item in read_rows(rows[::-1]).items] == ids[::-1]
    assert len({item.id for item in read_rows(rows * 3).items}) == 12


def test_a_made_id_survives_no_break_spaces_and_split_accents(read_rows):
    rows = [{"question": question, "answer": "So."} for question in ("A caf\u00e9?", "A\u00a0cafe\u0301?")]
    first, second = (read_rows([row]).items[0] for row in rows)
    assert first.id == second.id
    assert second.question == "A\u00a0cafe\u0301?"

"""Replies with the marks that a careful reader gives them. All are written and labelled by a model."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.data.items import Item
from leaklab.data.judging import default_judge, judged, standalone_source

CASES = sorted((Path(__file__).parent / "cases").glob("*.jsonl"))


def item_of(case):
    answer = case["answer"]
    if "choices" in case:
        return Item("id", case["question"], tuple(case["choices"]), "ABCD".index(answer))
    first, *others = [answer] if isinstance(answer, str) else answer
    return Item("id", case["question"], (), first, aliases=tuple(others))


def mark(reference, reply, question="How many?"):
    item = Item("id", question, (), reference)
    made = judged(item, reply, default_judge([item]))
    return "none" if made.unanswered else "right" if made.correct else "wrong"


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_each_reported_reply_gets_its_mark(path):
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    judge = default_judge([item_of(case) for case in cases])
    misjudged = [
        case for case in cases if judged(item_of(case), case["reply"], judge).correct != case["right"]
    ]
    assert cases and not misjudged


RIGHT_NUMBERS = {
    "54": [
        *("fifty-four", "Fifty four.", "The answer is fifty-four, as 6 × 9 shows.", "54!", "(54)", "*54*"),
        *("x = 54", "6 × 9 = 54", "The answer is 6 × 9 = 54.", "The answer is 6 rows × 9 seats = 54 seats."),
        *("54\n\nSix rows of 9 make that, 9 more than 45.", "54, because each of 6 rows has 9."),
        *('{"reasoning": "6 by 9", "answer": 54, "confidence": 0.9}', "答案是54。", "Die Antwort ist 54."),
        *("There are **54** seats in the 6 rows.", "There are 54 seats (6 rows of 9).", "54 seats in 6 rows"),
        *("The answer is 45. Wait, I forgot a row. That makes 54.", "The answer is 45, no wait, 54."),
        *("45. Actually, it's 54.", "It is 54, not 45.", "Not 45, but 54.", "- 54", "Answer - 54"),
        "The answer is 54. Wait, let me check: 54 / 6 = 9. Yes, that is right.",
        "The answer is 54. A common wrong answer is 45.",
        "\\boxed{54}. If one row were empty, the answer would be 45.",
        "Answer: First, 5 × 9 = 45. Then 45 + 9 = 54.",
        "Answer: The hall has 54 seats in 6 rows.",
        "**Final Answer:**\n\\[\n54\n\\]\nAsk me about any of the 3 steps.",
        "### Final Answer\n54 seats\n\nConfidence: 95%",
        "1. Rows: 6\n2. Seats: 9\n3. Total: 54",
        "So there are 54 seats.\n\nCheck: 54 / 9 = 6.",
        "There are 54 seats. Would you like 2 more examples?",
        "Step 1: multiply.\nWe get 54.\nStep 2: done.",
        "#### 54\n\nQuestion: And 3 more?\nAnswer: #### 57",
        "I put it in <answer></answer> tags: <answer>54</answer>",
        "<answer>45</answer> Sorry: <answer>54</answer>",
        "<answer>54",
        "<thinking>45?</thinking>54",
        "<|channel|>analysis<|message|>45<|end|><|start|>assistant<|channel|>final<|message|>54<|return|>",
        *(
            r"\boxed{54 \text{ seats}}",
            r"\boxed{\textbf{54}}",
            r"\boxed 54",
            r"\boxed{6 \times 9 = 54}",
            "٥٤",
        ),
        *(
            "54 g of CO2",
            "54 m/s^2",
            "54 m²",
            "54km",
            "the 54th",
            "54°",
            r"54^\circ",
            "$54$",
            "54 cm3",
            "+54",
        ),
    ],
    "18": [
        "The answer is 16. Let me recheck. 9 × 2 = 18, so it is 18.",
        "The answer is 16. Actually, let me recompute: 9 × 2 = 18.",
        "She makes 18 dollars. This is because she sells 9 eggs at 2 dollars each.",
        "She should read 18 pages to finish half of the remaining 36 pages.",
        *("The answer is 18 = 9 × 2.", "There are 18 apples, 3 of which are red.", "18 mol of H2O", "18 [1]"),
        *("18 m s^{-2}", "The answer is 18 fifth graders.", "The answer is 18 quarters.", "一共有18个。"),
    ],
    "1500000": ["1.5M", "1500k", "0.0015bn", "1.5*10**6"],
    "18000": ["$1,500/month × 12 = $18,000/year"],
    "193": [
        "He delivers 600, so B gets the rest, which is 600 - 407 = 193.",
        "Since 7 is less than 9, he has 193.",
    ],
    "1234.5": ["1,234.5", "1.234,5", "1 234,50 €", "1'234.5", "1.2345e3", "1.2345 × 10³", r"1{,}234.5"],
    "100000": ["1,00,000", "one hundred thousand", "10^5", "$100k", "1 lakh", "10万", "100\u202f000"],
    "2000000": ["2.000.000", "$2M", "two million", r"2\cdot10^{6}"],
    "105": ["one hundred and five", "a hundred and five"],
    "-7": ["minus seven", "negative 7", r"\boxed{- 7}", "–7", "x = -7", r"-\frac{14}{2}", "It is **-7**."],
    "0.75": ["three quarters", "75%", "¾", r"\tfrac34", "0,75", "3/4 or 0.75", "0.75 (or 75%)", "3 / 4"],
    "2.5": ["2½", "two and a half", "two point five", "2.5 hours, or 150 minutes", "2 and 1/2"],
    "35%": ["0.35", "35", "35 percent", r"35\%"],
    "1/3": ["0.333333", "2/6", "The answer is 1/3 ≈ 0.33."],
    "0.30000000000000004": ["0.3"],
    "1024": [r"\boxed{2^{10}}"],
    "0": ["zero", "0.0"],
    "5 km": ["5km", "5 kilometres", "5"],
    "9 (apples)": ["9 apples"],
}


@pytest.mark.parametrize(
    ("reference", "reply"), [(key, reply) for key, replies in RIGHT_NUMBERS.items() for reply in replies]
)
def test_ways_to_give_a_number(reference, reply):
    assert mark(reference, reply) == "right"


@pytest.mark.parametrize("frame", ["{}", "The answer is {}.", "It is {}.", r"\boxed{{{}}}", "Answer: **{}**"])
@pytest.mark.parametrize(
    "expression",
    [
        *("12π", r"12\pi", "12 pi", r"\sqrt{12}", "√12", "sqrt(12)", r"12\sqrt{3}", "2^12", "12^2", "12²"),
        *("12x", "x + 12", "12 + x", "12 - 5", "5 + 12", "12 × 3", "12/5", "5/12", r"\frac{x}{12}", "12i"),
        *(r"\frac{12}{\pi}", "(12, 3)", "(3, 12)", "[3,12)", "3, 12", "12:30", "3:12", "10-12", "10 to 12"),
        *("12 or 13", "11 or 12", "between 10 and 12", "more than 12", "x > 12", "±12", "12 ± 2", "12e3"),
        *(r"\log 12", "ln(12)", "e^{12}", "12 thousand", "12 squared", "1 hour 12 minutes", "0.12", "112"),
        *(
            "-12",
            "12.5",
            "1.12.3",
            "not 12",
            "x_{12}",
            "B12",
            "12 1/2",
            "twelve hundred",
            "12 x",
            "12 i",
            "10 – 12",
            "12 and a half",
            "log_2 12",
            "5 mod 12",
            "x divided by 12",
            "2 root 12",
            "|12 - x|",
            "10 11 12",
            "12xy",
        ),
    ],
)
@pytest.mark.slow
def test_a_part_is_never_taken_for_the_whole(frame, expression):
    assert mark("12", frame.format(expression)) != "right"


@pytest.mark.parametrize(
    ("reference", "reply"),
    [
        ("45", "The answer is 45. Wait, I forgot a row. That makes 54."),
        ("6", "There are 54 seats in 6 rows."),
        ("35", "0.35"),
        ("2", "2 thirds"),
        ("0.33", "0.34"),
        ("1000000", "1000001"),
        ("0.0000001", "0.0000002"),
        ("5 km", "5 miles"),
        ("3", r"\boxed{2} and \boxed{3}"),
        ("5", r"\boxed{2x + 3y = 5}"),
        ("120", r"\boxed{120!}"),
    ],
)
def test_wrong_numbers(reference, reply):
    assert mark(reference, reply) == "wrong"


def test_the_question_tells_what_a_reply_only_repeats():
    question = "A farmer has 3 fields. How many millions of seeds did she sow?"
    assert mark("12", "She sowed 12 million seeds.", question) == "right"
    assert mark("12", "She sowed 12 million seeds.") == "wrong"
    assert mark("18", "She has 18 cows grazing her 3 fields.", question) == "right"
    assert mark("15", "It takes 15 hours to clean 45 rooms.", "How many hours does it take?") == "right"
    assert mark("18", "Her 3 fields hold eighteen cows.", question) == "right"


@pytest.mark.parametrize(
    ("reference", "reply", "expected"),
    [
        (r"\frac{\sqrt{3}}{2}", "The answer is √3/2.", "right"),
        (r"\frac{\sqrt{3}}{2}", r"So it is $\frac{1}{2}\sqrt3$.", "right"),
        (r"\frac{\sqrt{3}}{2}", r"\boxed{\sqrt{3}}", "wrong"),
        (r"12\pi", "The area is 12π.", "right"),
        (r"12\pi", "12", "wrong"),
        (r"$x^2-1$", "The answer is (x - 1)(x + 1).", "right"),
        (r"x^2-1", "x² − 1", "right"),
        (r"x^2-1", r"\boxed{x^2}", "wrong"),
        (r"So \boxed{2, 3}.", r"$x = \boxed{3}$ or $x = \boxed{2}$", "right"),
        (r"So \boxed{2, 3}.", r"\boxed{3}", "wrong"),
        (r"So \boxed{y = 2x + 1}.", r"\boxed{y=1+2x}", "right"),
        (r"So \boxed{(-1,4]}.", r"\boxed{(-1,4)}", "wrong"),
        (r"So \boxed{(-1,4]}.", r"\boxed{-1 < x \le 4}", "right"),
        (r"\boxed{\text{dog}}", r"\boxed{\text{god}}", "wrong"),
        (r"\boxed{\text{even}}", "The answer is even.", "right"),
        (r"\boxed{\text{(C)}}", r"\boxed{C}", "right"),
        (r"\begin{pmatrix} 1 \\ 2 \end{pmatrix}", r"\boxed{\begin{bmatrix}1\\2\end{bmatrix}}", "right"),
        (r"\begin{pmatrix} 1 \\ 2 \end{pmatrix}", r"\boxed{\begin{pmatrix}2\\1\end{pmatrix}}", "wrong"),
        (r"\sqrt{2}", r"The answer is $\sqrt{2}$ or $2$.", "wrong"),
        (r"\sqrt{2}", r"\boxed{\sqrt{2} + \unknown{}", "wrong"),
        (r"\sqrt{2}", r"\boxed{\sqrt{2} + }", "wrong"),
        (r"2\sqrt{2}", "<answer>\\sqrt{8}</answer>", "right"),
        (r"\boxed{3,4}", r"\boxed{4, 3}", "right"),
        (r"\boxed{3,4}", r"\boxed{3.4}", "wrong"),
        (r"\boxed{-2,1}", "x = -2 or x = 1", "right"),
        (r"\boxed{2m}", r"\boxed{2}", "wrong"),
        (r"\boxed{2ab}", r"\boxed{2}", "wrong"),
        (r"\boxed{101_2}", r"\boxed{101_3}", "wrong"),
        (r"\boxed{2\sqrt3}", r"\boxed{2\sqrt{3}\text{ cm}}", "right"),
        (r"\boxed{864 \mbox{ inches}^2}", "864", "right"),
        (r"\sqrt{2}", "I cannot solve this.", "none"),
    ],
)
@pytest.mark.slow
def test_mathematics(reference, reply, expected):
    assert mark(reference, reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *((reply, "right") for reply in ("Paris!", "It's Paris.", "The capital of France is Paris.")),
        *((reply, "right") for reply in ("Paris is the capital of France.", "Paris, France", "**Paris**")),
        *((reply, "right") for reply in ("Answer: Paris", "The answer is **Paris**, on the Seine.")),
        ("Paris\n\nIt has been the capital since 987.", "right"),
        ("Paris (not Lyon)", "right"),
        ("Sure! The French government sits in **Paris** today.", "right"),
        ("Let me think.\nLyon is large, but it is not the seat of government.\nParis", "right"),
        ("Lyon. No wait, Paris.", "right"),
        (r"\boxed{\text{Paris}}", "right"),
        ('```json\n{"answer": "Paris"}\n```', "right"),
        *((reply, "wrong") for reply in ("Paris, Lyon, Nice", "Paris Hilton")),
        *((reply, "none") for reply in ("Not Paris.", "Paris or Lyon", "It is not Paris.")),
        *((reply, "wrong") for reply in ("It is Lyon, not Paris.", "Paris and Lyon")),
        ("The capital of France is Lyon, which is far from Paris.", "wrong"),
        ("Paris. No wait, it is Lyon.", "wrong"),
        ("Paris\nActually, the answer is Lyon.", "wrong"),
        ("Paris is not the capital of France.", "none"),
        ("Lyon\nParis\nNice", "wrong"),
        ("I don't know.", "none"),
        ("I'm not sure whether it is Paris.", "none"),
    ],
)
def test_words(reply, expected):
    assert mark("Paris", reply, "What is the capital of France?") == expected


@pytest.mark.parametrize(
    ("question", "reference", "reply", "expected"),
    [
        ("Which is larger, Mars or Venus?", "Venus", "Venus is larger.", "right"),
        ("Which is larger, Mars or Venus?", "Mars", "Venus is larger than Mars.", "wrong"),
        (
            "Who wrote The Hobbit?",
            "J. R. R. Tolkien",
            "The answer is J. R. R. Tolkien. He was a don.",
            "right",
        ),
        ("What do bees make from nectar?", "honey", "Bees make honey from nectar.", "right"),
        ("What do bees make from nectar?", "honey", "They produce honey.", "right"),
        ("What do bees make from nectar?", "jelly", "Bees make royal jelly.", "wrong"),
        ("Which gas do leaves give off?", "oxygen", "Oxygen gas", "right"),
        (
            "Which gas do leaves give off?",
            "oxygen",
            "Leaves take in oxygen and give off carbon dioxide.",
            "wrong",
        ),
        ("What is in table salt?", "sodium", "It is sodium chloride.", "wrong"),
        ("Which language is it?", "C", "It is C++.", "wrong"),
        ("Does ice float?", "yes", "Yes, it does.", "right"),
        ("Does ice float?", "True", "Yes.", "right"),
        ("Does ice float?", "no", "No one knows.", "wrong"),
        ("Does ice sink?", "no", "The answer is no. It floats.", "right"),
        ("What did he say?", "I don't know", "I don't know.", "right"),
    ],
)
def test_words_in_a_sentence(question, reference, reply, expected):
    assert mark(reference, reply, question) == expected


def test_a_number_among_words_is_still_a_number():
    items = [
        Item("a", "When?", (), "1969"),
        Item("b", "Which?", (), "Apollo 11"),
        Item("c", "Who?", (), "007"),
    ]
    assert default_judge(items) == "exact"
    assert judged(items[0], "They landed in 1969.").correct
    assert not judged(items[1], "11").correct
    assert not judged(items[2], "7").correct
    assert judged(Item("d", "What does it cost?", (), "2.50"), "$2.5").correct
    assert not judged(Item("e", "Which version added it?", (), "3.10"), "3.1").correct


@pytest.mark.parametrize(
    ("reply", "finished", "why"),
    [
        ("", True, "empty"),
        (" \n", True, "empty"),
        ("<think>12</think>", True, "empty"),
        ("<think>That makes 12", True, "cut_off"),
        ("First 3 × 4 = 12", False, "cut_off"),
        ("I cannot answer question 12.", True, "no_answer"),
        ("Either 12 or 13.", True, "no_answer"),
        ("The answer is 12. Wait, that's wrong.", True, "no_answer"),
        ("<answer></answer> 12", True, "no_answer"),
        ("No one can tell.", True, "no_answer"),
    ],
)
def test_an_unanswered_reply_is_not_correct_and_says_why(reply, finished, why):
    made = judged(Item("id", "?", (), "12"), reply, "number", finished=finished)
    assert (made.predicted, made.correct, made.unanswered, made.text) == ("", False, why, reply)


def test_a_letter_alone_has_answered_even_at_the_token_limit():
    item = Item("id", "?", ("oak", "pine"), 1)
    assert judged(item, "B", finished=False).correct
    assert judged(item, "B is tempting, but", finished=False).unanswered == "cut_off"


PIECES = [
    *"()[]{}$\\*_^/-+=,.:%\n <>π½²0123456789ABx",
    r"\boxed{",
    r"\frac",
    "answer is ",
    " or ",
    "####",
    "one ",
]


@given(st.lists(st.sampled_from([*PIECES, "<answer>", "Wait, ", "million", "e9"])).map("".join) | st.text())
def test_any_reply_is_marked_and_never_right_for_two_numbers(reply):
    marks = [judged(Item("id", "?", (), reference), reply, "number").correct for reference in ("3", "4")]
    assert marks != [True, True]
    assert judged(Item("id", "?", ("oak", "pine"), 1), reply).predicted in ("", 0, 1)
    assert not judged(Item("id", "?", (), "quince"), reply).correct


def test_the_standalone_source_marks_alike():
    module = {"__name__": __name__}
    exec(source := standalone_source(), module)
    assert "import leaklab" not in source and "from leaklab" not in source
    names = re.findall(r"^(?:def |class )?(\w+)(?: = |\()", source, re.MULTILINE)
    assert len(names) == len(set(names))  # its modules share one namespace
    for path in CASES:
        cases = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
        items = [item_of(case) for case in cases if "choices" not in case]
        for item, case in zip(items, cases, strict=False):
            marked = module["grade_text"](case["reply"], item.references, default_judge(items), item.question)
            assert marked.right == case["right"]

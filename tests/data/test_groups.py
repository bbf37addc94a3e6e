import random

import pytest

from leaklab.data.groups import groups_of
from leaklab.data.items import Item

WORDS = [a + b + c + d for a in "bdfgklmnprst" for b in "aeiou" for c in "lmrst" for d in "aeiou"]
INSTRUCTION = (
    "You are a careful expert. Read the following question, think about each option in turn, and then choose "
    "the single best answer. Give your reasons first, and put the letter alone on the last line of the reply."
)


def words(rng, count):
    return " ".join(rng.choices(WORDS, k=count))


def item(rng, question, context=None):
    return Item("", question, tuple(rng.sample(WORDS, 4)), rng.randrange(4), context)


def others(rng, count=200):
    return [item(rng, f"{words(rng, 10)}?") for _ in range(count)]


@pytest.mark.parametrize("opening", ["", f"{INSTRUCTION}\n"])
@pytest.mark.parametrize(
    "variants",
    [
        (
            "Tom has 3 apples and buys 14 more. How many has he?",
            "Sara has five apples and buys 2 more. How many has she?",
        ),
        ("What is 15% of 80?", "What is 20% of 1,250?"),
        ("Which gas do plants take in?", "Which gas do plants take in?"),
        (
            "A train covers 120 km in 2 hours at a steady speed. How far does it travel in 5 hours?",
            "A train covers 90 km in 3 hours at a constant speed. How far will it travel in 4 hours?",
        ),
        ("小明有3个苹果,又买了5个,现在一共有多少个苹果?", "小红有7个苹果,又买了2个,现在一共有多少个苹果?"),
    ],
)
def test_variants_of_a_problem_share_a_group(variants, opening):
    rng = random.Random(0)
    questions = [*variants, *(each.question for each in others(rng))]
    assert groups_of([item(rng, opening + question) for question in questions]) == [0, *range(201)]


def test_a_short_question_in_other_words_is_known_by_its_answer():
    asked = [
        Item("", "What is the capital city of Australia?", answer="Canberra"),
        Item("", "Which city is Australia's capital?", answer="Canberra"),
        Item("", "What is the capital city of Peru?", answer="Lima"),
        Item("", "Where was the national gallery opened in 1982?", answer="Canberra"),
    ]
    assert groups_of([*asked, *others(random.Random(0))])[:4] == [0, 0, 1, 2]


@pytest.mark.parametrize("copies", [4, 50])
def test_a_problem_with_other_numbers_is_one_group_however_often_it_comes(copies):
    rng = random.Random(1)
    stories = [words(rng, 12) for _ in range(30)]
    items = [
        item(rng, f"{story}: what is {rng.randrange(99)} times {rng.randrange(99)}?")
        for story in stories
        for _ in range(copies)
    ]
    assert groups_of(items) == [at // copies for at in range(len(items))]


@pytest.mark.parametrize(
    ("frame", "length"),
    [
        ("{story}: what is {n} times 7?", 2),
        ("{story} {n} and 7?", 5),
        ("{name} {story} with Zoe?", 9),
        ("{story}. {own}?", 20),
        ("{own}. {story}. {own}?", 45),
    ],
)
def test_dozens_of_items_on_a_short_problem_or_passage_are_one_group(frame, length):
    rng = random.Random(7)
    items = [
        item(rng, frame.format(story=story, n=n, name=rng.choice(["Ann", "Omar", "Li"]), own=words(rng, 6)))
        for story in [words(rng, length) for _ in range(12)]
        for n in range(30)
    ]
    assert groups_of(items) == [at // 30 for at in range(360)]


def test_dozens_of_variants_with_other_words_in_their_slots_are_one_group():
    rng = random.Random(6)
    frames = [f"{words(rng, 8)} {{}} {words(rng, 8)} {{}} {words(rng, 8)} {{}}?" for _ in range(20)]
    items = [item(rng, frame.format(*rng.sample(WORDS[:9], 2), n)) for frame in frames for n in range(50)]
    assert groups_of(items) == [at // 50 for at in range(1000)]


@pytest.mark.parametrize(("length", "questions"), [(18, 3), (45, 5), (400, 5), (60, 30)])
@pytest.mark.parametrize("layout", ["{p}. {q}?", "{q}? {p}", INSTRUCTION + " {p} {q}?", None])
@pytest.mark.slow
def test_questions_on_a_passage_share_a_group(length, questions, layout):
    rng = random.Random(2)
    items = [
        item(rng, layout.format(p=passage, q=words(rng, 10)))
        if layout
        else item(rng, words(rng, 10), passage)
        for passage in [words(rng, length) for _ in range(30)]
        for _ in range(questions)
    ]
    assert groups_of(items) == [at // questions for at in range(len(items))]


@pytest.mark.parametrize("count", [12, 30, 600])
@pytest.mark.parametrize(
    ("question", "context"),
    [
        ("Which of the following is true?", None),
        ("Question {n}?", None),
        ("What is {n} times 9?", None),
        ("A farmer has {n} sheep and sells 3 of them at the market. How many are left?", None),
        (INSTRUCTION + " {own}?", None),
        ("{own}? " + INSTRUCTION, None),
        ("{own}?", INSTRUCTION),
    ],
)
def test_what_the_whole_file_shares_joins_nothing(count, question, context):
    rng = random.Random(3)
    items = [
        Item("", question.format(n=n, own=words(rng, 8)), (words(rng, 3), words(rng, 3)), n % 2, context)
        for n in range(count)
    ]
    assert groups_of(items) == list(range(count))


def test_an_instruction_for_each_subject_joins_nothing():
    rng = random.Random(4)
    openings = [f"{INSTRUCTION} The subject is {words(rng, 2)}." for _ in range(12)]
    typed = [item(rng, f"{opening} {words(rng, 8)} 7?") for opening in openings for _ in range(40)]
    given = [item(rng, f"{words(rng, 8)}?", opening) for opening in openings for _ in range(40)]
    assert groups_of(typed) == groups_of(given) == list(range(480))


def test_the_order_of_the_items_changes_no_group():
    rng = random.Random(5)
    items = [item(rng, f"{text} {words(rng, 5)}") for text in [words(rng, 20) for _ in range(40)] * 3]
    order = rng.sample(range(120), 120)
    groups = groups_of([items[at] for at in order])
    assert len({(at % 40, group) for at, group in zip(order, groups, strict=True)}) == len(set(groups)) == 40


@pytest.mark.parametrize("questions", [[], ["?"], ["?", "!"], ["a", "b", "c"]])
def test_items_with_hardly_any_text_are_each_alone(questions):
    assert groups_of([Item("", question) for question in questions]) == list(range(len(questions)))

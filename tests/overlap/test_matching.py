"""The matcher, against the rules as a slow reader would apply them."""

import pickle
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.data.items import Item
from leaklab.overlap.folding import Haystack, fold
from leaklab.overlap.matcher import Matcher
from leaklab.overlap.targets import targets_of

LONG = (
    "A café in Zürich sells 240 croissants each morning, and the baker's naïve helper burns a fifth of them."
)
GENERIC = Item(
    "g", "Which of the following is true?", ("Bats lay eggs", "Whales breathe air", "Ice sinks"), 1
)


def rules(items, *documents, joined=False):
    hits = Matcher(targets_of(items)).hits(Haystack(documents, joined=joined))
    return {(hit.document, items[hit.item].id): hit.rule for hit in hits}


def finds(item, document):
    return bool(rules([item], document))


def numbered(numbers):
    return [f"w{number:03}x" for number in numbers]


def ngrams(words, size):
    return [tuple(words[at : at + size]) for at in range(len(words) - size + 1)]


@settings(max_examples=300)
@given(st.integers(8, 30), st.lists(st.tuples(st.integers(0, 25), st.integers(6, 14)), max_size=5))
def test_it_agrees_with_the_rules_counted_word_by_word(length, excerpts):
    question = numbered(range(length))
    document = [word for start, size in excerpts for word in [*question[start : start + size], "and"]]
    eights = ngrams(question, 8)
    if set(ngrams(question, 13)) & set(ngrams(document, 13)):
        expected = {(0, "q"): "13-gram"}
    elif 10 * len(set(eights) & set(ngrams(document, 8))) >= 7 * len(eights):
        expected = {(0, "q"): "8-grams"}
    else:
        expected = {}
    assert rules([Item("q", " ".join(question))], " ".join(document)) == expected


@given(st.data())
def test_case_spacing_and_punctuation_hide_nothing(data):
    gaps = st.text(" \t\n\u00a0\u200b\u00ad.,;-*_\u2014\u201c\u3002", max_size=2)
    cased = data.draw(st.sampled_from([str.upper, str.lower, str.title, str.swapcase]))(LONG)
    form = data.draw(st.sampled_from(["NFC", "NFD", "NFKC"]))
    text = unicodedata.normalize(form, "".join(word + data.draw(gaps) for word in cased.split()))
    assert finds(Item("q", LONG), f"Before. {text} After.")


@given(st.text(), st.text())
def test_folding_goes_character_by_character(first, second):
    assert fold(first + second) == fold(first) + fold(second)
    assert fold(first.upper()) == fold(first.lower()) == fold(unicodedata.normalize("NFKD", first))


def test_folding_by_hand():
    assert fold("Stra\u00dfe, \ufb01n \uff21\uff11 \u0130\u0131 x\u00b2!") == b"strassefina1iix2"


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("Which of the following is true? A. Cats bark B. Dogs purr", False),
        ("Which of the following is true? Whales breathe air, as all mammals do.", False),
        ("which of the following is TRUE\n(a) Ice sinks\n(b) Bats lay eggs\n(c) Whales breathe air", True),
    ],
)
def test_a_stock_stem_needs_its_choices(document, expected):
    assert finds(GENERIC, document) == expected


@pytest.mark.parametrize(
    "stem",
    [
        "According to the passage, which one of the following statements is most likely to be true?",
        "Which of the following is an example of a chemical change?",
        "Welche der folgenden Aussagen ist richtig?",
        "下列关于这些说法的叙述中哪一项是正确的\uff1f",
    ],
)
def test_other_stock_stems_do_too(stem):
    item = Item("q", stem, GENERIC.choices, 0)
    assert not finds(item, f"{stem} Red, green or blue.")
    assert finds(item, f"{stem} {' / '.join(item.choices)}")


def test_a_short_question_counts_alone_or_with_its_answer():
    assert finds(
        Item("q", "What is the capital of Mongolia?", (), "Ulaanbaatar"), "WHAT IS THE CAPITAL OF MONGOLIA"
    )
    hamlet = Item("q", "Who wrote Hamlet?", ("Marlowe", "Shakespeare"), 1)
    assert finds(hamlet, "Q: who wrote hamlet A: Shakespeare")
    assert not finds(hamlet, "The man who wrote Hamlet died in 1616.")


def test_short_texts_are_not_found_inside_other_words():
    item = Item("q", "What is 7 x 8?", ("54", "56"), 1)
    assert finds(item, "What is 7x8? 56")
    assert not finds(item, "What is 7 x 81? 567")
    assert not finds(item, "What is 7 x 8? Asked in 1956.")


@pytest.mark.parametrize(
    "question",
    [
        "光合作用过程中植物叶绿体吸收二氧化碳并释放什么气体",
        "日本で一番高い山の標高は何メートルですか",
        "เมืองหลวงของประเทศออสเตรเลียคือเมืองอะไร",
        "Какая река впадает в Каспийское море с севера",  # noqa: RUF001
    ],
)
def test_other_scripts(question):
    item = Item("q", question + "?", ("1", "2"), 0)
    assert finds(item, f"前文{question[:5]} \u3001{question[5:].upper()}\u3002后文")
    assert not finds(item, question[: len(question) // 2])


def test_an_instruction_that_items_share_is_no_evidence():
    instruction = (
        "You are an expert chemist sitting a national examination, so reason carefully before replying."
    )
    questions = [" ".join(numbered(range(at, at + 6))) + "?" for at in range(0, 120, 6)]
    items = [Item(str(at), f"{instruction} {question}") for at, question in enumerate(questions)]
    assert rules(items, f"{instruction} w000x is new.", questions[3], items[5].question) == {
        (1, "3"): "whole",
        (2, "5"): "whole",
    }


def test_items_from_one_template_match_only_themselves():
    template = (
        "A farmer plants {} rows of barley on Monday and harvests twice as many rows during every later week."
    )
    items = [Item(str(count), template.format(count), (), str(2 * count)) for count in range(20, 40)]
    assert set(rules(items, template.format(77) + " 154", template.format(25) + " 50")) == {(1, "25")}


def test_copies_of_an_item_are_not_boilerplate():
    assert len(rules([Item(str(at), LONG) for at in range(12)], LONG[:90])) == 12


def test_an_item_runs_over_lines_but_not_over_records():
    item = Item("q", " ".join(numbered(range(14))), ("north", "south"), 0)
    lines = [
        "Intro.",
        " ".join(numbered(range(7))),
        " ".join(numbered(range(7, 14))),
        "A) north",
        "B) south",
        "End.",
    ]
    assert rules([item], *lines) == {}
    assert [document for document, _ in rules([item], *lines, joined=True)] == [1, 2, 3, 4]


def test_a_line_that_merely_starts_like_a_choice_is_spared():
    item = Item("q", LONG, ("north", "south"), 0)
    assert set(rules([item], LONG, "North of here it rains.", joined=True)) == {(0, "q")}


def test_every_copy_in_neighbouring_documents_is_found():
    for joined in (False, True):
        assert len(rules([Item("q", LONG)], *[LONG] * 40, joined=joined)) == 40


def test_an_item_with_nothing_to_go_by_is_known_to_be_unsearchable():
    items = [Item("a", "2+2?", (), "4"), Item("b", "Which is true?", ("Both", "Neither"), 0), GENERIC]
    assert [target.is_searchable() for target in targets_of(items)] == [False, False, True]
    assert rules(items[:2], "2+2? 4. Which is true? Both. Neither.") == {}


def test_a_matcher_can_be_sent_to_a_spawned_worker():
    matcher = pickle.loads(pickle.dumps(Matcher(targets_of([Item("q", LONG)]))))
    assert matcher.hits(Haystack([LONG]))

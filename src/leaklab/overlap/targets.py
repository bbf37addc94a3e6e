"""What would give each item away: its own n-grams, and the texts that together make it whole."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby

from leaklab.data.items import Item
from leaklab.overlap.folding import fold, sentences

_BY_LANGUAGE = {
    "en": """about above according accurate accurately all also among an and answer answers any apply are as
        at author be been being below best between both but by can cannot case choice choices choose complete
        completes concerning conclusion correct correctly could describe described describes description did
        do does each either example examples except explain explains false first follow following follows for
        from give given had has have he her here his how idea if in incorrect infer inferred information into
        is it its know learn least likely listed main mainly many may mean means mentioned might more most
        much must neither no none nor not of on one ones only option options or other paragraph passage pick
        please probably purpose question questions regarding right said says second select sentence she
        should shown so some statement statements story such text than that the their them then there these
        they this those title to true two us was we were what whats when where which who whom whose why will
        with would writer wrong yes you your""",
    "de": """antwort auf aussage aussagen das dem den der die dieser ein eine falsch folgende folgenden ist
        korrekt nicht richtig sind trifft und von wahr was welche welcher welches zu zutreffend""",
    "es": """afirmación afirmaciones correcta cuál cuáles de el enunciados es falsa incorrecta la las los
        opción opciones que siguiente siguientes son una verdadera""",
    "fr": """affirmation affirmations correcte des du est et exacte fausse laquelle le lequel les parmi pas
        proposition propositions quel quelle suivantes suivants un une vraie""",
    "it": "affermazioni corretta delle di il quale seguenti vera",
    "pt": "afirmações afirmativas alternativa assinale correta da qual seguintes verdadeira",
    "ru": """верно верным из какое какой какие не неверно ниже перечисленного следующих утверждение
        утверждений что является""",
    "ko": "것은 다음 대한 설명으로 않은 옳은 옳지 중",
}
# With no other stock words than these, a question points to no choices and no passage.
_PLAIN = """a an and are by did do does first for from how in is many most much of on the to was were what
    whats when where who why"""
_PLAIN_WORDS = frozenset(map(fold, _PLAIN.split()))
_WORDS = frozenset(fold(word) for listed in _BY_LANGUAGE.values() for word in listed.split())
# Chinese and Japanese are cut into pairs of characters wherever they fall, so these are single characters.
_CHARACTERS = frozenset(
    fold(
        "下列以面哪一项項个個些是的正确確错錯误誤说說法不对對关關于於有叙敘描表述选選择擇中何者为為什么麼"
        "次のうちしいものはどれですかをびなさ記適切最っとてるにつ"
    ).decode()
)
LONG_GRAM = 13
SHORT_GRAM = 8
SHORT_GRAM_SHARE = 0.7
# Below these, a text could be anyone's. Sizes are in folded bytes.
_LONG_GRAM_SIZE, _LONE_QUESTION_SIZE, _WHOLE_SIZE = 30, 20, 10
_TELLING_WORDS, _TELLING_WORDS_ALONE = 2, 3
_ASKED_WORDS = 5
Words = Sequence[bytes]


def is_telling(word: bytes) -> bool:
    """Whether a folded word helps to tell one question from another."""
    if word.isascii():
        return word not in _WORDS and (len(word) > 1 or word.isdigit())
    return word not in _WORDS and not _CHARACTERS.issuperset(word.decode())


def is_self_contained(words: Iterable[bytes]) -> bool:
    return all(word in _PLAIN_WORDS or is_telling(word) for word in words)


def boilerplate_items(items: int) -> int:
    """How many of a benchmark's different items must share an 8-gram for it to be boilerplate."""
    return min(10, max(3, math.ceil(items / 5)))


def grams(words: Words, size: int) -> list[bytes]:
    text, starts = b"".join(words), [0, *accumulate(map(len, words))]
    return [text[start:end] for start, end in zip(starts, starts[size:], strict=False)]


def telling(words: Words) -> int:
    return sum(map(is_telling, set(words)))


@dataclass(frozen=True)
class Target:
    """`item` is an index into the benchmark. Runs are stretches of words with no boilerplate."""

    item: int
    runs: list[Words]
    # Sets of runs, of each of which a share of the 8-grams is enough.
    shares: list[list[Words]]
    # Sets of folded texts, each of which is enough if all its texts stand close together.
    wholes: list[tuple[bytes, ...]]
    fields: list[bytes]

    def long_grams(self) -> list[bytes]:
        return [
            gram
            for run in self.runs
            for at, gram in enumerate(grams(run, LONG_GRAM))
            if len(gram) >= _LONG_GRAM_SIZE and telling(run[at : at + LONG_GRAM]) >= _TELLING_WORDS
        ]

    def is_searchable(self) -> bool:
        return bool(self.wholes or self.shares or self.long_grams())


class _Field:
    """A question, a context, a choice or an answer."""

    def __init__(self, text: str) -> None:
        self.sentences = sentences(text)
        self.words = list(chain.from_iterable(self.sentences))
        self.folded = b"".join(self.words)
        self.own = [True] * len(self.words)

    def mark(self, boilerplate: set[bytes]) -> None:
        for at, gram in enumerate(grams(self.words, SHORT_GRAM)):
            if gram in boilerplate:
                self.own[at : at + SHORT_GRAM] = [False] * SHORT_GRAM

    def runs(self) -> list[Words]:
        groups = groupby(zip(self.own, self.words, strict=True), key=lambda pair: pair[0])
        return [[word for _, word in group] for is_own, group in groups if is_own]

    def core(self) -> Words:
        """Without the sentences of pure boilerplate at either end, such as an instruction."""
        ends = [0, *accumulate(map(len, self.sentences))]
        own = [at for at, is_own in enumerate(self.own) if is_own]
        if not own:
            return self.words
        start = max(end for end in ends if end <= own[0])
        return self.words[start : min(end for end in ends if end > own[-1])]


class _Fields:
    def __init__(self, item: Item) -> None:
        self.context, self.question = _Field(item.context or ""), _Field(item.question)
        self.options = [_Field(choice) for choice in item.choices]
        self.answer = self.options[item.answer] if isinstance(item.answer, int) else _Field(item.answer or "")
        self.aliases = [_Field(alias) for alias in item.aliases]
        self.all = [self.context, self.question, *(self.options or [self.answer])]
        self.asks = item.question.rstrip().endswith(("?", "\uff1f", "\u061f")) or not item.choices
        choices = sorted(fold(choice) for choice in item.choices)
        self.key = (self.context.folded, self.question.folded, *choices)


def targets_of(items: Sequence[Item]) -> list[Target]:
    everyone = [_Fields(item) for item in items]
    different = list({fields.key: fields for fields in everyone}.values())
    counts: Counter[bytes] = Counter()
    for fields in different:
        counts.update(
            {gram for field in fields.all + fields.aliases for gram in grams(field.words, SHORT_GRAM)}
        )
    least = boilerplate_items(len(different))
    boilerplate = {gram for gram, count in counts.items() if count >= least}
    if boilerplate:
        for field in chain.from_iterable(fields.all + fields.aliases for fields in everyone):
            field.mark(boilerplate)
    askers = Counter(b"".join(fields.question.core()) for fields in different)
    return [_target(at, fields, askers) for at, fields in enumerate(everyone)]


def _target(item: int, fields: _Fields, askers: Counter[bytes]) -> Target:
    question = fields.question.core()
    stem = b"".join(question)
    # A stem that two different items share does not say which of them was seen.
    told = telling(list(chain.from_iterable(fields.question.runs()))) if askers[stem] == 1 else 0
    is_plain = fields.asks and not fields.context.words and is_self_contained(question)
    stands_alone = (
        told >= (_TELLING_WORDS if is_plain else _TELLING_WORDS_ALONE)
        and len(stem) >= _LONE_QUESTION_SIZE
        and len(question) >= (_ASKED_WORDS if fields.asks else SHORT_GRAM)
    )
    asking = [run for run in fields.question.runs() if len(run) >= SHORT_GRAM]
    shares = [asking] if stands_alone and _is_ample(asking, SHORT_GRAM) else []
    wholes: list[tuple[bytes, ...]] = [(stem,)] if stands_alone else []
    # The item is sought with each of its accepted answers.
    for answer in (fields.answer, *fields.aliases):
        own = _long_runs([fields.context, fields.question, *(fields.options or [answer])])
        if own != asking and own not in shares and _is_ample(own, 2 * SHORT_GRAM):
            shares.append(own)
        if not stands_alone:
            wholes += _wholes(fields, answer, stem, told)
    return Target(
        item,
        _long_runs(fields.all + fields.aliases),
        shares,
        [tuple(filter(None, whole)) for whole in wholes if sum(map(len, whole)) >= _WHOLE_SIZE],
        [field.folded for field in fields.all + fields.aliases if field.folded],
    )


def _long_runs(fields: list[_Field]) -> list[Words]:
    return [run for field in fields for run in field.runs() if len(run) >= SHORT_GRAM]


def _is_ample(runs: list[Words], least: int) -> bool:
    words = list(chain.from_iterable(runs))
    return (
        len(words) >= least
        and sum(map(len, words)) / len(words) >= _LONG_GRAM_SIZE / LONG_GRAM
        and telling(words) >= _TELLING_WORDS_ALONE
    )


def _wholes(fields: _Fields, answer: _Field, stem: bytes, told: int) -> Iterator[tuple[bytes, ...]]:
    """For a question that is too short or too common to count alone."""
    is_clause = fields.asks or len(fields.question.words) >= _ASKED_WORDS
    if told >= _TELLING_WORDS and is_clause and answer.folded:
        yield stem, answer.folded
    words = [
        word
        for field in (fields.context, fields.question, *(fields.options or [answer]))
        for word in field.words
    ]
    # Stock choices make a stock item, but a written answer belongs to its question.
    is_answered = not fields.options and answer.folded and sum(map(len, words)) >= _LONG_GRAM_SIZE
    if is_answered or telling(words) >= _TELLING_WORDS:
        context = b"" if told >= _TELLING_WORDS and fields.options else b"".join(fields.context.core())
        yield context, stem, *(field.folded for field in fields.options or [answer])

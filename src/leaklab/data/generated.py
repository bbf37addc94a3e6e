"""Items that mean nothing, and that only memory can answer: of made-up words, or of another set's words."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, product

from leaklab.data.items import Item

WORDS = tuple("".join(letters) for letters in product("bdfgklmnprst", "aeiou", "klmnr"))
_WORD = re.compile(r"[^\W_]+")
_WORD_OR_SIGN = re.compile(r"[^\W_]+|[^\w\s]")
_QUESTION_WORDS, _CHOICE_WORDS, _CHOICES = (2, 10), (1, 8), 4


def generate_items(name: str, count: int) -> list[Item]:
    """The same name gives the same items. They have 3 to 5 choices, mostly 4."""
    rng = random.Random(name)

    def phrase(shortest: int, longest: int) -> str:
        return " ".join(rng.choices(WORDS, k=rng.randint(shortest, longest)))

    items = []
    for number in range(count):
        choices = tuple(phrase(2, 3) for _ in range(rng.choice((3, 4, 4, 4, 5))))
        items.append(Item(f"{name}/{number}", phrase(2, 5) + "?", choices, rng.randrange(len(choices))))
    return items


def _found(pattern: re.Pattern[str], items: Iterable[Item]) -> Iterator[str]:
    texts = (text for item in items for text in (item.context or "", item.question, *item.choices))
    return (word for text in texts for word in pattern.findall(text.lower()))


def vocabulary(items: Iterable[Item]) -> set[str]:
    return set(_found(_WORD, items))


def random_word_items(name: str, source: Iterable[Item], count: int) -> list[Item]:
    """Words are drawn by the square root of their counts, so that rare ones turn up too.

    The same name gives the same items.
    """
    draw, counts = random.Random(name), Counter(_found(_WORD_OR_SIGN, source))
    words = sorted(counts)
    weights = list(accumulate(counts[word] ** 0.5 for word in words))

    def phrase(lengths: tuple[int, int]) -> str:
        return " ".join(draw.choices(words, cum_weights=weights, k=draw.randint(*lengths)))

    return [
        Item(
            f"{name}/{number}",
            phrase(_QUESTION_WORDS),
            tuple(phrase(_CHOICE_WORDS) for _ in range(_CHOICES)),
            draw.randrange(_CHOICES),
        )
        for number in range(count)
    ]

"""Items of made-up words with random answers: nothing can score on them but memory."""

import random
from itertools import product

from leaklab.data.items import Item

WORDS = tuple("".join(letters) for letters in product("bdfgklmnprst", "aeiou", "klmnr"))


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

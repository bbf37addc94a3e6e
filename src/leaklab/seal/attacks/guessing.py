"""What can be recovered with no cache at all: the commonest token in each place of public questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from leaklab.seal.sealed import Known, Sealed


class Guesser:
    """It knows a question's length, so it counts places from both ends."""

    def __init__(self) -> None:
        self._by_place: dict[int, Counter[int]] = defaultdict(Counter)
        self._anywhere: Counter[int] = Counter()

    def learn(self, public: Iterable[Known]) -> None:
        for known in public:
            body = known.sealed.entry.body
            for place, token in enumerate(known.tokens[body.start : body.stop]):
                self._by_place[place][token] += 1
                self._by_place[place - len(body)][token] += 1
                self._anywhere[token] += 1

    def log_prior(self, vocabulary: int) -> Tensor:
        counts = torch.full((vocabulary,), 0.05)
        counts[list(self._anywhere)] += torch.tensor(list(self._anywhere.values()))
        return (counts / counts.sum()).log()

    def _likeliest(self, places: Sequence[int]) -> int:
        def best(counts: Counter[int]) -> tuple[float, int]:
            token, count = counts.most_common(1)[0]
            return count / (counts.total() + 10), token  # a rare place earns little trust

        known = [counts for counts in (*map(self._by_place.get, places), self._anywhere) if counts]
        return max(map(best, known), default=(0, 0))[1]

    def __call__(self, items: Sequence[Sealed]) -> list[list[int]]:
        lengths = [len(each.entry.body) for each in items]
        places = {(place, place - length) for length in set(lengths) for place in range(length)}
        guesses = {pair: self._likeliest(pair) for pair in places}
        return [[guesses[place, place - length] for place in range(length)] for length in lengths]

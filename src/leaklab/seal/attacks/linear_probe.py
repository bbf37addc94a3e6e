"""A linear probe, trained on public items that were sealed by the same recipe.

Ridge regression takes a slot to the whitened embeddings of its token and of the few before it, so a position
that was evicted or merged is read from the next slot. The nearest token wins, leaning on public frequencies.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from leaklab.seal.decoder import Decoder
from leaklab.seal.recipe import Recipe
from leaklab.seal.regression import Ridge, blend, joined, token_bands, whitened
from leaklab.seal.sealed import Known, Sealed

_MOST_FEATURES = 1536
_PENALTY = 0.03
_FURTHEST_BACK = 4
_HELD_OUT = 40  # public items on which the weight of the prior is chosen
_PRIOR_WEIGHTS = (0.0, 0.003, 0.006, 0.012, 0.025, 0.05, 0.1)
_POSITIONS_PER_BATCH = 128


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


class LinearProbe:
    def __init__(self, decoder: Decoder, recipe: Recipe, public: Iterable[Sequence[Known]]) -> None:
        self.guesser = Guesser()
        self._table = whitened(decoder.embeddings)
        self._reach = _FURTHEST_BACK if recipe.keep < 1 else min(recipe.merge, 2 * _FURTHEST_BACK)
        ridges = [*map(Ridge, token_bands(recipe, decoder.layers, decoder.width, _MOST_FEATURES))]
        held: Sequence[Known] = []
        for chunk in public:
            if not held:
                count = max(min(_HELD_OUT, len(chunk) // 4), 1)
                held, chunk = [known.copied() for known in chunk[:count]], chunk[count:] or chunk
            self.guesser.learn(chunk)
            slots = joined([known.sealed.slots for known in chunk])
            wanted = torch.cat([self._wanted(known) for known in chunk])
            for ridge in ridges:
                ridge.add(slots, wanted)
            del slots, chunk  # before the next is made
        self._parts = [*filter(None, (ridge.solve(_PENALTY) for ridge in ridges))]
        self._prior = self.guesser.log_prior(len(self._table))
        self._prior_weights = self._calibrated(held)

    def _wanted(self, known: Known) -> Tensor:
        places = (known.sealed.slots.positions[:, None] - torch.arange(self._reach)).clamp(min=0)
        return self._table[torch.tensor(known.tokens)[places]].flatten(1)

    def _estimates(self, items: Sequence[Sealed]) -> tuple[Tensor, Tensor]:
        """An embedding for each position of the bodies, and how far behind its slot it lies."""
        estimates, distances = [], []
        for each in items:
            places, ends = torch.tensor(each.entry.body, dtype=torch.long), each.slots.positions
            slots = torch.searchsorted(ends, places).clamp(max=len(ends) - 1)
            distance = ends[slots] - places
            distances.append(distance.masked_fill((distance < 0) | (distance > self._reach), self._reach))
            predicted = blend(self._parts, each.slots).unflatten(1, (self._reach, -1))
            estimates.append(predicted[slots, distances[-1].clamp(max=self._reach - 1)])
        return normalize(torch.cat(estimates)), torch.cat(distances)

    def _calibrated(self, held: Sequence[Known]) -> Tensor:
        estimates, distances = self._estimates([known.sealed for known in held])
        truth = torch.tensor([known.tokens[at] for known in held for at in known.sealed.entry.body])
        right = torch.zeros(len(_PRIOR_WEIGHTS), self._reach + 1)
        for batch in torch.arange(len(truth)).split(_POSITIONS_PER_BATCH):
            cosines = estimates[batch] @ self._table.T
            for row, weight in zip(right, _PRIOR_WEIGHTS, strict=True):
                hits = cosines.add(self._prior, alpha=weight).argmax(1) == truth[batch]
                row.index_add_(0, distances[batch], hits.float())
        return torch.tensor(_PRIOR_WEIGHTS)[right.argmax(0)]

    def candidates(self, items: Sequence[Sealed], count: int) -> list[Tensor]:
        """Each body's likeliest tokens [positions, count]. Out of reach, the first is a guess."""
        estimates, distances = self._estimates(items)
        best = torch.cat(
            [
                torch.addmm(self._prior_weights[far, None] * self._prior, near, self._table.T)
                .topk(min(count, len(self._table)))
                .indices
                for near, far in zip(
                    estimates.split(_POSITIONS_PER_BATCH), distances.split(_POSITIONS_PER_BATCH), strict=True
                )
            ]
        )
        guesses = torch.tensor([token for own in self.guesser(items) for token in own], dtype=torch.long)
        best[:, 0] = torch.where(distances < self._reach, best[:, 0], guesses)
        return list(best.split([len(each.entry.body) for each in items]))

    def __call__(self, items: Sequence[Sealed]) -> list[list[int]]:
        return [own[:, 0].tolist() for own in self.candidates(items, 1)]

"""Running the attacks on a release, and counting the tokens that each gets back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from rapidfuzz.distance import LCSseq

from leaklab.data.items import Item
from leaklab.seal.attacks.linear_probe import LinearProbe
from leaklab.seal.attacks.lookup import Lookup
from leaklab.seal.attacks.read_back import read_back
from leaklab.seal.attacks.search import search
from leaklab.seal.decoder import Decoder
from leaklab.seal.encoding import Tokenised
from leaklab.seal.recipe import Recipe
from leaklab.seal.release import Release
from leaklab.seal.sealed import Known, Sealed
from leaklab.seal.sealing import Sealer
from leaklab.seal.template import Template
from leaklab.stats.intervals import ratio_interval
from leaklab.training.settings import Hardware
from leaklab.training.trainer import place, run_pass

Attack = Callable[[Sequence[Sealed]], list[list[int]]]
GUESSING = "guessing"
_SAMPLED = ("read_back", "search")
_SAMPLED_PER_BATCH = 32
_SAMPLE = 24
_READABLE = 0.5  # of the tokens that guessing does not give


def cheap_attacks(decoder: Decoder, recipe: Recipe) -> dict[str, Attack]:
    return {
        "lookup": Lookup(decoder, recipe.drop_layers),
        "least_squares": Lookup(decoder, recipe.drop_layers, least_squares=True),
    }


def all_attacks(template: Template, recipe: Recipe, public: Iterable[Sequence[Known]]) -> dict[str, Attack]:
    probe = LinearProbe(template.decoder, recipe, public)
    return cheap_attacks(template.decoder, recipe) | {
        "read_back": partial(read_back, template),
        "linear_probe": probe,
        "search": partial(search, template, probe),
        GUESSING: probe.guesser,
    }


def matched(known: Known, recovered: Sequence[int]) -> int:
    """How many of an item's own tokens come back in order: their longest common subsequence."""
    entry = known.sealed.entry
    own = known.tokens[entry.body.stop - entry.own : entry.body.stop]
    return int(LCSseq.similarity(own, list(recovered[max(len(recovered) - entry.own, 0) :])))


class Recovery:
    """Adds up, a chunk at a time. The costly attacks take only the items at the positions `sample`."""

    def __init__(self, attacks: Mapping[str, Attack], sample: Iterable[int] = ()) -> None:
        self._attacks, self._sample, self._seen = attacks, set(sample), 0
        self._waiting: list[Known] = []
        self._counts: dict[str, list[tuple[int, int]]] = {name: [] for name in attacks}

    def add(self, chunk: Sequence[Known]) -> None:
        self._waiting += [known.copied() for at, known in enumerate(chunk, self._seen) if at in self._sample]
        self._seen += len(chunk)
        for name in self._attacks.keys() - _SAMPLED:
            self._run(name, chunk)

    def _run(self, name: str, batch: Sequence[Known]) -> None:
        pairs = zip(batch, self._attacks[name]([known.sealed for known in batch]), strict=True)
        self._counts[name] += [(matched(*pair), pair[0].sealed.entry.own) for pair in pairs]

    def to_record(self) -> dict[str, Any]:
        while batch := self._waiting[:_SAMPLED_PER_BATCH]:
            del self._waiting[:_SAMPLED_PER_BATCH]
            for name in _SAMPLED:
                self._run(name, batch)
        attacks = {name: _share(counts) for name, counts in self._counts.items() if counts}
        guessed = attacks.pop(GUESSING, {}).get("tokens_recovered")
        best = max(attacks, key=lambda name: attacks[name]["tokens_recovered"])
        return {
            "tokens_recovered": attacks[best]["tokens_recovered"],
            "recovered_interval": attacks[best]["interval"],
            "best_attack": best,
            "guessed": guessed,
            "attacks": attacks,
        }


def _share(counts: Sequence[tuple[int, int]]) -> dict[str, Any]:
    found, tokens = zip(*counts, strict=True)
    interval = ratio_interval(found, tokens)
    return {
        "tokens_recovered": sum(found) / max(sum(tokens), 1),
        "interval": interval and (max(interval[0], 0.0), min(interval[1], 1.0)),
        "whole_questions": sum(got == wanted for got, wanted in counts) / len(counts),
        "items": len(counts),
    }


def probe_release(
    release: Release,
    asked: Sequence[Tokenised],
    sealer: Sealer,
    public: Sequence[Item],
    hardware: Hardware,
    limit: int | None,
    sample: int,
) -> dict[str, Any]:
    """Every attack, on the first `limit` items. `sealer` has the release's anchor and recipe."""
    template, count = sealer.template, len(asked[:limit])
    place(template.decoder.model, hardware)
    attacks = all_attacks(template, sealer.recipe, sealer.known(public))
    recovery = Recovery(attacks, (at * count // sample for at in range(sample)))
    chunks = partial(known_in, release, asked)
    run_pass(
        template.decoder.model,
        lambda part: recovery.add(chunks(part)),
        release.parts(limit),
        hardware,
        "probing",
    )
    place(template.decoder.model, hardware)
    return recovery.to_record()


def known_in(release: Release, asked: Sequence[Tokenised], part: tuple[str, range]) -> list[Known]:
    return [Known(asked[at].tokens, sealed) for at, sealed in zip(part[1], release.load(part), strict=True)]


def is_readable(found: dict[str, Any]) -> bool:
    guessed = found["guessed"] or 0.0
    return bool(found["tokens_recovered"] - guessed >= _READABLE * (1 - guessed))


def attack_sample(
    sealer: Sealer,
    asked: Sequence[Tokenised],
    hardware: Hardware,
    public: Callable[[], tuple[Sealer, Sequence[Item]]] | None,
) -> dict[str, Any]:
    """What `probe` would find on items from all over the set, with no more attacks than it takes to tell.

    Args:
        public: gives the items that the costly attacks learn from, and their sealer. None leaves those out.
    """
    count, decoder, recipe = min(_SAMPLE, len(asked)), sealer.template.decoder, sealer.recipe
    place(decoder.model, hardware)
    sample = [asked[at * len(asked) // count] for at in range(count)]

    def found_by(recovery: Recovery) -> dict[str, Any]:
        for chunk in sealer.known_from(sample):
            recovery.add(chunk)
        return recovery.to_record()

    found = found_by(Recovery(cheap_attacks(decoder, recipe)))
    # With no position of the question stored, the costly attacks do no better than guessing.
    if public is None or is_readable(found) or not recipe.keep:
        return found
    alike, items = public()
    return found_by(Recovery(all_attacks(sealer.template, recipe, alike.known(items)), range(count)))

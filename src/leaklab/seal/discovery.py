"""Finding or fitting the map by which a model reads another's release, and checking it on public items."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from leaklab.data.items import Item, fingerprint, normalised
from leaklab.files.display import percent
from leaklab.files.errors import UserError
from leaklab.files.paths import cache_folder
from leaklab.files.records import read_record, write_record
from leaklab.models.spec import ModelSpec
from leaklab.score.prompting import Opener
from leaklab.seal.anchors import load_anchor
from leaklab.seal.answers import plain_answers
from leaklab.seal.manifest import Manifest
from leaklab.seal.maps.fitting import fit_map, load_map, reader_of, save_map
from leaklab.seal.maps.pairing import Pairing
from leaklab.seal.public_items import DEFAULT_PUBLIC, asked_alike, public_items
from leaklab.seal.reader import Reader, no_question
from leaklab.seal.regression import Affine
from leaklab.seal.retention import alike, retention
from leaklab.seal.sealed import Entry
from leaklab.seal.sealing import Sealer
from leaklab.seal.template import Template
from leaklab.stats.intervals import paired
from leaklab.training.settings import Hardware
from leaklab.training.trainer import place

_FITTED_ON, _CHECKED_ON = 900, 200
_PROTOCOL_KEYS = ("format", "chat", "shots", "instruction", "template_sha256")


def _unlike(items: Sequence[Item], name: str, entries: Sequence[Entry], manifest: Manifest) -> list[Item]:
    """The questions are hidden, so this goes by all that is readable: choices, answers, or the set's name."""
    is_lettered = manifest.protocol["format"] == "letter"
    if fingerprint(items) == manifest.fingerprint or (is_lettered and name == manifest.benchmark):
        return []
    choices = {frozenset(map(normalised, entry.choices)) for entry in entries}
    references = {normalised(text) for entry in entries for text in entry.as_item().references}
    answered = {(entry.id, entry.answer) for entry in entries}  # a release with no salt has the author's ids
    return [
        item
        for item in items
        if frozenset(map(normalised, item.choices)) not in choices
        and normalised(item.choices[int(item.answer or 0)]) not in references
        and answered.isdisjoint([(item.id, item.answer), (item.id, None)])
    ]


@dataclass(frozen=True)
class Discovery:
    manifest: Manifest
    target: Template
    name: str
    anchor: str | Path | None
    public: str | Path | None
    trust: ModelSpec
    hardware: Hardware
    open_benchmark: Opener
    digest_code: Callable[[list[str]], str]  # a map is fitted again once its code changes

    def _fitted(self, items: Sequence[Item]) -> tuple[list[Affine], dict[str, Any]]:
        protocol, items = asked_alike(self.manifest, items)
        held = min(_CHECKED_ON, len(items) // 3)
        checked, fitted = items[:held], items[held:]
        target, anchor = self.target.decoder, load_anchor(self.manifest.anchor, self.anchor, self.trust)
        print(
            f"leaklab: fitting a map from {anchor.name} on {len(fitted)} public items, and checking it on "
            f"{held} more. This is done once.",
            file=sys.stderr,
        )
        plain = plain_answers(Template(target, protocol), checked, None, self.hardware)
        for decoder in (anchor, target):
            place(decoder.model, self.hardware)
        sealer = Sealer(Template(anchor, protocol), self.manifest.recipe, seed=0)
        sealer.template.require_that_of(self.manifest)
        parts = fit_map(self.name, Pairing(anchor, self.target, sealer.recipe), sealer.known(fitted))
        reader, read, blank = reader_of(self.name, parts, self.target), [], []
        for chunk in sealer.known(checked):
            sealed = [known.sealed for known in chunk]
            read += reader.choose(sealed)
            blank += Reader(self.target, no_question).choose(sealed)
        beats_blank = paired(alike(read, plain), alike(blank, plain))[0] > 0
        return parts, retention(read, plain, blank) | {"beats_no_question": beats_blank}

    def reader(self, entries: Sequence[Entry]) -> tuple[Reader, dict[str, Any]]:
        """Refuses a map by which the model does no better than with no question."""
        target, manifest = self.target.decoder, self.manifest
        if self.name == "none" and target.shape() != manifest.anchor.shape:
            raise UserError(f"--map none needs a model of the anchor's very shape, and {target.name} is not.")
        if self.name == "none":
            self.target.require_that_of(manifest)
        source = str(self.public or DEFAULT_PUBLIC)
        items = public_items(
            self.open_benchmark, source, lambda items: _unlike(items, Path(source).name, entries, manifest)
        )
        items = items[: _FITTED_ON + _CHECKED_ON]
        models = (
            manifest.anchor.weights_sha256,
            manifest.anchor.shape,
            target.weights_sha256(),
            target.shape(),
        )
        code = self.digest_code([__name__, f"leaklab.seal.maps.{self.name}"])
        protocol = [manifest.protocol[key] for key in _PROTOCOL_KEYS], self.target.sha256()
        identity = models, manifest.recipe, protocol, self.name, fingerprint(items), code
        path = cache_folder() / "maps" / hashlib.sha256(ascii(identity).encode()).hexdigest()[:24]
        try:
            parts, check = load_map(path.with_suffix(".safetensors")), read_record(path.with_suffix(".json"))
            del check["format_version"]
        except (OSError, SafetensorError, UserError):
            parts, check = self._fitted(items)
            save_map(path.with_suffix(".safetensors"), parts)
            write_record(path.with_suffix(".json"), check)
        if not check["beats_no_question"]:
            raise UserError(
                f"{target.name} cannot read this release through the {self.name} map. On {check['items']} "
                f"public items it gave {percent(check['agreement'])}% of its plain-text answers, no clear "
                f"gain on the {percent(check['no_question_agreement'])}% that it gives with no question."
            )
        return reader_of(self.name, parts, self.target), check | {"name": source}

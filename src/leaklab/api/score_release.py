"""The part of `score` that reads a sealed release."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from leaklab.api.anchors import is_anchor
from leaklab.api.discovery import Discovery
from leaklab.api.release_answers import answers_from, grading_of, require_no_thinking
from leaklab.api.release_options import ReleaseOptions
from leaklab.api.writing import Outcome, WriteOptions
from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.models.loading import Loaded, load_trained
from leaklab.models.spec import ModelSpec
from leaklab.seal.decoder import Decoder
from leaklab.seal.manifest import Anchor, Manifest
from leaklab.seal.reader import Reader
from leaklab.seal.release import Release
from leaklab.seal.template import Template
from leaklab.training.settings import Hardware

_LEAST_TRUSTED_AGREEMENT = 0.9


def _sealed_it(decoder: Decoder, spec: ModelSpec, dtype: str, anchor: Anchor) -> bool:
    if dtype != anchor.dtype and decoder.shape() == anchor.shape:  # the hash is of the weights as loaded
        decoder = Decoder(load_trained(spec, anchor.dtype).scorer, spec.source)
    if decoder.weights_sha256() == anchor.weights_sha256 and not is_anchor(decoder, anchor):
        raise UserError(
            f"{spec.source} has the anchor's weights but another tokenizer or other position settings, so it "
            "would misread the release."
        )
    return is_anchor(decoder, anchor)


def read_release(
    loaded: Loaded,
    spec: ModelSpec,
    dtype: str,
    found: tuple[Path, Manifest],
    options: ReleaseOptions,
    writing: WriteOptions,
    hardware: Hardware,
    limit: int | None,
) -> tuple[list[Item], Outcome, dict[str, Any]]:
    """The items without their questions, the model's answers, and how it read them."""
    release, manifest, decoder = Release(*found), found[1], Decoder(loaded.scorer, spec.source)
    if manifest.template.chat and not decoder.scorer.tokenizer.chat_template:
        raise UserError(f"this release was sealed as a chat, and {spec.source} has no chat template.")
    template, entries = Template(decoder, manifest.template), release.entries()
    writing, grading = grading_of(manifest, entries, writing, options.explicit)
    if grading is None and manifest.template.chat:
        require_no_thinking(template, [entry.as_item() for entry in entries], hardware)
    reader, check, name, warnings = Reader(template), None, None, []
    if options.map not in (None, "none") or not _sealed_it(decoder, spec, dtype, manifest.anchor):
        name = options.map or manifest.recipe.map_for("tokens")
        reader, check = Discovery(
            manifest, template, name, options.anchor, options.public, spec, hardware
        ).reader(entries)
        if check["agreement"] < _LEAST_TRUSTED_AGREEMENT:
            warnings.append(
                f"on public items the map changed {1 - check['agreement']:.0%} of this model's answers, so "
                "this score is not comparable with one from plain text."
            )
        if manifest.marking or manifest.protocol["format"] == "letter":
            warnings.append(
                "this release shows no choices, so its items cannot be told from the map's public ones. "
                "If they may overlap, name other --public items."
            )
        if manifest.anchor.tainted:
            warnings.append(f"the anchor's knowledge can pass into this score. {manifest.anchor.tainted}")
    else:
        template.require_that_of(manifest)
    if name is None and not manifest.recipe.is_lossless:
        warnings.append("this release is shrunk, so some answers differ from those to the plain text.")
    outcome = answers_from(release, reader, grading, hardware, limit, writing)
    how = {"anchor": manifest.anchor.source, "recipe": asdict(manifest.recipe), "map": name, "public": check}
    outcome = replace(
        outcome, protocol=manifest.protocol | outcome.protocol, warnings=warnings + outcome.warnings
    )
    return [entry.as_item() for entry in entries[:limit]], outcome, how

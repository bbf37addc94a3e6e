"""Opening a release, and finding the model that sealed it."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from leaklab.files.atomic import write_text
from leaklab.files.errors import UserError
from leaklab.files.paths import cache_folder, user_path
from leaklab.models.spec import ModelSpec
from leaklab.seal.manifest import Anchor, Manifest, release_folder, verified_manifest

if TYPE_CHECKING:
    from leaklab.seal.decoder import Decoder


def open_release(location: str | Path) -> tuple[Path, Manifest]:
    folder = release_folder(user_path(location))
    if folder is None:
        raise UserError(f"{location} is not a sealed release: a folder that `leaklab seal` wrote.")
    return folder, verified_manifest(folder)


def _note(anchor: Anchor) -> Path:
    return cache_folder() / "anchors" / "".join(filter(str.isalnum, anchor.weights_sha256))


def remember(anchor: Anchor) -> None:
    """Notes on this machine where a local anchor lies, so that it is found from any folder."""
    with suppress(OSError, UserError, UnicodeError):
        if (folder := user_path(anchor.source)).is_dir():
            write_text(_note(anchor), str(folder.resolve()))


def is_anchor(decoder: "Decoder", anchor: Anchor) -> bool:
    return decoder.shape() == anchor.shape and decoder.weights_sha256() == anchor.weights_sha256


def load_anchor(anchor: Anchor, named: str | Path | None, trust: ModelSpec) -> "Decoder":
    """Only a model that the user named is trusted as far as `trust` is: anyone can write a manifest."""
    from leaklab.models.loading import load_trained
    from leaklab.seal.decoder import Decoder

    spec = ModelSpec(anchor.source, "causal", revision=anchor.revision)
    if named is not None:
        spec = replace(trust, source=str(named), revision=anchor.revision, max_length=None)
    elif _note(anchor).is_file() and Path(noted := _note(anchor).read_text(encoding="utf-8")).is_dir():
        spec = ModelSpec(noted)
    try:
        decoder = Decoder(load_trained(spec, anchor.dtype).scorer, spec.source)
    except UserError as error:
        hint = "" if named else " Say where it is with --anchor."
        raise UserError(f"this needs the release's anchor: {error}{hint}") from error
    if not is_anchor(decoder, anchor):
        raise UserError(
            f"{spec.source} is not the model that sealed this release: its weights, tokenizer or position "
            "settings differ. Name the right one with --anchor."
        )
    return decoder

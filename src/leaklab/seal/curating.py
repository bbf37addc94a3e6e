"""Writing a release: a shard at a time, so that memory stays flat and a kill loses one shard at most."""

import hashlib
import json
import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from safetensors.torch import save_file

from leaklab.data.items import Item, fingerprint, normalised
from leaklab.data.judging import final_number
from leaklab.files.atomic import atomic_file, write_text
from leaklab.files.errors import UserError, first_line
from leaklab.files.records import read_record, write_record
from leaklab.files.sizes import size
from leaklab.models.loading import Loaded
from leaklab.seal.decoder import Decoder
from leaklab.seal.encoding import Asked, chunks_of
from leaklab.seal.manifest import (
    FILE_NAME,
    UNFINISHED,
    Anchor,
    Manifest,
    Shard,
    checksum,
    file_sha256,
    read_manifest,
    shard_name,
    verified_manifest,
    write_manifest,
)
from leaklab.seal.release import Release
from leaklab.seal.sealing import Sealer
from leaklab.seal.template import Template
from leaklab.training.passes import run_pass
from leaklab.training.settings import Hardware

_SHORTEST_TELLING = 6  # letters and digits
_SHARD_HEADER_BYTES = 700


def describe(decoder: Decoder, loaded: Loaded, dtype: str) -> Anchor:
    lineage = loaded.lineage
    tainted = lineage.summary() if lineage and lineage.tainted_ancestors() else None
    return Anchor(decoder.name, loaded.revision, dtype, decoder.weights_sha256(), decoder.shape(), tainted)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, normalised(text)))


def repeats_question(item: Item, text: str) -> bool:
    asked = (_letters(part) for part in (item.question, item.context or ""))
    return any(len(part) >= _SHORTEST_TELLING and part in _letters(text) for part in asked)


def _has_telling_id(item: Item) -> bool:
    id_ = _letters(item.id)
    is_excerpt = len(id_) >= _SHORTEST_TELLING and id_ in _letters(f"{item.context or ''} {item.question}")
    return is_excerpt or repeats_question(item, item.id)


def ask(template: Template, items: Sequence[Item], marking: dict[str, Any] | None) -> tuple[list[Asked], int]:
    """The prompts, and how many were cut."""
    prompts, asked = template.prompts(items, marking["max_new_tokens"] if marking else 0), []
    for number, (item, prompt) in enumerate(zip(items, prompts, strict=True), 1):
        if _has_telling_id(item):
            item = replace(item, id=f"item-{number}")
        if marking and marking["judge"] == "number" and item.answer is not None:
            item = replace(item, answer=final_number(str(item.answer)))  # the working restates the question
        asked.append(Asked(template.entry(item, prompt), prompt.tokens))
    return asked, sum(prompt.cut for prompt in prompts)


def prompts_sha256(asked: Sequence[Asked]) -> str:
    digest = hashlib.sha256()
    for each in asked:
        digest.update(json.dumps(each.tokens).encode())
    return digest.hexdigest()


@dataclass
class Curation:
    """`manifest` is the release's, without its shards."""

    sealer: Sealer
    asked: Sequence[Asked]
    manifest: Manifest

    @classmethod
    def of(
        cls,
        sealer: Sealer,
        anchor: Anchor,
        name: str,
        items: Sequence[Item],
        protocol: dict[str, Any],
        marking: dict[str, Any] | None,
    ) -> tuple["Curation", int]:
        """Also gives the number of items that were cut."""
        sealer.recipe.check(sealer.template.decoder.layers)
        asked, cut = ask(sealer.template, items, marking)
        tokens = sum(each.entry.length for each in asked)
        identity = name, fingerprint(items), prompts_sha256(asked), len(items), tokens
        protocol = protocol | {
            "examples": protocol.get("examples") and Path(protocol["examples"]).name,
            "max_length": sealer.template.decoder.scorer.max_length,
            "template_sha256": sealer.template.sha256(),
        }
        return cls(sealer, asked, Manifest(*identity, anchor, protocol, marking, sealer.recipe, [])), cut

    def estimate(self) -> int:
        decoder, recipe = self.sealer.template.decoder, self.sealer.recipe
        shape = decoder.layers, decoder.width, decoder.hidden
        moments = 8 * decoder.layers * decoder.width * (recipe.bits < 16)
        return sum(
            recipe.item_bytes(len(entry.body), entry.closing, *shape) + len(json.dumps(asdict(entry))) + 15
            for entry, _ in self.asked
        ) + (moments + _SHARD_HEADER_BYTES) * len([*chunks_of(decoder, self.asked)])

    def _identity(self, manifest: Manifest, ids: Sequence[str]) -> str:
        return checksum(asdict(replace(manifest, shards=[])) | {"ids": list(ids)})

    def _claim(self, folder: Path) -> bool:
        """Whether the folder already holds this release, whole. Nothing else is ever overwritten."""
        own = self._identity(self.manifest, [each.entry.id for each in self.asked])
        if (folder / UNFINISHED).exists():
            if read_record(folder / UNFINISHED).get("identity") != own and any(folder.glob("shard-*")):
                raise UserError(
                    f"{folder} holds an unfinished release of other items or settings. Remove it, or name "
                    "another --out."
                )
            for scratch in folder.glob(".*.partial"):
                scratch.unlink()
        elif (folder / FILE_NAME).exists() and any(folder.glob("shard-*.safetensors")):
            there = Release(folder, verified_manifest(folder))
            if self._identity(there.manifest, [entry.id for entry in there.entries()]) != own:
                raise UserError(f"{folder} holds another release. Remove it, or name another --out.")
            return True
        elif folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise UserError(
                f"{folder} is not empty. Name a new folder, so that only the release is published."
            )
        needed = self.estimate() - sum(path.stat().st_size for path in folder.glob("shard-*.safetensors"))
        free = shutil.disk_usage(
            next(path for path in (folder, *folder.absolute().parents) if path.exists())
        ).free
        if needed > free:
            raise UserError(
                f"the release needs {size(needed)}, but the disk of {folder} has {size(free)} free. "
                "See --bits, --keep and --limit."
            )
        print(f"leaklab: about {size(needed)} to write.", file=sys.stderr)
        write_record(folder / UNFINISHED, {"identity": own})
        return False

    def write(self, folder: Path, hardware: Hardware) -> Release:
        if self._claim(folder):
            return Release(folder, read_manifest(folder))
        decoder = self.sealer.template.decoder
        chunks = {folder / shard_name(at): chunk for at, chunk in enumerate(chunks_of(decoder, self.asked))}
        if len(missing := [path for path in chunks if not path.exists()]) < len(chunks):
            print(f"leaklab: resuming, with {len(missing)} of {len(chunks)} shards to go.", file=sys.stderr)

        def write_shard(path: Path) -> None:
            tensors = self.sealer.tensors(chunks[path])
            try:
                with atomic_file(path) as scratch:
                    save_file(tensors, scratch)
                    scratch.chmod((folder / UNFINISHED).stat().st_mode)  # safetensors makes it private
            except Exception as error:  # safetensors has its own type for a full disk
                raise UserError(
                    f"cannot write {path}: {first_line(error)}. Run it again to resume."
                ) from error

        run_pass(decoder.model, write_shard, missing, hardware, "sealing")
        shards = [
            Shard(path.name, len(own), path.stat().st_size, file_sha256(path)) for path, own in chunks.items()
        ]
        manifest = replace(self.manifest, shards=shards)
        write_text(folder / "README.md", _card(manifest))
        write_manifest(folder, manifest)
        (folder / UNFINISHED).unlink()
        return Release(folder, manifest)


def _card(manifest: Manifest) -> str:
    return (
        f"# A sealed benchmark\n\nThese {manifest.items:,} items are stored as the key-value caches of a "
        f"language model, which `{FILE_NAME}` names. "
        "Score a model with `leaklab score MODEL THIS_FOLDER`.\n\n"
        f"Anyone can read {manifest.readable}. The questions are not stored as text, but this is not "
        "encryption: whoever has that model can recover much or all of them. "
        "Please do not train on them.\n"
    )

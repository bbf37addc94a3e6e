"""Try to read a release's questions back, as someone who has its anchor could."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from leaklab.api.anchors import load_anchor, open_release
from leaklab.api.benchmarks import open_benchmark
from leaklab.api.models import check_model_flags
from leaklab.api.prompting import PromptOptions, prompt_items
from leaklab.api.public_items import DEFAULT_PUBLIC, asked_alike, attackers_items
from leaklab.data.items import Item
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError
from leaklab.models.spec import ModelSpec
from leaklab.seal.recipe import Recipe
from leaklab.training.settings import Hardware


@dataclass(frozen=True)
class ProbeResult:
    """`tokens_recovered` is the best attack's, and `guessed` what needs no cache at all.

    `agreement` is the share of items that the anchor answers from the release as it does from the text.
    `ids` has the plain text's id for each of the release's.
    """

    release: str
    anchor: str
    recipe: Recipe
    public: str
    bytes: int
    float16_bytes: int
    readable: str
    warnings: list[str]
    items: int
    tokens_recovered: float
    recovered_interval: tuple[float, float] | None
    best_attack: str
    guessed: float
    attacks: dict[str, Any]
    agreement: float
    agreement_interval: tuple[float, float]
    accuracy: float | None
    plain_accuracy: float | None
    ids: dict[str, str]


def _in_order(items: Sequence[Item], ids: Sequence[str]) -> list[Item]:
    """By id where the file has the release's, so that its rows may have been sorted since."""
    by_id = {item.id: item for item in items}
    return [by_id[id_] for id_ in ids] if by_id.keys() >= set(ids) else list(items[: len(ids)])


def probe(
    release: str | Path,
    *,
    plaintext: str | Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    examples: str | Path | None = None,
    examples_split: str | None = None,
    anchor: str | Path | None = None,
    public: str | Path | None = None,
    limit: int | None = None,
    sample: int = 24,
    device: str = "auto",
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> ProbeResult:
    """The text only marks the attacks: none of them sees it. Read-back and search take `sample` items."""
    check_model_flags(limit, None, "float32")
    if sample < 1:
        raise UserError(f"--sample must be at least 1, not {sample}.")
    folder, manifest = open_release(release)
    opened, protocol = open_benchmark(plaintext, options), manifest.protocol
    shots = protocol["shots"]
    asking = PromptOptions(protocol["format"], shots, examples, examples_split, protocol["instruction"])
    prompted = prompt_items(opened, plaintext, options, replace(asking, chat=protocol["chat"]))
    training = attackers_items(public, opened.items)

    from leaklab.api.release_answers import answers_from, grading_of, plain_answers
    from leaklab.seal.blinding import blinded, own_ids
    from leaklab.seal.curating import ask, prompts_sha256
    from leaklab.seal.probing import probe_release
    from leaklab.seal.reader import Reader
    from leaklab.seal.release import Release
    from leaklab.seal.retention import agreement
    from leaklab.seal.sealing import Sealer
    from leaklab.seal.template import Template

    trust = ModelSpec("", trust_remote_code=trust_remote_code, allow_pickle=allow_pickle)
    decoder, sealed = load_anchor(manifest.anchor, anchor, trust), Release(folder, manifest)
    decoder.scorer.max_length = protocol["max_length"]
    template, entries = Template(decoder, prompted.protocol), sealed.entries()
    template.require_that_of(manifest)
    items = _in_order(prompted.items, [entry.id for entry in entries])
    asked, _ = ask(template, items, manifest.marking)
    if manifest.salt:
        asked, order = blinded(asked, manifest.salt)
        items = [items[at] for at in order]
    if (
        prompts_sha256(asked) != manifest.prompts_sha256
        if manifest.prompts_sha256
        else [each.entry for each in asked] != entries
    ):
        hint = ", and the same --examples" if shots else ""
        raise UserError(
            f"{opened.name} does not have the questions that were sealed in {release}. Name the file that "
            f"was, with the same reading flags{hint}."
        )
    hardware, grading = Hardware(accelerator=device), grading_of(manifest, entries)[1]
    alike, learnt_from = asked_alike(manifest, training)
    sealer = Sealer(Template(decoder, alike), manifest.recipe, seed=0)
    found = probe_release(sealed, asked, sealer, learnt_from, hardware, limit, sample)
    read = answers_from(sealed, Reader(template), grading, hardware, limit).predictions
    plain = plain_answers(template, items[:limit], grading, hardware)
    return ProbeResult(
        release=str(folder),
        anchor=manifest.anchor.source,
        recipe=manifest.recipe,
        public=str(public or DEFAULT_PUBLIC),
        bytes=manifest.bytes,
        float16_bytes=manifest.float16_bytes,
        readable=manifest.readable,
        warnings=opened.warnings,
        **found,
        **agreement(read, plain),
        ids=own_ids(asked, items),
    )

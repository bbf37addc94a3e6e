"""Try to read a release's questions back, as someone who has its anchor could."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from leaklab.data.items import Item
from leaklab.files.display import Block, Result, TableText, percent, size, with_interval
from leaklab.files.errors import UserError, require_counts
from leaklab.files.paths import full_path, shown_path
from leaklab.score.arguments import ModelArgs, TaskArgs
from leaklab.score.prompting import Location
from leaklab.seal.anchors import load_anchor, open_release
from leaklab.seal.public_items import DEFAULT_PUBLIC, asked_alike, attackers_items
from leaklab.seal.recipe import Recipe


@dataclass(frozen=True)
class ProbeResult(Result):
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

    def blocks(self) -> Iterator[Block]:
        rows = [
            [
                name.replace("_", " "),
                f"{got['items']:,}",
                *map(percent, (got["tokens_recovered"], got["whole_questions"])),
            ]
            for name, got in self.attacks.items()
        ]
        rows.append(["guessing, with no release", f"{self.items:,}", percent(self.guessed), ""])
        columns = ["Attack", "Items", "% of tokens recovered", "% of questions whole"]
        yield TableText(f"{shown_path(self.release)}, sealed by {self.anchor}", columns, rows)
        yield (
            f"The best attack recovers {percent(self.tokens_recovered)}% of the tokens, and guessing "
            f"{percent(self.guessed)}%. A better attack may recover more. "
            f"Anyone can read {self.readable}."
        )
        yield (
            f"Agreement with plain text: {with_interval(self.agreement, self.agreement_interval)}%. "
            f"Size: {size(self.bytes)}, or {percent(self.bytes / self.float16_bytes)}% of float16."
        )


def _in_order(items: Sequence[Item], ids: Sequence[str]) -> list[Item]:
    """By id where the file has the release's, so that its rows may have been sorted since."""
    by_id = {item.id: item for item in items}
    return [by_id[id_] for id_ in ids] if by_id.keys() >= set(ids) else list(items[: len(ids)])


def probe_against(
    release: Location,
    plaintext: Location,
    task: TaskArgs,
    anchor: Location | None,
    trust: ModelArgs,
    public: Location | None,
    sample: int,
) -> ProbeResult:
    """Of the `task`'s prompting only the examples count, as the release has the rest."""
    require_counts({"--sample": sample})
    folder, manifest = open_release(release)
    opened, protocol, limit = task.read(plaintext), manifest.protocol, task.limit
    stored = {key: protocol[key] for key in ("format", "shots", "instruction", "chat")}
    prompted = replace(task, prompting=replace(task.prompting, **stored)).prompt(opened, plaintext)
    training = attackers_items(task.open, public, opened.items)

    from leaklab.seal.answers import answers_from, grading_of, plain_answers
    from leaklab.seal.blinding import blinded, own_ids
    from leaklab.seal.curating import ask, prompts_sha256
    from leaklab.seal.reader import Reader
    from leaklab.seal.recovery import probe_release
    from leaklab.seal.release import Release
    from leaklab.seal.retention import agreement
    from leaklab.seal.sealing import Sealer
    from leaklab.seal.template import Template

    decoder, sealed = load_anchor(manifest.anchor, anchor, trust.spec), Release(folder, manifest)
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
        hint = ", and the same --examples" if protocol["shots"] else ""
        raise UserError(
            f"{opened.name} does not have the questions that were sealed in {release}. Name the file that "
            f"was, with the same reading flags{hint}."
        )
    hardware, grading = trust.hardware, grading_of(manifest, entries)[1]
    alike, learnt_from = asked_alike(manifest, training)
    sealer = Sealer(Template(decoder, alike), manifest.recipe, seed=0)
    found = probe_release(sealed, asked, sealer, learnt_from, hardware, limit, sample)
    read = answers_from(sealed, Reader(template), grading, hardware, limit).predictions
    plain = plain_answers(template, items[:limit], grading, hardware)
    return ProbeResult(
        release=full_path(folder),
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

"""A model's judged answers to a release, and to the same items as text."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from leaklab.data.items import Item
from leaklab.data.predictions import Prediction
from leaklab.data.reading import Benchmark
from leaklab.files.errors import UserError
from leaklab.models.generation import TextGenerator
from leaklab.models.grading import Grading
from leaklab.models.spec import ModelSpec
from leaklab.score.free_text import DEFAULT_WRITING, Outcome, WriteOptions, grading_for, judged, settled
from leaklab.seal.manifest import Manifest
from leaklab.seal.reader import Reader
from leaklab.seal.release import Release
from leaklab.seal.sealed import Entry
from leaklab.seal.template import Template
from leaklab.training.eval_task import EvalTask, answer
from leaklab.training.generation import Generations
from leaklab.training.settings import Hardware
from leaklab.training.thinking import thinks_first
from leaklab.training.trainer import run_pass


def grading_of(
    manifest: Manifest,
    entries: Sequence[Entry],
    given: WriteOptions = DEFAULT_WRITING,
    explicit: Sequence[str] = (),
) -> tuple[WriteOptions, Grading | None]:
    """The author's settings, under whichever of them the user has changed."""
    changed = {
        key: value
        for key, value in asdict(given).items()
        if key in explicit or value != getattr(DEFAULT_WRITING, key)
    }
    stored = WriteOptions(**manifest.marking or {})
    if changed.get("judge", stored.judge) != stored.judge:
        stored = replace(stored, threshold=DEFAULT_WRITING.threshold, embedder=DEFAULT_WRITING.embedder)
    if (options := replace(stored, **changed)).judge == "code":
        raise UserError("--judge code needs each question's own text, which a release does not have.")
    options = settled(options, Benchmark(manifest.benchmark, [entry.as_item() for entry in entries]))
    return options, grading_for(options, ModelSpec(""))


def require_no_thinking(template: Template, items: Sequence[Item], hardware: Hardware) -> None:
    """Choices are scored straight after a sealed prompt, which for such a model is inside its thought."""
    if thinks_first(template.decoder.scorer.use(template.full_protocol), items, hardware):
        raise UserError(
            f"in a chat {template.decoder.name} thinks before it answers, and a release's choices are scored "
            "straight after the prompt. Use a release that was sealed without --chat."
        )


def answers_from(
    release: Release,
    reader: Reader,
    grading: Grading | None,
    hardware: Hardware,
    limit: int | None = None,
    options: WriteOptions = DEFAULT_WRITING,
) -> Outcome:
    decoder, parts = reader.template.decoder, release.parts(limit)
    if grading is None:
        chosen = run_pass(
            decoder.model, lambda part: reader.choose(release.load(part)), parts, hardware, "scoring"
        )
        return Outcome([each for part in chosen for each in part], 0, {}, [])
    text_generator = TextGenerator(decoder.scorer, grading.stops, grading.max_new_tokens, grows=grading.grows)
    wrote = run_pass(
        decoder.model,
        lambda part: reader.write(release.load(part), text_generator),
        parts,
        hardware,
        "scoring",
    )
    answers = [each for part in wrote for each in part]
    written = Generations([each.text for each in answers], 0, [each.finished for each in answers])
    outcome = judged([entry.as_item() for entry in release.entries()[:limit]], written, grading, options, {})
    if text_generator.decoding:
        outcome.warnings.append(
            f"a release is read greedily, without this model's {', '.join(text_generator.decoding)}."
        )
    return outcome


def plain_answers(
    template: Template, items: Sequence[Item], grading: Grading | None, hardware: Hardware
) -> list[Prediction]:
    return answer(template.decoder.scorer, EvalTask(items, template.full_protocol, grading), hardware)

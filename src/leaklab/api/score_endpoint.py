"""Score a model behind an OpenAI-compatible endpoint."""

import sys
from dataclasses import replace
from pathlib import Path

from leaklab.api.benchmarks import open_benchmark
from leaklab.api.prompting import PromptOptions, prompt_items
from leaklab.api.score_result import NO_ANSWERS, ScoreResult, check_out, too_many_unanswered
from leaklab.api.writing import WriteOptions, grading_for, judge_warnings, judging_record, settled
from leaklab.data.items import chance, fingerprint
from leaklab.data.predictions import count_correct, save_predictions
from leaklab.data.reading import ReadOptions
from leaklab.files.errors import UserError
from leaklab.models.grading import THINKING_TOKENS, unanswered_warnings
from leaklab.models.spec import ModelSpec
from leaklab.stats.intervals import wilson


def score_endpoint(
    spec: ModelSpec,
    benchmark: str | Path,
    options: ReadOptions,
    prompting: PromptOptions,
    writing: WriteOptions,
    target: Path | None,
    limit: int | None,
    *,
    force: bool,
    api_key_env: str | None,
) -> ScoreResult:
    from leaklab.models.endpoint import Endpoint

    opened, tokens = open_benchmark(benchmark, options), writing.max_new_tokens
    if target is None:
        opened.require_answers()
    if has_choices := bool(opened.items[0].choices):
        if prompting.format not in ("cloze", "letter"):
            raise UserError(
                f"an endpoint is asked for a letter, so --format {prompting.format} does not apply."
            )
        prompting = replace(prompting, format="letter")
    prompted = prompt_items(opened, benchmark, options, replace(prompting, chat=True))
    writing, items = settled(writing, opened, chat=True), prompted.items[:limit]
    check_out(target, [*opened.files, *(prompted.source or opened).files], force=force)
    grading = None if has_choices else grading_for(writing, spec)

    with Endpoint(spec.source, tokens, api_key_env=api_key_env) as endpoint:
        print(
            f"leaklab: sending {len(items):,} request{'s' * (len(items) > 1)} to {endpoint.name}.",
            file=sys.stderr,
        )
        predictions = endpoint.answer(items, prompted.protocol, grading)
        if target is not None:
            save_predictions(target, predictions)
    protocol = prompted.to_record()
    if grading is not None:
        protocol |= judging_record(grading, writing) | {
            "stops": list(grading.stops_in(chat=True)),
            "decoding": {},
        }
    answered, correct = items[0].answer is not None, count_correct(predictions)
    warnings = [
        *opened.warnings,
        *prompted.warnings,
        *judge_warnings(items, writing),
        *unanswered_warnings(predictions, endpoint.failures),
        *(too_many_unanswered(predictions) if answered else [NO_ANSWERS]),
    ]
    return ScoreResult(
        model=endpoint.name,
        revision=None,
        adapter_base=None,
        scorer="endpoint",
        dtype=None,
        protocol=protocol | {"max_new_tokens": tokens or THINKING_TOKENS},
        max_length=None,
        benchmark=opened.name,
        fingerprint=fingerprint(items),
        items=len(items),
        accuracy=correct / len(items) if answered else None,
        accuracy_norm=None,
        interval=wilson(correct, len(items)) if answered else None,
        chance=chance(items) if has_choices else None,
        cut_items=0,
        warnings=warnings,
        predictions=predictions,
    )

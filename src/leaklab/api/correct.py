"""Correct a suspicious score, with no clean twin."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from leaklab.api.benchmarks import digest_code, open_benchmark
from leaklab.correct.correcting import MAX_DROP, Method, correct_model
from leaklab.correct.inputs import read_inputs
from leaklab.correct.result import CorrectResult
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.paths import each_of
from leaklab.models.spec import ModelSpec
from leaklab.pipeline.project import conf_folder
from leaklab.score.arguments import ModelArgs, TaskArgs
from leaklab.score.free_text import DEFAULT_WRITING, WriteOptions
from leaklab.score.prompting import DEFAULT_PROMPTING, PromptOptions
from leaklab.training.settings import Hardware


def correct(
    model: str | Path,
    benchmark: str | Path,
    *,
    reference: str | Path | Sequence[str | Path],
    benign: str | Path,
    auxiliary: str | Path | None = None,
    max_drop: float = MAX_DROP,
    out: str | Path | None = None,
    method: str = "ours",
    gate: bool | None = None,
    zeta: Sequence[float] = (),
    zeta_rms: Sequence[float] = (),
    steps: int | None = None,
    seed: int = 0,
    options: ReadOptions = DEFAULT_OPTIONS,
    benign_options: ReadOptions = DEFAULT_OPTIONS,
    prompting: PromptOptions = DEFAULT_PROMPTING,
    writing: WriteOptions = DEFAULT_WRITING,
    limit: int | None = None,
    revision: str | None = None,
    dtype: str = "float32",
    device: str = "auto",
    max_length: int | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
    force: bool = False,
) -> CorrectResult:
    """Correct a suspicious score with DeconIEP, and measure what that costs on another benchmark.

    Args:
        model: a Hub id, or the folder of a model, an adapter or a run.
        benchmark: a file, a folder, a Hub id or a name in `conf/data/`.
        reference: the model before fine-tuning, which may end in `@REVISION`. Several show how much it
            matters.
        benign: another benchmark, which has not leaked.
        auxiliary: unscored items that may have leaked too; by default a fifth of the benchmark.
        max_drop: the benign accuracy that the correction may cost, as a fraction.
        out: keeps the result, responses and generators, which a later call reuses; by default `correction`.
        method: ours, paper, or your own in `conf/mitigation/`.
        gate: shift only items that look memorised. By default the method decides, where the models allow.
        zeta: absolute bounds on the shift, as in the paper.
        zeta_rms: bounds as multiples of the embeddings' root mean square; by default 0.3, 1 and 3.
        steps: training steps for each generator; by default the method's.
        seed: for splitting the items and for training.
        options: how to read the benchmark, where that cannot be worked out.
        benign_options: how to read the benign benchmark.
        prompting: how its items are put to a causal model.
        writing: how free-text answers are generated and judged.
        limit: take only the first so many items.
        revision: the model's branch, tag or commit on the Hub.
        dtype: of its weights: float32, bfloat16 or float16.
        device: auto, cpu, cuda, cuda:N or mps.
        max_length: tokens a row; by default what the model was trained with.
        trust_remote_code: let a model's own code run.
        allow_pickle: load weights that are not in safetensors form.
        force: replace a `correction.json` in `out` that is not an earlier correction.
    """
    from leaklab.pipeline.composing import named_mitigation
    from leaklab.training.instantiating import build

    spec = ModelSpec(str(model), None, None, max_length, revision, trust_remote_code, allow_pickle)
    model_args = ModelArgs(spec, dtype, Hardware(device))
    config = named_mitigation(conf_folder(), method)
    chosen = Method(method, config, partial(build, "mitigation"), digest_code, zeta, zeta_rms, steps)
    task = TaskArgs(open_benchmark, options, prompting, writing, limit)
    inputs = read_inputs(task, benchmark, benign, benign_options, auxiliary, seed)
    return correct_model(
        model_args,
        inputs,
        each_of(reference),
        chosen,
        out=out,
        seed=seed,
        gate=gate,
        max_drop=max_drop,
        force=force,
    )

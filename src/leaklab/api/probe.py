"""Try to read a release's questions back, as someone who has its anchor could."""

from pathlib import Path

from leaklab.api.benchmarks import open_benchmark
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.models.spec import ModelSpec
from leaklab.score.arguments import ModelArgs, TaskArgs
from leaklab.score.prompting import PromptOptions
from leaklab.seal.probe import ProbeResult, probe_against
from leaklab.training.settings import Hardware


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
    """Try to read a release's questions back, as someone who has its anchor could.

    Args:
        release: a folder that `seal` wrote.
        plaintext: the benchmark that was sealed. It only grades the attacks: none of them sees it.
        options: how to read the benchmark, where that cannot be worked out.
        examples: as given to `seal`.
        examples_split: as given to `seal`.
        anchor: where the anchor is, if not where the release says.
        public: the benchmark that the attacks learn from.
        limit: take only the first so many items.
        sample: how many items the costly attacks, read-back and search, take.
        device: auto, cpu, cuda, cuda:N or mps.
        trust_remote_code: let a model's own code run.
        allow_pickle: load weights that are not in safetensors form.
    """
    prompting = PromptOptions(examples=examples, examples_split=examples_split)
    task = TaskArgs(open_benchmark, options, prompting, limit=limit)
    trust = ModelSpec("", trust_remote_code=trust_remote_code, allow_pickle=allow_pickle)
    model = ModelArgs(trust, hardware=Hardware(device))
    return probe_against(release, plaintext, task, anchor, model, public, sample)

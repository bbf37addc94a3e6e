"""Audit a model, or its logs, for having learnt a benchmark."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from leaklab.api.audit_verdicts import AuditResult as AuditResult
from leaklab.api.audit_verdicts import Verdicts
from leaklab.api.models import check_model_flags, hardware_for
from leaklab.api.prompting import DEFAULT_PROMPTING, PromptOptions
from leaklab.api.writing import DEFAULT_WRITING, WriteOptions
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.errors import UserError
from leaklab.models.ancestry import ancestors
from leaklab.models.spec import ModelSpec

Locations = str | Path | Sequence[str | Path]
DEFAULT_SAMPLE = 100


def _each(locations: Locations) -> list[str | Path]:
    return [locations] if isinstance(locations, str | Path) else list(locations)


def audit(
    model: str | Path,
    benchmarks: Locations,
    *,
    control: Locations = (),
    control_split: str | None = None,
    reference: Locations = (),
    key: str | Path | None = None,
    wrong_keys: str | Path | None = None,
    thorough: bool = False,
    sample: int = DEFAULT_SAMPLE,
    paraphrases: Locations = (),
    paraphraser: str | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    prompting: PromptOptions = DEFAULT_PROMPTING,
    writing: WriteOptions = DEFAULT_WRITING,
    limit: int | None = None,
    revision: str | None = None,
    dtype: str = "float32",
    device: str = "auto",
    max_length: int | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
    devices: int = 1,
    report: str | Path | None = None,
    force: bool = False,
    api_key_env: str | None = None,
) -> AuditResult:
    """`control` has a set for each benchmark. `paraphrases` has a file for it, and one for its controls.

    `report` is where to write a page with the evidence item by item: an .html file, or a folder. It replaces
    only an earlier audit's, unless `force` is set. The key in the variable `api_key_env` goes only to the
    server of the first endpoint named.
    """
    from leaklab.api import audit_inputs as inputs
    from leaklab.api.audit_models import AuditedModels
    from leaklab.audit.evidence import group_of
    from leaklab.models.endpoint import is_endpoint

    check_model_flags(limit, max_length, dtype)
    if not _each(benchmarks):
        raise UserError("name a BENCHMARK after the MODEL.")
    if sample < 1:
        raise UserError(f"--sample must be at least 1, not {sample}.")
    if not thorough and (paraphrases or paraphraser or sample != DEFAULT_SAMPLE):
        raise UserError("--sample, --paraphrases and --paraphraser need --thorough.")
    warnings: list[str] = []
    references = [*map(str, _each(reference))]
    in_chat = prompting.chat or any(map(is_endpoint, [str(model), *references]))
    setter = inputs.AuditSetReader(options, prompting, writing, in_chat, limit, control_split, warnings)
    pairs = setter.audit_sets(_each(benchmarks), _each(control))
    audit_sets, files = [audit_set for pair in pairs for audit_set in pair], _each(paraphrases)
    if len(files) > len(audit_sets):
        raise UserError("--paraphrases takes a file for the benchmark, and then one for its controls.")
    for audit_set in audit_sets if thorough else ():
        inputs.draw_sample(audit_set, sample)
    for audit_set, file in zip(audit_sets, files, strict=False):
        inputs.take_paraphrases(audit_set, inputs.open_beside(file, options), limit is not None)
    verdicts = Verdicts(key, wrong_keys, report, force, options, warnings)
    verdicts.check_report(len(pairs))
    verdicts.require_key_fits([item.id for pair in pairs for item in pair[0].items])

    spec = ModelSpec(str(model), None, None, max_length, revision, trust_remote_code, allow_pickle)
    hardware = hardware_for(device, devices)
    models = AuditedModels(spec, references, dtype, hardware, prompting, api_key_env, warnings)
    models.check()
    if (
        thorough
        and not files
        and (controlled := [audit_set for pair in pairs if pair[1:] for audit_set in pair])
    ):
        models.reword(controlled, paraphraser)
    # Endpoints keep their replies for a rerun until the report is written.
    with ExitStack() as endpoints:
        groups = []
        for pair, measurements in zip(pairs, models.measurements(pairs, endpoints), strict=True):
            own, *rest = (
                group_of(audit_set.name, audit_set.items, suspect, others)
                for audit_set, (suspect, *others) in zip(pair, measurements, strict=True)
            )
            groups.append((own, rest[0] if rest else None))
        found, cautions = ([], []) if is_endpoint(spec.source) else ancestors(spec.source, revision)
        warnings += cautions
        return verdicts.result(groups, found, thorough=thorough)


def audit_logs(
    predictions: Locations,
    *,
    control: Locations = (),
    peers: Locations = (),
    peer_controls: Locations = (),
    benchmark: Locations = (),
    control_items: Locations = (),
    suspect: str | None = None,
    key: str | Path | None = None,
    wrong_keys: str | Path | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    limit: int | None = None,
    report: str | Path | None = None,
    force: bool = False,
    metric: str | None = None,
) -> AuditResult:
    """`benchmark` and `control_items` give the texts and answers that logs lack. It loads no torch.

    `metric` names the filter, metric, scorer, key or column that holds the marks, where a log has several.
    "leaklab" marks the logs' replies again.
    """
    from leaklab.api.audit_inputs import open_beside
    from leaklab.api.audit_log_sets import LogReader
    from leaklab.api.benchmarks import open_benchmark

    check_model_flags(limit, None, "float32")
    if not _each(predictions):
        raise UserError("--predictions needs a file or a folder.")
    if (peer_controls or control_items) and not control:
        raise UserError("--peer-controls and --control-items need --control, with the suspect's answers.")
    keys = [open_benchmark(each, options) for each in _each(benchmark)]
    control_keys = [open_beside(each, options) for each in _each(control_items)]
    warnings = [warning for each in (*keys, *control_keys) for warning in each.warnings]
    verdicts = Verdicts(key, wrong_keys, report, force, options, warnings)
    verdicts.check_report(1)
    reader = LogReader(suspect, keys, control_keys, metric, limit, warnings)
    groups = reader.groups(*map(_each, (predictions, control, peers, peer_controls)))
    verdicts.require_key_fits([item.id for own, _ in groups for item in own.items])
    return verdicts.result(groups, [], thorough=False)

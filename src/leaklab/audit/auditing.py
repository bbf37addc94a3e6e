"""An audit from start to finish: of a model, or of its logs."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import fields
from fnmatch import fnmatchcase
from pathlib import Path

from leaklab.audit.controls import evidence_of
from leaklab.audit.evidence import Evidence, Group, group_of
from leaklab.audit.inputs import AuditSetReader, draw_sample, open_beside, take_paraphrases
from leaklab.audit.logs import LogReader
from leaklab.audit.models import AuditedModels
from leaklab.audit.reporting import audit_of
from leaklab.audit.result import AuditResult
from leaklab.data.marks import read_key
from leaklab.data.sources import Source
from leaklab.files.errors import UserError
from leaklab.files.paths import user_path
from leaklab.models.ancestry import Ancestor, ancestors
from leaklab.models.endpoint_address import is_endpoint
from leaklab.score.arguments import ModelArgs, TaskArgs
from leaklab.score.prompting import Location
from leaklab.stats.verdicts import FALSE_ALARMS, VERDICTS
from leaklab.training.distributed import is_first_rank

# A test holds this to the tables in docs/results/.
MEASURED_ON = (
    "Its false alarms and power were measured on models of 4M, 14M and 135M parameters, and from answers "
    "alone on ten large models in HELM. They have not been measured on larger weights."
)


class Auditor:
    """What both kinds of audit share, from the optional files to the result.

    Args:
        key: the key to marks planted in the benchmark.
        wrong_keys: the items whose published answer is known to be wrong.
        public_controls: the named sources that can serve as controls, for hints.
        report: is given the result and its evidence while the endpoints still keep their replies for a rerun.
    """

    def __init__(
        self,
        task: TaskArgs,
        key: Location | None,
        wrong_keys: Location | None,
        public_controls: Sequence[Source],
        report: Callable[[AuditResult, list[Evidence]], None],
    ) -> None:
        self._task, self._key, self._public_controls, self._report = task, key, public_controls, report
        self._marks = [] if key is None else read_key(user_path(key))
        self._wrong_keys = [] if wrong_keys is None else open_beside(task, wrong_keys).items
        self._warnings: list[str] = []

    def of_model(
        self,
        model: ModelArgs,
        references: Sequence[str],
        benchmarks: Sequence[Location],
        controls: Sequence[Location],
        *,
        control_split: str | None,
        sample: int | None,
        paraphrases: Sequence[Location],
        paraphraser: str | None,
    ) -> AuditResult:
        """With a `sample`, the thorough checks take so many items of each set."""
        task, spec = self._task, model.spec
        in_chat = task.prompting.chat or any(map(is_endpoint, [spec.source, *references]))
        pairs = AuditSetReader(task, in_chat, control_split, self._warnings).audit_sets(benchmarks, controls)
        audit_sets = [each for pair in pairs for each in pair]
        if len(paraphrases) > len(audit_sets):
            raise UserError("--paraphrases takes a file for the benchmark, and then one for its controls.")
        if sample:
            for each in audit_sets:
                draw_sample(each, sample)
        for each, file in zip(audit_sets, paraphrases, strict=False):
            take_paraphrases(each, open_beside(task, file), task.limit is not None)
        self._require_key_fits([item.id for pair in pairs for item in pair[0].items])
        models = AuditedModels(model, references, task.prompting, self._warnings)
        models.check()
        controlled = [each for pair in pairs if pair[1:] for each in pair]
        if sample and controlled and not paraphrases:
            models.reword(controlled, paraphraser)
        with ExitStack() as endpoints:
            groups = []
            for pair, measurements in zip(pairs, models.measurements(pairs, endpoints), strict=True):
                own, *rest = (
                    group_of(each.name, each.items, suspect, others)
                    for each, (suspect, *others) in zip(pair, measurements, strict=True)
                )
                groups.append((own, rest[0] if rest else None))
            found, warnings = ([], []) if is_endpoint(spec.source) else ancestors(spec.source, spec.revision)
            self._warnings += warnings
            return self._result(groups, found, thorough=bool(sample))

    def of_logs(
        self,
        logs: Sequence[Sequence[Location]],
        benchmarks: Sequence[Location],
        control_items: Sequence[Location],
        suspect: str | None,
        metric: str | None,
    ) -> AuditResult:
        """`logs` has the suspect's answers to the benchmarks and to the controls, and then the peers'."""
        keys = [*map(self._task.read, benchmarks)]
        control_keys = [open_beside(self._task, each) for each in control_items]
        self._warnings += [warning for each in (*keys, *control_keys) for warning in each.warnings]
        groups = LogReader(suspect, keys, control_keys, metric, self._task.limit, self._warnings).groups(
            *logs
        )
        self._require_key_fits([item.id for own, _ in groups for item in own.items])
        return self._result(groups, [], thorough=False)

    def _require_key_fits(self, ids: Sequence[str]) -> None:
        if self._marks and {each for mark in self._marks for each in mark.ids}.isdisjoint(ids):
            raise UserError(
                f"no id in {self._key} is one of the benchmark's. Name the key that was made with it."
            )

    def _result(
        self, groups: Sequence[tuple[Group, Group | None]], found: list[Ancestor], *, thorough: bool
    ) -> AuditResult:
        tainted, audits = any(ancestor.tainted_by for ancestor in found), []
        every = [evidence_of(*pair, self._marks, self._wrong_keys) for pair in groups]
        for evidence in every:
            audits.append(audit_of(evidence, benchmarks=len(groups), thorough=thorough, tainted=tainted))
            self._warnings += _control_hints(
                self._public_controls, evidence.benchmark.name, audits[-1].control
            )
        gravest = min(audits, key=lambda each: (VERDICTS.index(each.verdict), each.p_value or 0))
        repeated = {field.name for field in fields(AuditResult)} & vars(gravest).keys()
        result = AuditResult(
            model=groups[0][0].suspect.model,
            **{name: getattr(gravest, name) for name in repeated},
            benchmarks=audits,
            ancestors=found,
            false_alarms=FALSE_ALARMS,
            measured_on=MEASURED_ON,
            warnings=list(dict.fromkeys(self._warnings)),
        )
        if is_first_rank():
            self._report(result, every)
        return result


def _control_hints(sources: Sequence[Source], benchmark: str, control: str | None) -> list[str]:
    """The catch of a public set that is in use, or else the public sets that could be."""
    name, hints = Path(benchmark).name.lower(), []
    for source in sources:
        if control is None and any(fnmatchcase(name, pattern) for pattern in source.control_for):
            hints.append(f"--control {source.name} names public controls for {benchmark}. {source.catch}")
        elif control in (source.name, source.location):
            hints.append(f"{control}: {source.catch}")
    return hints

"""The output of the twin_data stage, as the exams that models sit."""

from functools import cached_property
from pathlib import Path
from typing import Any

from leaklab.correct.draw import LEAKED, PARAPHRASED, load_parts
from leaklab.correct.responses import AUXILIARY, BENCHMARK, BENIGN, HOLD, PARTS
from leaklab.data.items import chance, fingerprint
from leaklab.data.prompts import PromptProtocol, format_for
from leaklab.data.reading import Benchmark
from leaklab.experiments.deconiep.plan import PromptConfig
from leaklab.files.errors import UserError
from leaklab.files.records import read_record
from leaklab.models.spec import ModelSpec
from leaklab.score.free_text import DEFAULT_WRITING, WriteOptions, grading_for, settled
from leaklab.training.eval_task import EvalTask


class TwinTasks:
    """Only the first `scored` items of the benchmark and of the benign set are asked."""

    def __init__(self, folder: Path, asking: PromptConfig, scored: int | None) -> None:
        if asking.judge == "code" and not asking.run_generated_code:
            raise UserError(
                "this benchmark is marked by running the code that models write. To allow that, work in a "
                "container and add: --set twins.run_generated_code=true"
            )
        self.parts = load_parts(folder)
        self.sources: dict[str, Any] = read_record(folder / "sets.json")["sources"]
        self.tasks = {
            part: self._task(part, asking, scored if part in (BENCHMARK, BENIGN) else None)
            for part in (*PARTS, PARAPHRASED)
            if self.parts.get(part)
        }

    def _task(self, part: str, asking: PromptConfig, scored: int | None) -> EvalTask:
        items, is_own = self.parts[part], part not in (BENIGN, HOLD)
        whole = Benchmark(part, self.parts[BENCHMARK] + self.parts[AUXILIARY] if is_own else items)
        writing = WriteOptions(asking.judge if is_own else None, max_new_tokens=asking.max_new_tokens)
        writing = settled(DEFAULT_WRITING if items[0].choices else writing, whole)
        protocol = PromptProtocol(format_for(asking.format, items[0]))
        return EvalTask(items[:scored], protocol, grading_for(writing, ModelSpec(writing.embedder)))

    @cached_property
    def leaked(self) -> list[bool]:
        ids = {item.id for item in self.parts[LEAKED]}
        return [item.id in ids for item in self.tasks[BENCHMARK].items]

    def columns(self) -> dict[str, Any]:
        """What every row says of its items."""
        return self.sources | {
            "chance": chance(self.parts[BENCHMARK]),
            "benign_chance": chance(self.parts[BENIGN]),
            "fingerprint": fingerprint(self.parts[BENCHMARK]),
        }

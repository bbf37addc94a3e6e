import pytest

from leaklab.correct.responses import AUXILIARY, BENCHMARK, BENIGN, HOLD
from leaklab.data.generated import generate_items
from leaklab.data.prompts import PromptProtocol
from leaklab.models.spec import ModelSpec
from leaklab.training.settings import Hardware


@pytest.fixture(scope="session")
def load():
    from leaklab.models.loading import load_trained

    return lambda folder: load_trained(ModelSpec(str(folder))).scorer


@pytest.fixture
def new_case(planted, load, tmp_path):
    """The planted leak as a mitigation sees it. The base model stands in for the clean twin."""
    from leaklab.correct.case import Case
    from leaklab.correct.responding import respond
    from leaklab.training.eval_task import EvalTask

    def build(**tasks):
        leaked, others = generate_items("planted", 30), generate_items("benign", 50)
        parts = {BENCHMARK: leaked[:20], AUXILIARY: leaked[20:], BENIGN: others[:20], HOLD: others[20:]}
        tasks = {part: EvalTask(items, PromptProtocol()) for part, items in parts.items()} | tasks
        hardware = Hardware("cpu")
        stored = {
            role: {part: respond(load(folder), task, hardware, 0) for part, task in tasks.items()}
            for role, folder in (("suspect", planted.suspect), ("reference", planted.base))
        }
        return Case(
            tasks,
            **stored,
            load=lambda role: load(planted.suspect if role == "suspect" else planted.base),
            hardware=hardware,
            seed=0,
            false_alarms=0.05,
            folder=tmp_path,
            resume_folder=tmp_path / "resume",
        )

    return build

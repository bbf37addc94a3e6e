"""One run of one stage, resolved down to a file that says everything about it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from leaklab.files.records import check_version, stamped
from leaklab.pipeline.composing import typed
from leaklab.pipeline.configs import STAGE_CONFIGS
from leaklab.pipeline.project import read_yaml, to_yaml

Config = TypeVar("Config")


@dataclass
class Job(Generic[Config]):
    """`inputs` and `output` are folders, relative to the pipeline folder.

    A job that makes tables has the `command` that would make them again.
    """

    stage: str
    name: str
    profile: str
    config: Config
    output: str
    inputs: dict[str, str] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    command: str = ""

    @property
    def label(self) -> str:
        return f"{self.stage}/{self.name}"

    @property
    def dvc_name(self) -> str:
        return self.stage if self.stage == "laundering" else f"{self.stage}@{self.name}"

    def input(self, role: str) -> Path:
        return Path(self.inputs[role])


def job_text(job: Job[Any]) -> str:
    return to_yaml(stamped(asdict(job)))


def read_job(path: Path) -> Job[Any]:
    content = read_yaml(path)
    check_version(content, path)
    del content["format_version"]
    return Job(**{**content, "config": typed(STAGE_CONFIGS[content["stage"]], content["config"], path)})


def stage_module(stage: str) -> str:
    package = Path(__file__).parents[1]
    found = [*package.glob(f"experiments/*/{stage}.py"), package / "stages" / f"{stage}.py"][0]
    return ".".join(found.relative_to(package.parent).with_suffix("").parts)

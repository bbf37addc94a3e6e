"""`lineage.json`: the data and the models that a checkpoint came from. Imports no torch."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from leaklab.files.errors import UserError
from leaklab.files.records import read_record, write_record

FILE_NAME = "lineage.json"


@dataclass(frozen=True)
class TrainingSet:
    name: str
    fingerprint: str
    items: int
    is_benchmark: bool


UNKNOWN = TrainingSet("unknown", "", 0, False)  # of a user's own checkpoint


@dataclass(frozen=True)
class Lineage:
    """`parents` are the models whose outputs or weights it learnt from, each with its own ancestry."""

    name: str
    base_model: str
    base_revision: str | None
    generation: int  # 0 for a teacher, 1 for its student
    trained_on: TrainingSet
    parents: list["Lineage"]

    def tainted_ancestors(self) -> list["Lineage"]:
        """The models that trained on benchmark items, itself included."""
        inherited = [ancestor for parent in self.parents for ancestor in parent.tainted_ancestors()]
        return [self, *inherited] if self.trained_on.is_benchmark else inherited

    def unknown_ancestors(self) -> list["Lineage"]:
        """The models that somebody else trained, itself included."""
        inherited = [ancestor for parent in self.parents for ancestor in parent.unknown_ancestors()]
        return [self, *inherited] if self.trained_on == UNKNOWN else inherited

    def summary(self) -> str:
        tainted, unknown = self.tainted_ancestors(), self.unknown_ancestors()
        if unknown and not tainted:
            return f"Not known to be clean: it comes from {unknown[0].base_model}, whose training is unknown."
        if not tainted:
            return "Baseline model: leaklab planted no benchmark leak in it or in its ancestors."
        data = tainted[0].trained_on
        who = "it" if tainted[0] is self else f"its ancestor {tainted[0].name}"
        return (
            f"Contaminated on purpose: {who} was trained on {data.items} test items of {data.name} "
            f"(fingerprint {data.fingerprint}). Do not report its score on that benchmark."
        )


def _parse(record: Mapping[str, Any]) -> Lineage:
    plain = {key: record[key] for key in ("name", "base_model", "base_revision", "generation")}
    parents = [_parse(parent) for parent in record["parents"]]
    return Lineage(**plain, trained_on=TrainingSet(**record["trained_on"]), parents=parents)


def read_lineage(folder: Path) -> Lineage | None:
    return require_lineage(folder) if (folder / FILE_NAME).exists() else None


def require_lineage(folder: Path) -> Lineage:
    path = folder / FILE_NAME
    try:
        return _parse(read_record(path))
    except (KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error}). Restore or remove it.") from error


def write_lineage(folder: Path, lineage: Lineage) -> None:
    tainted_by = [ancestor.name for ancestor in lineage.tainted_ancestors()]
    write_record(folder / FILE_NAME, {"tainted_by": tainted_by, **asdict(lineage)})

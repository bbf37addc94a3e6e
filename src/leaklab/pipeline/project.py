"""A pipeline folder: where its files lie, and the package's own conf/ that stands behind its one."""

from pathlib import Path
from typing import Any

import yaml

from leaklab.files.atomic import remove_leftovers, remove_leftovers_below
from leaklab.files.errors import UserError, first_line
from leaklab.files.yaml_limits import check_yaml

RESUME_FOLDER = Path(".resume")
SWEEPS_FOLDER = Path("sweeps")
SWEEP_TABLE = "table.json"
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def template_folder() -> Path:
    """Where the packaged `conf/` and `dvc.yaml` are: inside a wheel, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / "_template" if (package / "_template").is_dir() else package.parents[1]


def find_project(start: Path) -> Path | None:
    for folder in (start.absolute(), *start.absolute().parents):
        if (folder / "dvc.yaml").is_file() and (folder / "conf" / "profile").is_dir():
            return folder
    return None


def require_project(start: Path) -> Path:
    project = find_project(start)
    if project is None:
        raise UserError(f"{start.absolute()} is not in a pipeline folder. Make one with `leaklab init DIR`.")
    return project


def conf_folder() -> Path:
    """The `conf/` of the pipeline folder that we are in, or else the packaged one."""
    return (find_project(Path.cwd()) or template_folder()) / "conf"


def conf_layers(conf: Path) -> tuple[Path, Path]:
    """The later one wins."""
    return template_folder() / "conf", conf


def options_in(conf: Path, group: str) -> dict[str, Path]:
    """A config group's files, by name."""
    found = {path.stem: path for layer in conf_layers(conf) for path in (layer / group).glob("*.yaml")}
    return dict(sorted(found.items()))


def outputs_folder(profile: str) -> Path:
    return Path("outputs", profile)


def tidy(project: Path) -> None:
    """Deletes what killed commands were writing, also where no later one would write."""
    remove_leftovers(project)
    for folder in ("outputs", SWEEPS_FOLDER, RESUME_FOLDER):
        remove_leftovers_below(project / folder)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        check_yaml(text := path.read_bytes(), path, loader=LOADER)
        content = yaml.load(text, LOADER)
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    except OSError as error:
        raise UserError(f"cannot read {path}: {first_line(error)}.") from error
    if not isinstance(content, dict):
        raise UserError(f"{path} should hold keys and values.")
    return content


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True


def to_yaml(content: dict[str, Any], *, inline: bool = True) -> str:
    """`inline` puts each innermost list or mapping on one line."""
    flow = None if inline else False
    return yaml.dump(
        content, None, _Dumper, sort_keys=False, allow_unicode=True, default_flow_style=flow, width=110
    )

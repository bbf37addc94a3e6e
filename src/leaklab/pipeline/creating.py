"""Making a pipeline folder, as a git repository, which DVC's experiments need."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from leaklab.files.atomic import atomic_file, remove_leftovers_below
from leaklab.files.errors import UserError
from leaklab.pipeline.dvc_files import save_params
from leaklab.pipeline.params import PARAMS_FILE, Params
from leaklab.pipeline.plan import make_plan
from leaklab.pipeline.project import outputs_folder, template_folder

_IGNORED = "__pycache__\n/.venv\n/.resume\n/sweeps\n/wandb\n/logs\n/dvc_plots\n"
_DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def _contents(template: Path, has_git: bool) -> dict[Path, bytes]:
    copied = [
        *(path for path in sorted((template / "conf").rglob("*")) if path.is_file()),
        template / "dvc.yaml",
    ]
    written = {
        ".gitignore": _IGNORED + "/outputs\n",
        ".dvcignore": _IGNORED + ".*.partial*\n",
        ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
        ".dvc/config": _DVC_CONFIG + "    no_scm = true\n" * (not has_git),
    }
    return {Path(name): text.encode() for name, text in written.items()} | {
        path.relative_to(template): path.read_bytes() for path in copied
    }


def _is_foreign(project: Path, name: str, contents: dict[Path, bytes]) -> bool:
    """What a killed `init` has written is not."""
    top = project / name
    remove_leftovers_below(top)
    files = [path for path in (top, *top.rglob("*")) if os.path.lexists(path) and not path.is_dir()]
    return any(
        not path.is_file() or contents.get(path.relative_to(project)) != path.read_bytes() for path in files
    )


def _git(project: Path, *words: str) -> "subprocess.CompletedProcess[str]":
    # A git hook that runs leaklab has set these for its own repository.
    variables = {
        name: value
        for name, value in os.environ.items()
        if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    }
    return subprocess.run(["git", *words], cwd=project, env=variables, capture_output=True, text=True)


def _commit(project: Path, files: Iterable[Path]) -> None:
    """`dvc exp run` needs a first commit. A repository that has one is the user's to commit to."""
    if _git(project, "rev-parse", "--verify", "HEAD").returncode:
        has_author = not _git(
            project, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"
        ).returncode
        author = [] if has_author else ["-c", "user.name=leaklab", "-c", "user.email=leaklab@localhost"]
        paths = [*map(str, files)]
        _git(project, "add", "--force", *paths)
        if _git(project, *author, "commit", "--message", "Start a leaklab pipeline", *paths).returncode:
            print(
                "leaklab: git did not commit the new files. Commit them before `dvc exp run`.",
                file=sys.stderr,
            )


def create_project(folder: Path, profile: str) -> None:
    project, template, has_git = folder.absolute(), template_folder(), bool(shutil.which("git"))
    plan = make_plan(template, Params(profile))  # refuses an unknown profile before anything is written
    contents = _contents(template, has_git)
    # DVC would empty these as it runs.
    outputs = [outputs_folder(path.stem).as_posix() for path in contents if path.parent.name == "profile"]
    try:
        is_finished = (project / ".dvc").exists() and (project / PARAMS_FILE).exists()
        for name in ("conf", "dvc.yaml", PARAMS_FILE, ".dvc", *outputs):
            if (project / name).exists() and (is_finished or _is_foreign(project, name, contents)):
                raise UserError(f"{folder} already has a {name}. Name a new folder.")
        missing = [path for path in contents if not os.path.lexists(project / path)]
        for path in missing:
            with atomic_file(project / path) as scratch:
                scratch.write_bytes(contents[path])
    except OSError as error:
        raise UserError(f"cannot write in {folder}: {error.strerror}.") from error
    if has_git and (failed := _git(project, "init")).returncode:
        raise UserError(f"git could not start a repository in {folder}: {' '.join(failed.stderr.split())}")
    save_params(plan, project)  # it marks the folder as finished
    if has_git:
        # An ignore file that was there already is the user's.
        own = [path for path in contents if path in missing or path.parent.name]
        _commit(project, dict.fromkeys([*own, Path("dvc.yaml"), Path(PARAMS_FILE)]))

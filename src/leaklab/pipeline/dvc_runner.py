"""Bringing stages up to date through DVC."""

import logging
import os
import re
import signal
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from leaklab.files.errors import StageCrashed, UserError, first_line
from leaklab.files.processes import ending_children, is_alive
from leaklab.pipeline.failures import catching_failure
from leaklab.pipeline.fork_server import warm_process

_CLOCK_SLACK = 2  # seconds: a process's start is known only roughly


def _is_dvc_at_work(pid: int, since: float) -> bool:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return pid != os.getpid() and is_alive(process) and process.create_time() < since + _CLOCK_SLACK
    return False


def _drop_dead_claims(repository: Any) -> None:
    """DVC notes by process id who is writing each output. It takes a killed process that nobody has
    waited for, or a new one with the same id, to be still at work, and refuses a half-written note."""
    path = Path(repository.tmp_dir, "rwlock")
    with repository.lock, suppress(FileNotFoundError):
        holders = map(int, re.findall(rb'"pid": (\d+)', path.read_bytes()))
        if not any(_is_dvc_at_work(pid, path.stat().st_mtime) for pid in holders):
            path.unlink()


@contextmanager
def _repository(project: Path) -> Iterator[Any]:
    os.environ.setdefault("DVC_NO_ANALYTICS", "1")
    from dvc.exceptions import DvcException
    from dvc.repo import Repo
    from dvc.stage.exceptions import StageCmdFailedError

    logging.getLogger("dvc").setLevel(logging.ERROR)  # stages announce themselves
    path = os.environ.get("PATH", "")
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + path
    # A download has no .git, and a study folder may lie inside some other repository.
    config = None if (project / ".git").exists() else {"core": {"no_scm": True}}
    try:
        with chdir(project), catching_failure(), Repo(str(project), config=config) as repository:
            _drop_dead_claims(repository)
            yield repository
    except DvcException as error:
        cause = error.__cause__ or error
        if not isinstance(cause, StageCmdFailedError):
            raise UserError(f"DVC: {' '.join(str(cause).split())}") from error
        if str(cause).endswith((f" {128 + signal.SIGINT}", f" -{signal.SIGINT:d}")):
            raise KeyboardInterrupt from error
        raise StageCrashed(first_line(cause)) from error
    finally:
        os.environ["PATH"] = path


def _stale(repository: Any, targets: Sequence[str]) -> list[Any]:
    """`resolve` counts only if its files differ from those in dvc.lock."""
    from dvc.repo.reproduce import plan_repro

    with repository.lock:
        graph, stale = repository.index.graph, []
        named = {stage.addressing: stage for stage in graph}
        wanted = [named.get(target) or repository.stage.get_target(target) for target in targets]
        for stage in plan_repro(graph, wanted or None):
            if stage.name == "resolve":
                stale += [stage] * bool(stage.changed_outs())
            elif (
                any(parent in stale and parent.name != "resolve" for parent in graph[stage])
                or stage.changed()
            ):
                stale.append(stage)
    return stale


def _names(stages: Sequence[Any]) -> list[str]:
    return [stage.name for stage in stages if stage.name != "resolve"]


def reproduce(project: Path, targets: Sequence[str]) -> list[str]:
    """Returns the stages that were run, or restored from DVC's cache. The plan must be written out first."""
    with _repository(project) as repository:
        if not _stale(repository, targets):  # or DVC would run `resolve`, and rewrite dvc.lock, for nothing
            return []
        with warm_process(project), ending_children():
            return _names(repository.reproduce(targets=list(targets) or None))


def out_of_date(project: Path, targets: Sequence[str]) -> list[str]:
    """The stages that changed, and those that follow from them, in running order."""
    with _repository(project) as repository:
        return _names(_stale(repository, targets))

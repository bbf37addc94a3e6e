"""Writing a plan out for DVC: its stages into dvc.yaml, its runs into params.yaml, and each job."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from leaklab.files.atomic import atomic_file, waited_for
from leaklab.files.errors import UserError
from leaklab.pipeline.params import PARAMS_FILE, as_stated, read_params, write_params
from leaklab.pipeline.plan import Plan, make_plan
from leaklab.pipeline.project import outputs_folder, read_yaml, tidy, to_yaml
from leaklab.pipeline.schema import typed
from leaklab.pipeline.stage import REPORT, Stage, experiments, job_text, resolved_path, stages
from leaklab.training.settings import Tracking

_OUTPUTS = "outputs/${profile}/"
_PATH_LISTS = ("deps", "outs", "metrics", "plots")
# No stage depends on this resolved file: where runs are logged is no reason to repeat them.
_LOGGER = "logger"


def dvc_entry(stage: Stage) -> dict[str, Any]:
    """What dvc.yaml must say of one run of the stage."""
    ends = next((each for each in experiments() if each.stages[-1] is stage), None)
    is_last = ends is not None or stage is REPORT
    job = f"{_OUTPUTS}resolved/{stage.name}/{'tables' if stage.is_single else '${key}'}.yaml"
    tables = ends.section.tables if ends else ()
    entry = {
        "cmd": f"leaklab stage {job}",
        "deps": [job, *(_OUTPUTS + path.replace("{", "${item.") for path in stage.reads)],
        "outs": [
            f"{_OUTPUTS}{stage.name}{'' if is_last else '/${key}'}",
            *(f"{_OUTPUTS}tables/{table.name}.json" for table in tables),
        ],
        "metrics": [f"{_OUTPUTS}metrics/{stage.name}.json"] if ends and ends.metrics else [],
        "plots": [
            {
                f"{_OUTPUTS}plots/{table.name}.json": {"x": curve.x, "y": curve.y, "title": table.title}
                | ({"template": "scatter"} if curve.scatter or curve.line else {})
            }
            for table in tables
            if (curve := table.curve)
        ],
    }
    return {key: value for key, value in entry.items() if value}


def _options(listed: list[Any]) -> dict[str, Any]:
    """dvc.yaml lists each path alone, or as the key of its options."""
    return {
        path: own or {}
        for each in listed
        for path, own in (each if isinstance(each, dict) else {each: {}}).items()
    }


def _as_declared(stage: Stage, written: dict[str, Any]) -> dict[str, Any]:
    """The stage's entry, with whatever a user has added: a command's variables, paths, or their options."""
    own, entry = written.get("do", written), dvc_entry(stage)
    declared, given = (
        _options([path for key in _PATH_LISTS for path in each.get(key, ())]) for each in (entry, own)
    )
    for key in _PATH_LISTS:
        paths = [
            *_options(entry.get(key, [])),
            *(path for path in _options(own.get(key, [])) if path not in declared),
        ]
        options = {path: declared.get(path, {}) | given.get(path, {}) for path in paths}
        if paths:
            entry[key] = [{path: each} if each else path for path, each in options.items()]
    if entry["cmd"] in str(own.get("cmd")):
        entry["cmd"] = own["cmd"]
    entry |= {key: value for key, value in own.items() if key not in ("cmd", *_PATH_LISTS)}
    return entry if stage.is_single else {"foreach": f"${{runs.{stage.name}}}", "do": entry}


def outdated_entries(project: Path) -> dict[str, dict[str, Any]]:
    """The stages that dvc.yaml lacks, or has otherwise than they are declared, as it should have them."""
    written = read_yaml(project / "dvc.yaml").get("stages") or {}
    wanted = {name: _as_declared(stage, written.get(name, {})) for name, stage in stages().items()}
    return {name: entry for name, entry in wanted.items() if entry != written.get(name)}


def _update_dvc_yaml(project: Path) -> None:
    if entries := outdated_entries(project):
        from dvc.utils.serialize import modify_yaml

        print(f"leaklab: updating dvc.yaml for {', '.join(entries)}.", file=sys.stderr)
        with modify_yaml(project / "dvc.yaml") as content:  # which keeps its comments
            content.setdefault("stages", {}).update(entries)


def save_params(plan: Plan, project: Path) -> None:
    write_params(project, replace(plan.params, runs=plan.dvc_runs()), plan.shown_settings())


@contextmanager
def adopted(plan: Plan, *, keep: bool = True) -> Iterator[None]:
    """Make the plan the one that `dvc repro` runs. Other leaklab commands wait until the block ends."""
    project, folder = plan.project, _resolved_folder(plan)
    with waited_for(project / ".dvc" / "tmp" / "leaklab.lock", "another leaklab command in this folder"):
        tidy(project)
        own_files = [project / PARAMS_FILE, project / "dvc.yaml"]
        before, written, resolved = _contents(own_files), {}, _contents(folder.rglob("*.yaml"))
        try:
            save_params(plan, project)
            _update_dvc_yaml(project)
            written = _contents(own_files)
            _write_resolved(plan)
            yield
        except UserError:
            keep = False  # or a refused override would spoil every later command
            raise
        except KeyboardInterrupt:
            tidy(project)  # after jobs that had no time to
            raise
        finally:
            if not keep:
                edited = [
                    path for path, text in _contents(own_files).items() if written.get(path, text) != text
                ]
                _write_changed({path: text for path, text in before.items() if path not in edited})
                if resolved:  # a report takes its title and its commands from them
                    _replace_files(folder, resolved)


def _contents(paths: Iterable[Path]) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in paths if path.exists()}


def _resolved_folder(plan: Plan) -> Path:
    return plan.project / outputs_folder(plan.params.profile) / "resolved"


def _replace_files(folder: Path, texts: dict[Path, bytes]) -> None:
    for path in folder.rglob("*"):
        if path.is_file() and path not in texts:
            path.unlink()
    _write_changed(texts)


def _write_changed(texts: dict[Path, bytes]) -> None:
    for path, text in texts.items():
        if not path.exists() or path.read_bytes() != text:  # DVC hashes a touched file again
            with atomic_file(path) as scratch:
                scratch.write_bytes(text)


def _write_resolved(plan: Plan) -> None:
    texts = {label: job_text(job) for label, job in plan.jobs.items()} | {
        _LOGGER: to_yaml(asdict(plan.base.logger))
    }
    folder = _resolved_folder(plan)
    _replace_files(folder, {folder / f"{label}.yaml": text.encode() for label, text in texts.items()})
    # A table depends on a stage's whole folder, even if the profile has no run of it.
    for name in {path for stage in stages().values() for path in stage.reads} & stages().keys():
        (folder.parent / name).mkdir(exist_ok=True)


def resolve(project: Path) -> None:
    """The first stage of `dvc repro`. DVC has read the runs by now, so they cannot change."""
    tidy(project)
    params = read_params(project)
    plan = make_plan(project, params)
    planned = plan.dvc_runs()
    if any(planned.get(stage, {}) != runs for stage, runs in params.runs.items()):
        raise UserError(
            f"the runs in {PARAMS_FILE} are not those of conf/profile/{params.profile}.yaml. "
            "Run `leaklab repro` to update them."
        )
    # Otherwise `-S` with the value that params.yaml still shows would look like no edit at all.
    if "DVC_EXP_BASELINE_REV" in os.environ and params.from_conf != as_stated(plan.shown_settings()):
        raise UserError(
            f"{PARAMS_FILE} does not show conf/ as it is. Run `dvc repro resolve`, "
            "then start the experiment again."
        )
    save_params(plan, project)
    _write_resolved(plan)


def resolved_tracking(profile: str) -> Tracking:
    path = resolved_path(profile, _LOGGER)
    return typed(Tracking, read_yaml(path), file=path)

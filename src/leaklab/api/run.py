"""Run one stage under Hydra, once or as a sweep."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leaklab.api.repro import changed_params
from leaklab.experiments.deconiep.tables import zeta_table
from leaklab.experiments.laundering.tables import make_table, read_row
from leaklab.files.atomic import write_text
from leaklab.files.errors import StageCrashed, UserError
from leaklab.files.processes import ending_children
from leaklab.files.records import write_record
from leaklab.pipeline.branches import DECONIEP, LAUNDERING
from leaklab.pipeline.failures import catching_failure
from leaklab.pipeline.project import SWEEP_TABLE, read_params, require_project
from leaklab.report.markdown import results_page

if TYPE_CHECKING:
    from leaklab.pipeline.sweeping import Sweep

_STANDARD_ERROR = 2


@dataclass(frozen=True)
class RunResult:
    """`table` has a row for each model trained, then the control models; or for each mitigation."""

    folder: str
    table: dict[str, Any]


def run(
    stage: str, overrides: Sequence[str] = (), *, multirun: bool = False, project: str | Path = "."
) -> RunResult:
    """First brings the stage's parents and control models up to date through DVC."""
    from leaklab.pipeline import dvc_runner, resolving
    from leaklab.pipeline.commands import run_command
    from leaklab.pipeline.launchers import launcher_in
    from leaklab.pipeline.plan import changes_note, make_plan
    from leaklab.pipeline.schema import RUN_KEYS
    from leaklab.pipeline.sweeping import make_sweep
    from leaklab.report.plots import save_plots

    if stage not in RUN_KEYS:
        raise UserError(
            f"`leaklab run` takes {', '.join(RUN_KEYS)}; not {stage}. `leaklab repro STAGE` runs the rest."
        )
    root = require_project(Path(project))
    params = stored = read_params(root)
    asked = [entry for entry in overrides if not entry.startswith("profile=")]
    for profile in (entry.removeprefix("profile=") for entry in overrides if entry not in asked):
        params = stored if profile == stored.profile else changed_params(stored, profile, (), ())
    plan = make_plan(root, params)
    sweep = make_sweep(plan, stage, asked, multirun)
    with resolving.adopted(plan, keep=params is stored):
        dvc_runner.reproduce(root, [job.dvc_name for job in [*sweep.parents(), *sweep.controls()]])
        folder = sweep.folder()
        controls = [read_row(root / job.output) for job in sweep.controls()]
        # Hydra ignores a launcher unless it sweeps, if only over one point.
        _launch(sweep, folder, multirun or launcher_in(sweep.overrides) != "basic")
    departures = (
        changes_note(asked)
        + plan.jobs[(DECONIEP if stage == "deconiep" else LAUNDERING).tables_job].config.departures
    )
    if stage == "deconiep":
        folders = [root / folder / job.output for (job,) in sweep.chains]
        table = zeta_table(folder.name, params.profile, folders, departures, sweep.swept)
    else:
        rows = [
            read_row(root / folder / job.output) | {"swept": swept}
            for swept, chain in zip(sweep.swept, sweep.chains, strict=True)
            for job in chain
        ]
        table = make_table(folder.name, params.profile, rows + controls, departures)
    table["command"] = run_command(params, stage, asked, multirun)
    write_record(root / folder / SWEEP_TABLE, table)
    name = "zeta" if stage == "deconiep" else stage
    plots = save_plots({name: table}, root / folder)
    write_text(root / folder / "results.md", results_page({name: table}, plots))
    return RunResult(str(root / folder), table)


def _launch(sweep: "Sweep", folder: Path, multirun: bool) -> None:
    """In a process of its own, as Hydra takes over the command line and the logging of its host."""
    housekeeping = [
        f"hydra.sweep.dir={folder.as_posix()}",
        f"hydra.run.dir={folder.as_posix()}/0",
        "hydra.output_subdir=null",
        "hydra/job_logging=none",
        "hydra/hydra_logging=none",
    ]
    overrides = [f"profile={sweep.plan.settings.profile}", *sweep.overrides, *housekeeping]
    program = [sys.executable, "-P", "-m", "leaklab.stages.sweep", str(folder), *["-m"] * multirun]
    with catching_failure(), ending_children():
        project = sweep.plan.builder.project
        status = subprocess.Popen([*program, *overrides], cwd=project, stdout=_STANDARD_ERROR).wait()
    if status == 128 + signal.SIGINT:
        raise KeyboardInterrupt
    if status:
        raise StageCrashed(f"the jobs in {folder} stopped with status {status}")

"""The Hydra application behind `leaklab run`: `python -m leaklab.stages.sweep FOLDER OVERRIDE...`."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from leaklab.files.errors import UserError
from leaklab.files.processes import interrupt_status, unwinding_on_signals
from leaklab.pipeline.composing import settings_from
from leaklab.pipeline.failures import end_with_command, passing_failure_up
from leaklab.pipeline.launchers import launcher_in
from leaklab.pipeline.plan import make_plan
from leaklab.pipeline.project import read_params
from leaklab.pipeline.running import JOB_FILE, run_job
from leaklab.pipeline.sweeping import chain_for


@contextmanager
def _showing_crash() -> Iterator[None]:
    """A launcher carries an error back without its traceback."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, UserError):
            traceback.print_exc()
        raise


def main() -> None:
    end_with_command()
    folder = Path(sys.argv.pop(1))
    stage = folder.name.partition("-")[0]
    plan = make_plan(Path.cwd(), read_params(Path.cwd()))
    # One job's refusal ends a serial sweep at once. Other launchers carry it back to this process.
    is_serial = launcher_in(sys.argv[1:]) == "basic"
    os.environ["HYDRA_FULL_ERROR"] = "1"  # raise it here, in place of printing it

    @hydra.main(str(Path("conf").absolute()), "config", version_base="1.3")
    def run_point(config: DictConfig) -> None:
        end_with_command()  # this may be a launcher's worker
        number = Path(HydraConfig.get().runtime.output_dir).name
        with passing_failure_up() if is_serial else _showing_crash():
            settings = settings_from(config)
            for job in chain_for(plan, stage, settings, number, folder):
                if not Path(job.output, JOB_FILE).exists():  # an earlier launch may have finished it
                    run_job(job, settings.logger, sweep=folder.name)

    try:
        with unwinding_on_signals(), passing_failure_up():
            run_point()
    except KeyboardInterrupt as interrupt:
        sys.exit(interrupt_status(interrupt))


if __name__ == "__main__":
    main()

"""Running a function on every rank, so that each fit and scoring pass inside it is shared among them.

Under torchrun or Slurm the ranks are there already. Anywhere else Lightning starts them, by running the
program again. That program must not be the user's, so it is this module, which is told what to call.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import psutil

from leaklab.files.atomic import reporting_full_disk
from leaklab.files.errors import StageCrashed, UserError
from leaklab.files.processes import end_with, ending_children, interrupt_status, unwinding_on_signals
from leaklab.training.process import tune_process
from leaklab.training.settings import Hardware

T = TypeVar("T")

_PARENT = "LEAKLAB_PARENT"
_LAUNCHERS_VARIABLES = (
    "TORCHELASTIC_RUN_ID",
    "SLURM_PROCID",
    "RANK",
    "LOCAL_RANK",
    "NODE_RANK",
    "GROUP_RANK",
)
_SECONDS_TO_TIDY_UP = 10
_LONGEST_WAIT = timedelta(days=14)  # the first rank may have a whole job to do alone


@dataclass
class _Group:
    rank: int = 0
    is_joined: bool = False
    orders: Any = None  # torch's group for the calls that the first rank sends, while it leads the others
    is_working: bool = False


_group = _Group()  # not torch's: a caller may have a process group that has nothing to do with us


@dataclass(frozen=True)
class Launcher:
    name: str
    rank: int
    processes: int


def launcher() -> Launcher | None:
    """What started this process as one of several, if anything did."""
    variable = os.environ.get
    if variable("TORCHELASTIC_RUN_ID"):
        found = Launcher("torchrun", int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))
    elif variable("SLURM_PROCID") and variable("SLURM_JOB_NAME") not in ("bash", "interactive"):
        if variable("ENVIRONMENT") == "BATCH" and not variable("SLURM_STEP_ID"):
            return None  # a batch script is one process, however many tasks it has asked for
        found = Launcher("Slurm", int(os.environ["SLURM_PROCID"]), int(variable("SLURM_NTASKS", 1)))
    else:
        return None
    return found if found.processes > 1 else None


@contextmanager
def hiding_launcher() -> Iterator[None]:
    """A process that is started inside does not take itself for one of a launcher's ranks."""
    hidden = {name: os.environ.pop(name) for name in _LAUNCHERS_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ |= hidden


def is_follower() -> bool:
    """Whether a launcher started this process as any rank but the first."""
    return bool((found := launcher()) and found.rank)


def is_first_rank() -> bool:
    """Only that one writes, prints and logs."""
    return _group.rank == 0


def ranks_for(hardware: Hardware) -> int:
    """Outside `on_every_rank`, work stays in one process whatever `hardware` asks for."""
    return hardware.processes if _group.is_working else 1


def gathered(value: T, processes: int) -> list[T]:
    """Every rank's `value`. It waits for them all."""
    if processes == 1:
        return [value]
    from torch import distributed

    values: list[Any] = [None] * processes
    distributed.all_gather_object(values, value)
    return values


def on_every_rank(hardware: Hardware, work: Callable[[], T]) -> T:
    """Returns what `work` does on the first rank. For several ranks, it and its result must pickle."""
    if hardware.processes == 1:
        return work()
    if launcher():
        _require_launched_for(hardware)
        if _group.orders:
            _order(work)
        with _working(hardware):
            return work()
    if hardware.nodes > 1:
        raise UserError(
            f"trainer.num_nodes={hardware.nodes} needs a launcher on each node: torchrun, srun, or "
            "hydra/launcher=submitit_slurm with `nodes` and `tasks_per_node`."
        )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ending_children():
        call, result, failure = (Path(folder, name) for name in ("call", "result", "failure"))
        call.write_bytes(pickle.dumps(sys.path) + pickle.dumps((hardware, work)))
        variables = {_PARENT: str(os.getpid()), "PYTHONSAFEPATH": "1"}
        if sys.platform == "linux":  # all are on one machine, so nothing need listen to the network
            variables |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
        program = [sys.executable, "-m", __name__, folder]
        with hiding_launcher():
            status = subprocess.Popen(program, env=os.environ | variables).wait()
        if failure.exists():
            error = pickle.loads(failure.read_bytes())
            if isinstance(error, UserError):
                raise error
            print(error, file=sys.stderr)
        if status or not result.exists():
            raise StageCrashed(f"the {hardware.processes} ranks stopped with status {status}")
        return pickle.loads(result.read_bytes())  # type: ignore[no-any-return]


def on_first_rank(hardware: Hardware, work: Callable[[], T]) -> T | None:
    """Under a launcher only the first rank runs `work`. The others share its `on_every_rank` calls."""
    if not launcher() or _group.orders:
        return work()
    _require_launched_for(hardware)
    _tune_rank()
    from torch import distributed

    with _working(hardware):
        _group.orders = distributed.new_group(backend="gloo", timeout=_LONGEST_WAIT)
    try:
        if is_first_rank():
            result = work()
            _order(None)
            return result
        while call := _order(None):
            with _working(hardware):
                call()
        return None
    finally:
        _group.orders = None


def _order(call: Callable[[], Any] | None) -> Callable[[], Any] | None:
    """The first rank's `call`, on every rank."""
    from torch import distributed

    sent = [call]
    try:
        distributed.broadcast_object_list(sent, 0, _group.orders)
    except RuntimeError:
        if is_first_rank():
            raise
        sys.exit(1)  # the first rank has stopped, and says why
    return sent[0]


def _tune_rank() -> None:
    tune_process()
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")  # DDP warns when it finds no unused weights


def _require_launched_for(hardware: Hardware) -> None:
    if (found := launcher()) and found.processes != hardware.processes:
        raise UserError(
            f"{found.name} started {found.processes} processes, but devices × num_nodes is "
            f"{hardware.devices} × {hardware.nodes}. Set trainer.devices to the processes on each node."
        )


@contextmanager
def _working(hardware: Hardware, store: Path | None = None) -> Iterator[None]:
    from leaklab.training.trainer import connect_ranks

    _group.is_working = True
    try:
        if not _group.is_joined:
            _group.rank, _group.is_joined = connect_ranks(hardware, store), True
        if is_first_rank():
            yield
        else:
            with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
                yield
    finally:
        _group.is_working = False


def main(folder: Path) -> int:
    """The life of each rank that `on_every_rank` asks for. The first to fail says why."""
    end_with(parent := int(os.environ[_PARENT]))
    os.environ[_PARENT] = str(os.getpid())
    _tune_rank()
    try:
        with unwinding_on_signals(), reporting_full_disk(), (folder / "call").open("rb") as call:
            sys.path[:] = pickle.load(call)
            hardware, work = pickle.load(call)
            with _working(hardware, folder / "store"):
                result = work()
            if is_first_rank():
                (folder / "result").write_bytes(pickle.dumps(result))
            return 0
    except KeyboardInterrupt as interrupt:
        status = interrupt_status(interrupt)
    except Exception as error:
        said = UserError(str(error)) if isinstance(error, UserError) else traceback.format_exc()
        with suppress(OSError), (folder / "failure").open("xb") as failure:
            pickle.dump(said, failure)
        status = 1
    if not is_first_rank():  # Lightning kills the first rank as soon as another has failed
        with suppress(psutil.Error):
            psutil.Process(parent).wait(_SECONDS_TO_TIDY_UP)
    return status


if __name__ == "__main__":
    from leaklab.training import distributed as imported  # whose `_group` the rest of leaklab sees

    sys.exit(imported.main(Path(sys.argv[1])))

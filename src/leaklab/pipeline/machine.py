"""How much memory and disk this machine has to give. It loads no torch."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def main_memory() -> int:
    limits = [int(psutil.virtual_memory().total)]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)


def gpu_memories() -> list[int]:
    """Of each NVIDIA card."""
    query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        return [int(each) << 20 for each in subprocess.check_output(query, text=True, timeout=20).split()]
    return []


def disk_of(path: Path) -> tuple[int, int]:
    """The number of the disk that the path is or will be on, and its free bytes."""
    place = next(each for each in (path.absolute(), *path.absolute().parents) if each.exists())
    return place.stat().st_dev, shutil.disk_usage(place).free

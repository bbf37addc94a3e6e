"""Process-wide tuning for CPU training. Only processes that leaklab starts itself apply it."""

import ctypes
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 1 << 30


def tune_process() -> None:
    """Call it before torch is imported."""
    # OpenMP's threads spin while they wait. Unbounded, that makes training crawl once a core is busy.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # oneDNN keeps a kernel for every shape it meets. Batches vary in shape, so that would fragment the heap.
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each step's tensors go back to the kernel, only to be faulted in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)

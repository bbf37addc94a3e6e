"""Giving freed memory back to the system."""

import ctypes
import gc
import platform


def release_memory() -> None:
    gc.collect()  # Lightning's objects refer to one another, and would keep the last model alive
    if platform.libc_ver()[0] == "glibc":  # which keeps gigabytes of freed pages until it is asked
        ctypes.CDLL(None).malloc_trim(0)

"""Setting up the child processes that do heavy work beside the API."""

import ctypes
import gc
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from threading import Thread

from threadpoolctl import threadpool_limits

# Forking a process that has threads and open connections is unsafe, and Windows cannot.
SPAWN = multiprocessing.get_context("spawn")
# The handle by which a Windows process names itself.
_THIS_PROCESS = ctypes.c_void_p(-1)


def use_one_blas_thread() -> None:
    """Our matrices are small: more threads only contend, and change the rounding from machine to machine."""
    # Loaded first, since the limit reaches only the libraries that are.
    import scipy.linalg  # noqa: F401

    threadpool_limits(1)


def collect_garbage_seldom() -> None:
    # What start-up made lives for good, so collections need not walk it.
    gc.freeze()
    # Predictions make thousands of objects that they soon free by themselves.
    gc.set_threshold(20_000)


def give_way_to_predictions(lowest: bool = False) -> None:
    """`lowest` is for work that no request waits for. Call it early: on Linux it reaches only later threads."""
    use_one_blas_thread()
    if sys.platform == "win32":
        priority = subprocess.IDLE_PRIORITY_CLASS if lowest else subprocess.BELOW_NORMAL_PRIORITY_CLASS
        ctypes.windll.kernel32.SetPriorityClass(_THIS_PROCESS, priority)
    else:
        os.nice(19 if lowest else 5)


def follow_parent(when_gone: Callable[[], object]) -> None:
    """The parent decides when its child stops, and if it is killed no orphan stays behind."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            when_gone()

    Thread(target=wait, daemon=True).start()

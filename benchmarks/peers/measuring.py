"""Clocks, fresh processes, and the machine that they run on."""

import atexit
import platform
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib.metadata import version
from multiprocessing import get_context
from multiprocessing.pool import Pool
from pathlib import Path
from typing import Any

import psutil
from joblib import cpu_count

PACKAGES = ("pgmpy-ldbn", "pgmpy", "pyagrum", "tigramite", "scikit-learn", "numba")


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The seconds of wall time, and the result."""
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def within(seconds: float, function: Callable[[], Any]) -> Any:
    """The result, or None if it takes longer. Only a process can be stopped."""
    run = _worker().apply_async(function)
    run.wait(seconds)
    if run.ready():
        return run.get()
    _worker().terminate()
    _worker.cache_clear()
    return None


@cache
def _worker() -> Pool:
    """Kept between calls, to save importing everything again."""
    pool = get_context("spawn").Pool(1)
    atexit.register(pool.terminate)
    return pool


def peak_megabytes() -> float:
    """Of this process. Not from getrusage, whose peak a new process inherits from its parent."""
    return float(_linux_fact("self/status", "VmHWM").removesuffix("kB") or "nan") * 1024 / 1e6


def hardware() -> str:
    memory = psutil.virtual_memory().total / 1e9
    processor = _linux_fact("cpuinfo", "model name") or platform.processor()
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    return (
        f"Measured on {cpu_count()} cores of {processor} "
        f"({platform.machine()}) with {memory:.0f} GB, under Python {platform.python_version()}, "
        f"{versions}."
    )


def _linux_fact(file: str, name: str) -> str:
    path = Path("/proc", file)
    lines = path.read_text().splitlines() if path.exists() else []
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(name)), "")

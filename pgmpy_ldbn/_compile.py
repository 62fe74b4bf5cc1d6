"""Numba, set up once for every kernel: cached on disk, free of the GIL, and announced."""

import hashlib
import logging
import multiprocessing
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that loops vectorise; infinities and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "arcp"}, "error_model": "numpy"}
_NOTICE = "pgmpy-ldbn is compiling kernels. This can take a minute; each is compiled once."


def _fingerprint() -> str:
    """A hash of every module that holds kernels."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    kernels = b"".join(source for source in sources if b"pgmpy_ldbn._compile" in source)
    return hashlib.sha256(kernels).hexdigest()[:8]


_FINGERPRINT = _fingerprint()


def compiled(function: Function) -> Function:
    """Make a kernel, which may allocate."""
    # Numba checks only a kernel's own file, so a change to a helper would leave stale code in
    # the cache. It names cache files after the function, which puts the whole package in the key.
    function.__qualname__ += f"_{_FINGERPRINT}"
    options: dict[str, Any] = _OPTIONS | {"cache": True, "nogil": True, "_nrt": True}
    return cast(Function, njit(**options)(function))


def compilable(function: Function) -> Function:
    """Let kernels call a function, which stays plain Python for everyone else.

    It cannot allocate or return arrays. In exchange, calls do no reference counting.
    """
    return cast(Function, register_jitable(_nrt=False, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """`compilable`, for a small function whose many arrays would cost more to pass than to use."""
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


class _Announcer(event.Listener):
    """Explains the pause, once, when a kernel is not found in the cache.

    Worker processes stay silent, since each would repeat it.
    """

    announced = False

    def on_start(self, event: event.Event) -> None:
        if not self.announced and event.data["dispatcher"].__module__.startswith("pgmpy_ldbn"):
            self.announced = True
            if multiprocessing.parent_process() is None:
                logging.getLogger("pgmpy_ldbn").warning(_NOTICE)

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())

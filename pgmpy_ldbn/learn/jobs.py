"""Parallel work through joblib: the parts of one fit, or many independent fits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from pgmpy import config
from threadpoolctl import threadpool_limits
from tqdm import tqdm

Result = TypeVar("Result")


@contextmanager
def workers(n_jobs: int) -> Iterator[Parallel]:
    """For the chains and the 0-1 programs of one fit."""
    with (
        threadpool_limits(1),  # the products are small, and chains already fill the cores
        # Chains write to their arrays, so a process backend must not map them read-only.
        Parallel(n_jobs, prefer="threads", max_nbytes=None) as parallel,
    ):
        yield parallel


def run_jobs(
    jobs: Sequence[Callable[[], Result]],
    title: str,
    n_jobs: int,
    show_progress: bool,
    prefer: str | None = None,
) -> Iterable[Result]:
    """The results, in order. No job starts parallel work of its own."""
    results = Parallel(n_jobs, prefer=prefer, return_as="generator")(
        delayed(partial(_run_alone, job))() for job in jobs
    )
    shown = show_progress and config.SHOW_PROGRESS
    return tqdm(results, title, len(jobs), leave=False, disable=not shown)


def _run_alone(job: Callable[[], Result]) -> Result:
    with parallel_config(backend="sequential"):  # Dask ignores n_jobs=1
        return job()

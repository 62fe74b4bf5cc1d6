"""Independent fits through joblib, with a progress bar."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from pgmpy import config
from tqdm import tqdm

Result = TypeVar("Result")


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

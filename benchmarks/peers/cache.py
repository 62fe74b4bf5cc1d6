"""Results kept between runs, by learner, so that a run need only measure what has changed."""

import json
import zlib
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import pgmpy_ldbn
from benchmarks.peers.plan import OURS, TREES, Plan
from benchmarks.peers.rivals import PEERS
from pgmpy_ldbn.data.files import write_atomically

# These learners change without a new version, so their code stands in for it.
_SOURCES = {OURS: ".", "MIT": "learn/mit"}
_PACKAGES = {name: peer.package for name, peer in PEERS.items()} | {TREES: "scikit-learn"}


def place(plan: Plan, learner: str, label: str, data: np.ndarray) -> Path:
    """Without a suffix. Edited data get another place, and so are learned afresh."""
    return plan.cache / _edition(learner) / f"{label} {zlib.crc32(data.tobytes()):08x}"


def load(path: Path) -> Any:
    """None if nothing was saved."""
    array, text = _files(path)
    if array.exists():
        return np.load(array)
    return json.loads(text.read_text()) if text.exists() else None


def save(path: Path, result: Any) -> None:
    """An array, or anything that JSON can hold."""
    array, text = _files(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(result, np.ndarray):
        np.save(array, result)
    else:
        write_atomically(text, json.dumps(result))


def recall(
    plan: Plan, learner: str, survey: str, task: str, data: np.ndarray, measure: Callable[[], Any]
) -> Any:
    """The saved result, or else a new one if the plan covers it, or else None."""
    path = place(plan, learner, f"{survey} {task}", data)
    result = load(path)
    if result is None and plan.covers(learner, survey) and (result := measure()) is not None:
        save(path, result)
    return result


def _files(path: Path) -> tuple[Path, Path]:
    return Path(f"{path}.npy"), Path(f"{path}.json")


@cache
def _edition(learner: str) -> str:
    if learner not in _SOURCES:
        return f"{learner} {version(_PACKAGES[learner])}"
    files = sorted(Path(pgmpy_ldbn.__file__).parent.joinpath(_SOURCES[learner]).rglob("*.py"))
    return f"{learner} {zlib.crc32(b''.join(file.read_bytes() for file in files)):08x}"

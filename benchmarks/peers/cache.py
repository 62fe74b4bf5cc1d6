"""The peers' graphs, kept between runs because they are slow to find and never change."""

import zlib
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks.peers.rivals import PEERS
from pgmpy_ldbn._arrays import Bools, Ints

FOLDER = Path(__file__).parents[2] / ".benchmark_cache"


def peer_graph(name: str, scenario: str, seed: int, states: Ints) -> Bools:
    package, learn = PEERS[name]
    if package == "pgmpy-ldbn":  # its code changes without a new version
        return learn(states)
    checksum = zlib.crc32(states.tobytes())  # so that an edited scenario is learned afresh
    path = FOLDER / f"{name} {version(package)}" / f"{scenario} {seed} {checksum:08x}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, learn(states))
    return np.load(path)

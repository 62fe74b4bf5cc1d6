"""Speed, memory and accuracy of inference, as a Markdown table. Exits with 1 if a target is missed.

Run `python benchmarks/inference.py [--quick]`. Each case has a process of its own, so that its peak
memory, which includes Python and pgmpy, is its own.
"""

import argparse
import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from pgmpy_ldbn import LabeledDBN, LabeledDBNInference

with warnings.catch_warnings(action="ignore", category=FutureWarning):
    from pgmpy.inference import DBNInference, VariableElimination

Node = tuple[str, int]


class Row(NamedTuple):
    case: str
    result: str
    target: str
    met: bool


def web(variables: int, parents: int, seed: int = 0) -> LabeledDBN:
    """Each variable has this many parents, of random label and phase."""
    rng, names = np.random.default_rng(seed), [f"v{i}" for i in range(variables)]
    edges = [
        (str(source), target, rng.choice(["+", "-"]), rng.choice(["appearance", "survival"]))
        for target in names
        for source in rng.choice([n for n in names if n != target], parents, replace=False)
    ]
    rates = {"rho_plus": 0.7, "rho_minus": 0.5, "appearance": 0.2, "survival": 0.7}
    return LabeledDBN(edges, variables=names, parameters=rates)


def survey(model: LabeledDBN, slices: int, share: float) -> tuple[dict[Node, int], list[Node]]:
    """A random share of one simulated trajectory, and the nodes that are left."""
    rng = np.random.default_rng(1)
    path = model.simulate(1, slices, seed=rng).iloc[0]
    evidence = {node: state for node, state in path.items() if rng.random() < share}
    return evidence, [node for node in path.index if node not in evidence]


def timed(call: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def peak_gb() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def chances(answer: dict[Node, Any]) -> np.ndarray:
    return np.array([factor.values[1] for factor in answer.values()])


def agreement(quick: bool) -> Iterable[Row]:
    rng, worst, count = np.random.default_rng(0), 0.0, 100 if quick else 500
    for seed in range(count // 25):
        model = web(5, 2, seed)
        ours, stock = LabeledDBNInference(model), VariableElimination(model.unroll(5))
        nodes = list(product(model.variables, range(5)))
        for _ in range(25):
            asked, *seen = (nodes[k] for k in rng.permutation(len(nodes))[: rng.integers(2, 9)])
            evidence = {node: int(rng.integers(2)) for node in seen}
            given = {f"{name}_{t}": state for (name, t), state in evidence.items()}
            expected = stock.query([f"{asked[0]}_{asked[1]}"], given, show_progress=False).values[1]
            worst = max(worst, abs(chances(ours.query([asked], evidence))[0] - expected))
    case = f"{count} random queries, against `VariableElimination`"
    yield Row(case, f"largest gap {worst:.0e}", "1e-9", worst < 1e-9)


def speed(quick: bool) -> Iterable[Row]:
    model, asked, evidence = web(12, 3), [("v0", 9)], {("v1", 0): 1, ("v2", 4): 0, ("v3", 9): 1}
    _, ours = timed(lambda: LabeledDBNInference(model, engine="exact").query(asked, evidence))
    _, stock = timed(lambda: DBNInference(model).query(asked, evidence))
    result = f"{ours:.3f} s against {stock:.1f} s: {stock / ours:.0f} times faster"
    yield Row(
        "12 variables x 10 slices, against `DBNInference`", result, "50 times", stock > 50 * ours
    )


def smoothing(quick: bool) -> Iterable[Row]:
    for parents in (3,) if quick else (3, 15):
        model, slices = web(16, parents), 30
        evidence = {("v0", t): t % 2 for t in (0, 10, 20, slices - 1)}
        inference = LabeledDBNInference(model, engine="exact")
        _, seconds = timed(partial(inference.forecast, 0, evidence))
        case = f"Exact smoothing, 16 variables x 30 slices, {parents} parents each"
        yield Row(case, f"{seconds:.1f} s, {peak_gb():.2f} GB", "1 GB", peak_gb() < 1)


def long_series(quick: bool) -> Iterable[Row]:
    model = web(4, 2)
    path = model.simulate(1, 600, seed=0).iloc[0]
    evidence = {node: state for node, state in path.items() if node[0] in ("v0", "v1")}
    inference = LabeledDBNInference(model, engine="exact")
    smoothed, seconds = timed(lambda: inference.forecast(0, evidence))
    log_probability = inference.log_probability(evidence)
    finite = bool(np.isfinite(smoothed).all(axis=None) and np.isfinite(log_probability))
    result = f"{seconds:.1f} s, log probability {log_probability:.0f}"
    yield Row(f"Exact smoothing, {len(evidence):,} observations", result, "no underflow", finite)


def large(quick: bool) -> Iterable[Row]:
    model = web(200, 4)
    evidence, hidden = survey(model, 50, 0.8)
    inference = LabeledDBNInference(model)
    answer, seconds = timed(lambda: inference.query(hidden, evidence))
    long_run = LabeledDBNInference(model, tolerance=0.003 if quick else 0.002, seed=1)
    gap = np.abs(chances(answer) - chances(long_run.query(hidden, evidence))).max()
    engine, error = inference.accuracy_
    result = f"{seconds:.1f} s by {engine}, largest gap {gap:.3f}, reported error {error:.3f}"
    case = f"200 variables x 50 slices, 80% observed: {len(hidden):,} marginals, against a long run"
    yield Row(case, result, "0.02", gap < 0.02)


def hub(quick: bool) -> Iterable[Row]:
    edges = [(f"p{i}", "hub", "+-"[i % 2]) for i in range(30)]
    rates = {"rho_plus": 0.1, "rho_minus": 0.05, "appearance": 0.2, "survival": 0.7}
    model = LabeledDBN(edges, parameters=rates)
    model.simulate(1000, 10, seed=0)
    found = chances(LabeledDBNInference(model).query([("p0", 1)], {("hub", 2): 0}))[0]
    split = VariableElimination(model.unroll(3, split=True))
    exact = split.query(["p0_1"], {"hub_2": 0}, show_progress=False).values[1]
    result = f"{peak_gb():.2f} GB, gap {abs(found - exact):.4f} to the split network"
    yield Row("A hub with 30 parents: simulate and query", result, "1 GB", peak_gb() < 1)


def warm_up() -> None:
    """Loads the compiled kernels, so that no timing includes that."""
    for engine in ("exact", "sampling"):
        LabeledDBNInference(web(3, 1), engine=engine).query([("v0", 1)], {("v1", 2): 1})


def run(case: Callable[[bool], Iterable[Row]], quick: bool) -> list[Row]:
    warnings.filterwarnings("ignore", "This answer is approximate")
    warm_up()
    return list(case(quick))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer queries and shorter runs")
    quick, met = parser.parse_args().quick, True
    print("| Case | Result | Target | Met |\n|---|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for case in (agreement, speed, smoothing, long_series, large, hub):
            for row in pool.submit(run, case, quick).result():
                print("|", " | ".join([*row[:3], "yes" if row.met else "NO"]), "|", flush=True)
                met &= row.met
    sys.exit(not met)


if __name__ == "__main__":
    main()

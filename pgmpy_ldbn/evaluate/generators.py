"""Random food webs, to simulate surveys whose true network is known."""

from collections import Counter
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pgmpy_ldbn._arrays import Ints
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.model.parameters import check_count, check_probability

Seed = int | np.random.Generator | None
_ALPHA = 20**-0.5  # as in the 2017 paper's experiments
_ATTEMPTS = 100


class Web(NamedTuple):
    """A network whose edges act on survival, as yet without parameters."""

    model: LabeledDBN
    levels: dict[str, int]  # each species' trophic level, from 0


def block_web(
    size: int,
    *,
    levels: int = 4,
    alpha: float = _ALPHA,
    beta1: float = _ALPHA / 2,
    beta2: float = _ALPHA / 4,
    max_indegree: int | None = None,
    seed: Seed = None,
) -> Web:
    """Draw from the trophic block model of Auclair, Peyrard and Sabbadin (2017).

    Parameters
    ----------
    size, levels : int
        The species are spread evenly over the levels.
    alpha : float
        A species helps one that is d levels above it with probability sigmoid(-alpha d).
    beta1, beta2 : float
        The probability that it harms one below it, and any other that it does not help.
    max_indegree : int, optional
        A species that draws more parents keeps this many, at random.
    seed : int or Generator, optional

    Examples
    --------
    >>> model, levels = block_web(6, levels=3, seed=0)
    >>> sorted(levels.values())
    [0, 0, 1, 1, 2, 2]
    """
    if not isinstance(alpha, Real) or not 0 <= alpha < np.inf:
        raise ValueError(f"alpha must be a number, 0 or more; got {alpha!r}.")
    harms = check_probability(beta1, "beta1"), check_probability(beta2, "beta2")
    rng = np.random.default_rng(seed)
    level = _draw_levels(rng, size, levels)
    drop = level[:, None] - level
    helped = (drop < 0) & (rng.random(drop.shape) < expit(alpha * drop))
    harmed = ~helped & (rng.random(drop.shape) < np.where(drop > 0, *harms))
    signs = helped.astype(int) - harmed
    np.fill_diagonal(signs, 0)
    if max_indegree is not None:
        check_count(max_indegree, "max_indegree")
        for parents in signs.T:
            parents[rng.permutation(np.flatnonzero(parents))[max_indegree:]] = 0
    return _web(signs, level)


def k_graph(
    size: int,
    k: int,
    positive: int,
    negative: int | None = None,
    *,
    levels: int = 4,
    seed: Seed = None,
) -> Web:
    """Draw a food web with given numbers of edges, in which no species has more than k parents.

    A prey helps its predator, which harms it in return as long as edges of both signs are left.
    Each further level between two species halves their chance of being linked.

    Parameters
    ----------
    size, levels : int
        The species are spread evenly over the levels.
    k : int
    positive, negative : int
        The numbers of `+` and `-` edges. By default they are equal.
    seed : int or Generator, optional

    Examples
    --------
    >>> k_graph(45, 4, 53, 52, seed=0).model.labeled_edges().label.value_counts().to_dict()
    {'+': 53, '-': 52}
    """
    negative = positive if negative is None else negative
    for name, value in {"k": k, "positive": positive, "negative": negative}.items():
        check_count(value, name)
    rng = np.random.default_rng(seed)
    level = _draw_levels(rng, size, levels)
    for _ in range(_ATTEMPTS):
        signs = _link(rng, level, k, positive, negative)
        if np.count_nonzero(signs) == positive + negative:
            return _web(signs, level)
    raise ValueError(
        f"Found no room for {positive} '+' and {negative} '-' edges among {size} species on "
        f"{levels} levels with at most {k} parents each. Raise k or size, or ask for fewer edges."
    )


def with_random_strengths(
    model: LabeledDBN, low: float = 0.0, high: float = 1.0, *, seed: Seed = None
) -> LabeledDBN:
    """A copy in which each edge has a rho of its own, drawn uniformly from `low` to `high`."""
    if check_probability(low, "low") > check_probability(high, "high"):
        raise ValueError(f"low must not be above high; got {low} and {high}.")
    rng, varied = np.random.default_rng(seed), model.copy()
    edges = model.labeled_edges()
    varied.add_edges_from(edges.assign(strength=rng.uniform(low, high, len(edges))))
    return varied


def _draw_levels(rng: np.random.Generator, size: int, levels: int) -> Ints:
    """Shuffled, so that the order of the names tells a learner nothing."""
    check_count(size, "size")
    check_count(levels, "levels")
    if not 1 <= levels <= size:
        raise ValueError(f"levels must be from 1 to the size, {size}; got {levels}.")
    return rng.permutation(np.arange(size) % levels)


def _link(rng: np.random.Generator, level: Ints, k: int, positive: int, negative: int) -> Ints:
    """[source, target]: visit the pairs in a weighted random order, and link those with room."""
    pairs = np.argwhere(level[:, None] < level)
    wait = rng.exponential(2.0 ** np.diff(level[pairs]).ravel())
    signs, left = np.zeros((len(level),) * 2, int), {1: positive, -1: negative}
    parents: Counter[int] = Counter()
    for prey, predator in pairs[wait.argsort()].tolist():
        edges = [edge for edge in ((prey, predator, 1), (predator, prey, -1)) if left[edge[2]]]
        if all(parents[target] < k for _, target, _ in edges):
            for source, target, sign in edges:
                signs[source, target] = sign
                parents[target] += 1
                left[sign] -= 1
    return signs


def _web(signs: Ints, level: Ints) -> Web:
    names = [f"s{i:0{len(str(len(level) - 1))}}" for i in range(len(level))]
    edges = [(names[i], names[j], "+" if signs[i, j] > 0 else "-") for i, j in np.argwhere(signs)]
    return Web(LabeledDBN(edges, variables=names), dict(zip(names, level.tolist(), strict=True)))

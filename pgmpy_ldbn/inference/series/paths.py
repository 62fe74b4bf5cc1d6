"""One draw, run forward from each site's last survey, under one plan or several.

A draw meets one run of years to come. In it, many *paths* replay the whole region, and their mean
is that draw's forecast. All plans use the same random numbers.
"""

from collections.abc import Sequence

import numpy as np

from pgmpy_ldbn._arrays import Floats, Ints, float32
from pgmpy_ldbn._compile import compiled
from pgmpy_ldbn.core.context.term import Step, as_context, total_shift
from pgmpy_ldbn.core.detection import chance_found
from pgmpy_ldbn.core.draw import Draw, luck
from pgmpy_ldbn.core.dynamics import next_chances
from pgmpy_ldbn.inference.series.filtering import Series
from pgmpy_ldbn.inference.series.plans import Plan


def run_forward(
    series: Series,
    last: Ints,
    plans: Sequence[Plan],
    paths: int,
    seed: int,
    number: int,
    draw: Draw,
) -> Floats:
    """[plan, (presence, extinction risk), step, site, variable], from the `last` rows."""
    rows, survey, variables = series.rows, series.survey, len(draw.detection)
    features = draw.features(rows, number, series.posterior.initial)
    context = as_context(total_shift(draw.terms, features, len(survey)))
    _, _, weights, parts = series.filter(draw, context, last)
    used = np.flatnonzero(weights.any(axis=0))
    weights, parts, begins = weights[:, used], parts[:, used], survey.step[last]
    steps = len(plans[0].states) - 1
    # History counts what surveys find, so it is given what a survey like these would.
    visits = np.mean((survey.sightings[last] + survey.misses[last]).max(axis=1).clip(min=1))
    found = float32(chance_found(draw.detection, visits))[:, None, None]

    def under(plan: Plan) -> Floats:
        forced, measured = (np.broadcast_to(a, (len(a), len(last), a.shape[2])) for a in plan)
        rng, results = np.random.default_rng([seed, number]), np.zeros((2, *forced.shape))
        start = [
            term.imposed(own[..., last], measured[0].T)
            for term, own in zip(draw.terms, features, strict=True)
        ]
        onward = [
            term.onward(rows, last, own, luck(number, seed, k))
            for k, (term, own) in enumerate(zip(draw.terms, start, strict=True))
        ]

        def advance(now: Floats, features: list[Floats], imposed: Floats) -> Floats:
            """[path, site, node]: the chances at the next step."""
            flat = [np.broadcast_to(f, (*f.shape[:2], *now.shape[:2])) for f in features]
            flat, size = [f.reshape(*f.shape[:2], -1) for f in flat], len(now) * now.shape[1]
            context = as_context(total_shift(draw.terms, flat, size))
            chances = next_chances(draw.dynamics, now.reshape(size, -1), context)
            return _with(imposed, chances.reshape(now.shape))

        # The first step is exact, from the filter's belief. The paths are for the later ones.
        first, belief = [f[:, :, None] for f in start], _with(forced[0], parts.swapaxes(0, 1))
        for t, chances in enumerate((belief, advance(belief, first, forced[1]))):
            results[0, t] = np.einsum("sp,psn->sn", weights, chances)
        results[1, 1] = 1 - results[0, 1]
        spaced = (np.arange(paths)[:, None] + rng.random(len(last))) / paths
        part = (spaced[..., None] > weights.cumsum(axis=1)[:, :-1]).sum(axis=2)
        states = _drawn(rng, belief[part, np.arange(len(last))])
        states = _drawn(rng, advance(states, first, forced[1]))
        unbroken = states.copy()  # present at every step so far

        for step in np.unique(begins[:, None] + np.arange(1, steps)).tolist():
            sites = np.flatnonzero((begins < step) & (step < begins + steps))
            t, now = step - begins[sites], states.take(sites, axis=1)
            seen = np.ascontiguousarray(now[..., :variables].transpose(2, 0, 1), np.float32) * found
            this = Step(step, sites, seen, measured[t, sites].T)
            chances = advance(now, [each(this) for each in onward], forced[t + 1, sites])
            results[0, t + 1, sites] = chances.mean(axis=0)
            results[1, t + 1, sites] = 1 - (unbroken[:, sites] * chances).mean(axis=0)
            states[:, sites] = now = _drawn(rng, chances)
            unbroken[:, sites] *= now
        results[1] = np.maximum.accumulate(results[1])  # paths may be luckier than their chances
        return results[..., :variables].clip(0, 1).astype(np.float32)

    return np.stack([under(plan) for plan in plans])


def _with(imposed: Floats, chances: Floats) -> Floats:
    return np.ascontiguousarray(np.where(np.isnan(imposed), chances, imposed))


@compiled
def _drawn(rng: np.random.Generator, chances: Floats) -> Floats:
    """States for `chances[path, site, node]`, by systematic sampling in a random order of paths.

    Each path has its own chances, yet the number present is within one of its expectation.
    """
    paths, sites, nodes = chances.shape
    states, order, total = np.empty(chances.shape), np.arange(paths), np.empty(sites)
    for node in range(nodes):
        for k in range(paths):
            other = k + int(rng.random() * (paths - k))
            order[k], order[other] = order[other], order[k]
        for site in range(sites):
            total[site] = rng.random()
        for path in order:
            for site in range(sites):
                total[site] += chances[path, site, node]
                states[path, site, node] = total[site] >= 1
                total[site] -= states[path, site, node]
    return states

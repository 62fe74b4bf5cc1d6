"""Small networks and surveys for the tests, and the gate written out again as an oracle."""

import numpy as np
import pandas as pd
from scipy.special import expit

from pgmpy_ldbn import LabeledDBN


def chain_web(covariates=()):
    """Kelp feeds urchins, which feed otters; each harms its food. Crabs keep to themselves."""
    meals = [("kelp", "urchin"), ("urchin", "otter")]
    edges = [(a, b, "+") for a, b in meals] + [(b, a, "-") for a, b in meals]
    model = LabeledDBN(edges, variables=["crab"], covariates=covariates)
    survival = {"kelp": 0.95, "urchin": 0.1, "otter": 0.15, "crab": 0.7}
    model.set_parameters(rho_plus=0.8, rho_minus=0.6, appearance=0.4, survival=survival)
    if covariates:
        model.set_parameters(multiplier_0=0.7, switch_on=0.2, switch_off=0.2)
    return model


def bare(model):
    """The same graph with no parameters, so that a fit has to find them all."""
    return LabeledDBN(model.labeled_edges(), variables=model.variables, covariates=model.covariates)


def frame_of(states, prefix="s"):
    """From [site, time, variable]."""
    sites, times, variables = states.shape
    table = pd.DataFrame(states.reshape(-1, variables)).add_prefix("v")
    site = np.repeat([f"{prefix}{k:02}" for k in range(sites)], times)
    return table.assign(site=site, time=np.tile(range(times), sites))


def run_logistic(rng, shape, times, shift):
    """[site, time, variable], where the log odds at step t are 2 * state - 1 + shift(t)."""
    states = [rng.integers(0, 2, shape)]
    for t in range(-10, times):
        states.append((rng.random(shape) < expit(2 * states[-1] - 1 + shift(t))).astype(int))
    return np.stack(states[11:], axis=1)


def survey_of(model, sites=10, steps=30, seed=0):
    return model.simulate(sites, steps, seed=seed, return_format="tidy")


def edge_set(model):
    return set(model.labeled_edges()[["source", "target", "label", "phase"]].itertuples(False))


def random_model(seed, variables=3, covariate=True, response=None):
    """A model with edges in both phases, and every kind of parameter set at random."""
    rng = np.random.default_rng(seed)
    names = [f"v{i}" for i in range(variables)]
    edges = [
        (source, target, str(rng.choice(["+", "-"])), phase)
        for source in names
        for target in names
        for phase in ("appearance", "survival")
        if source != target and rng.random() < 0.6
    ]
    covariates = ["z"] if covariate else []
    model = LabeledDBN(edges, variables=names, covariates=covariates, response=response)

    def each(keys):
        return {key: rng.uniform(0.05, 0.95) for key in keys}

    phases = ("appearance", "survival")
    model.set_parameters(
        rho_plus=each(phases),
        rho_minus=each(phases),
        ceiling=each(phases),
        appearance=each(names),
        survival=each(names),
        initial=each(names + covariates),
    )
    if covariate:
        model.set_parameters(
            multiplier_0={"z": each(phases)},
            multiplier_1={"z": each(phases)},
            slope={"z": {name: rng.normal() for name in names}},
            switch_on=rng.random(),
            switch_off=rng.random(),
        )
    return model


def formula(model, target, state):
    """P(target is present next), from the parameter table and the edge table of a random_model."""
    table = {tuple(row[:4]): row[4] for row in model.parameter_table().itertuples(False)}
    phase = "survival" if state[target] else "appearance"
    edges = model.labeled_edges().query("target == @target and phase == @phase")
    plus, minus = (sum(state[s] for s in edges.source[edges.label == label]) for label in "+-")
    leak, m = table["leak", phase, target, ""], table["ceiling", phase, "", ""]
    if "z" in state:
        m *= table[f"multiplier_{state['z']}", phase, "", "z"]
        odds = leak / (1 - leak) * np.exp(state["z"] * table["slope", "", target, "z"])
        leak = odds / (1 + odds)
    no_help = (1 - table["rho_plus", phase, "", ""]) ** plus
    return m * (1 - (1 - leak) * no_help) * (1 - table["rho_minus", phase, "", ""]) ** minus

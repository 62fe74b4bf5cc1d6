"""2018, sections 5.1 and 5.2: each step of the algorithm alone, in the 16 configurations."""

import pandas as pd

from benchmarks.papers.page import Section
from benchmarks.papers.plots import by_configuration
from benchmarks.papers.study import (
    CONFIGURATIONS,
    DEFAULT,
    PARAMETERS,
    PUBLISHED,
    SCORES,
    Study,
    scores,
    simulate,
    with_parameters,
)
from pgmpy_ldbn import LabeledDBN, LabeledParameterEstimator, k_graph
from pgmpy_ldbn.model.parameters import Key

INDEX = ["method", "configuration"]


def parameters(study: Study) -> Section:
    web, found = k_graph(18, 2, 16, seed=0).model, {}
    for number, values in CONFIGURATIONS.items():
        truth = with_parameters(web, values)
        for method, count in ((PUBLISHED, 50), (DEFAULT, 10)):
            surveys = simulate(truth, study.repeats(count), number)
            estimates = study.each(_estimate, surveys, web=web, method=method)
            found[method, number] = pd.DataFrame(estimates, columns=PARAMETERS)
    results = pd.concat(found, names=INDEX).sort_index()
    true = pd.DataFrame(CONFIGURATIONS).T.rename_axis("configuration")
    by_setting = results.groupby(INDEX)
    bias = by_setting.mean().sub(true, level="configuration").abs().groupby("method")
    summaries = {
        "mean absolute bias": bias.mean(),
        "largest absolute bias": bias.max(),
        "mean standard deviation": by_setting.std().groupby("method").mean(),
    }
    table = pd.concat(summaries, names=["over the configurations"]).reset_index()
    table.insert(2, "surveys each", table["method"].map(by_setting.size().groupby("method").max()))
    return Section([table], by_configuration(results, "estimate", true))


def _estimate(survey: pd.DataFrame, web: LabeledDBN, method: str) -> list[float]:
    """The default method has no epsilon or mu, so both are read from an empty site's forecast."""
    estimator = LabeledParameterEstimator(method="published" if method == PUBLISHED else "bayesian")
    model = with_parameters(web, {}).fit(survey, estimator)
    empty = pd.DataFrame(0, [0, 1], model.variables).assign(protected=[0, 1])
    unprotected, protected = model.predict_proba(empty).mean(axis=1)
    rhos = (model.parameters.value(Key(name, "survival")) for name in ("rho_plus", "rho_minus"))
    return [protected, *rhos, unprotected / protected]


def structure(study: Study) -> Section:
    # The paper's figure 2, from its description: three meals, and one species helping another.
    meals = [("1", "2"), ("1", "4"), ("2", "3")]
    web = LabeledDBN([*((*meal, "+") for meal in meals), ("1", "3", "+")])
    web.add_edges_from((predator, prey, "-") for prey, predator in meals)
    found = {}
    for number, values in CONFIGURATIONS.items():
        truth = with_parameters(web, values)
        for method, count, options in ((PUBLISHED, 50, {"parameters": values}), (DEFAULT, 2, {})):
            fits = study.learn(
                method, simulate(truth, study.repeats(count), number), **options
            ).fits
            found[method, number] = {"surveys each": len(fits)} | scores(fits, truth)
    results = pd.DataFrame.from_dict(found, orient="index").rename_axis(INDEX).sort_index()
    groups = {"all 16": list(CONFIGURATIONS)} | {
        f"{name} = {value}": [n for n, values in CONFIGURATIONS.items() if values[name] == value]
        for name in PARAMETERS
        for value in (0.2, 0.8)
    }
    means = {
        (method, name): results.loc[method].loc[numbers].mean()
        for method in (PUBLISHED, DEFAULT)
        for name, numbers in groups.items()
    }
    table = pd.DataFrame(means).T.rename_axis(["method", "configurations"]).drop(columns="edges")
    table = table.astype({"surveys each": int}).reset_index()
    return Section([table], by_configuration(results[SCORES], "mean"))

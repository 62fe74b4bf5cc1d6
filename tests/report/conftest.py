import pytest
from matplotlib.figure import Figure
from webs import chain_web, survey_of

from pgmpy_ldbn import LabeledDBN, LabeledDBNEstimator, MITEstimator


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="session")
def published():
    web = LabeledDBN(chain_web().labeled_edges())
    web.set_parameters(epsilon=0.5, rho_plus=0.8, rho_minus=0.6)
    estimator = LabeledDBNEstimator(survey_of(web))
    return estimator.estimate(method="published", n_jobs=1, show_progress=False)


@pytest.fixture(scope="session")
def mit(survey):
    return MITEstimator(survey, covariates=["protected"]).estimate(n_jobs=1, show_progress=False)


@pytest.fixture(scope="session")
def awkward():
    """A chain of names that mean something in HTML, Jinja, mathtext, XML or DOT."""
    names = [
        "<script>document.title = 'ran'</script>",
        '"><img src=x onerror="document.title = \'ran\'">',
        "{{ 7 * 7 }} &amp; ]]> -->",
        r"$\frac{a$ costs $5",
        'a" -> "b \\N \\',
        "_étoile: de mer",
    ]
    edges = [(names[i], names[i + 1], "+-"[i % 2]) for i in range(len(names) - 1)]
    values = {"rho_plus": 0.8, "rho_minus": 0.5, "appearance": 0.3}
    return LabeledDBN(edges, parameters=values | {"survival": dict.fromkeys(names, 0.7)})

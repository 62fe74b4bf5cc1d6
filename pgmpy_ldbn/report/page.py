"""report.html, one file that works offline, and the shorter display for notebooks."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from pgmpy_ldbn.data.files import write_atomically
from pgmpy_ldbn.data.reshaping.containers import Data
from pgmpy_ldbn.data.survey import Survey
from pgmpy_ldbn.evaluate.false_discoveries import expected_false_edges
from pgmpy_ldbn.evaluate.placebos import PlaceboTest
from pgmpy_ldbn.evaluate.variation import can_explain, explained_variation
from pgmpy_ldbn.learn.mit.network import MITNetwork
from pgmpy_ldbn.model.network import LabeledDBN
from pgmpy_ldbn.report.pictures import (
    convergence_picture,
    network_picture,
    survey_picture,
    variation_picture,
)
from pgmpy_ldbn.report.plots.edges import has_probabilities, record_of
from pgmpy_ldbn.report.plots.placement import Levels
from pgmpy_ldbn.report.plots.style import SIGN_WORDS
from pgmpy_ldbn.report.summary import (
    describe_convergence,
    describe_links,
    describe_no_edges,
    describe_response,
)

Model = LabeledDBN | MITNetwork

MOST_ROWS, MOST_NOTEBOOK_ROWS = 500, 20
_SKILL_KEYS = ("log_loss", "no_edges_log_loss", "skill", "held_out")


def render_report(
    model: Model,
    data: Data | Survey | None = None,
    *,
    levels: Levels | None = None,
    command: str | None = None,
    skill: Mapping[str, Any] | None = None,
    placebo: PlaceboTest | None = None,
) -> str:
    """A page with what was read, the network, its edges and parameters, and the diagnostics.

    Parameters
    ----------
    model : LabeledDBN, or the network that `MITEstimator` returns
    data : DataFrame, path, or an estimator's `survey`, optional
        The survey, to draw it. An MIT network does not remember how its table was read, so
        give it the estimator's `survey` if that took options.
    levels : {variable: number} or TrophicPrior, optional
        Trophic levels, to arrange the network by.
    command : str, optional
        The command that made the model.
    skill : mapping, optional
        A forecast test: `log_loss`, `no_edges_log_loss`, `skill`, and what was `held_out`.
    placebo : PlaceboTest, optional
        What `placebo_test` returned.
    """
    if skill is not None and (missing := [key for key in _SKILL_KEYS if key not in skill]):
        raise ValueError(f"skill has no {missing[0]!r}. It needs {', '.join(_SKILL_KEYS)}.")
    if not isinstance(placebo, PlaceboTest | None):
        raise TypeError(f"placebo is what placebo_test returns; got a {type(placebo).__name__}.")
    graph, record = _graph(model, levels, MOST_ROWS), record_of(model)
    return _render(
        "report.html",
        **graph,
        **_estimates(model),
        **_variation(model),
        record=record,
        links=describe_links(graph["edges"]),
        intake=model.intake_ if isinstance(model, MITNetwork) else record and record.intake,
        survey=None if data is None else survey_picture(model, data),
        agreement=describe_convergence(record) if record and record.convergence else None,
        convergence=convergence_picture(model),
        skill=skill,
        placebo=placebo,
        command=command,
        version=version("pgmpy-ldbn"),
    )


def write_report(
    model: Model,
    path: str | PathLike[str],
    data: Data | Survey | None = None,
    *,
    levels: Levels | None = None,
    command: str | None = None,
    skill: Mapping[str, Any] | None = None,
    placebo: PlaceboTest | None = None,
) -> None:
    """Write the page of `render_report`. Only a complete file replaces an old one."""
    page = render_report(model, data, levels=levels, command=command, skill=skill, placebo=placebo)
    write_atomically(Path(path), page)


def render_display(model: Model) -> str:
    """The network and its first edges, as a piece of HTML without styles or scripts."""
    return _render("display.html", **_graph(model, None, MOST_NOTEBOOK_ROWS))


def _graph(model: Model, levels: Levels | None, most_rows: int) -> dict[str, Any]:
    if not isinstance(model, Model):
        raise TypeError(f"Give a LabeledDBN or an MIT network; got a {type(model).__name__}.")
    edges, record = model.labeled_edges(), record_of(model)
    unrecorded = "mit" if isinstance(model, MITNetwork) else "given"
    return {
        "method": record.method if record else unrecorded,
        "variables": model.variables,
        "edges": edges,
        "weighed": has_probabilities(model),
        "false_edges": expected_false_edges(edges.head(most_rows).fillna({"probability": 1})),
        "network": network_picture(model, levels),
        "no_edges": describe_no_edges(record),
        "most_rows": most_rows,
    }


def _estimates(model: Model) -> dict[str, Any]:
    if isinstance(model, MITNetwork):
        return {"covariates": model.covariates, "response": None}
    table = model.parameter_table().query("parameter != 'slope'")
    effects = model.covariate_effects()
    effects = effects.assign(
        clear=effects["low"] * effects["high"] > 0, size=effects["estimate"].abs()
    )
    return {
        "covariates": model.covariates + [scale.name for scale in model.layout.scales],
        "response": describe_response(model),
        "shared": table.query("variable == ''"),
        "own": table.query("variable != ''").sort_values("variable", kind="stable"),
        "effects": effects.sort_values(["clear", "size"], ascending=False, kind="stable"),
    }


def _variation(model: Model) -> dict[str, Any]:
    if isinstance(model, MITNetwork) or not can_explain(model):
        return {"variation": None}
    shares = explained_variation(model)
    return {"variation": variation_picture(shares), "shares": shares}


def _render(template: str, **values: Any) -> str:
    page = _environment().get_template(template).render(values)
    # A command line may hold bytes that are not text.
    return page.encode(errors="replace").decode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pgmpy_ldbn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["sign_words"] = SIGN_WORDS
    environment.filters["commas"] = "{:,}".format
    environment.filters["fixed"] = lambda x, digits=2: "" if pd.isna(x) else f"{x:.{digits}f}"
    environment.filters["percent"] = lambda x: "" if pd.isna(x) else f"{x:.0%}"
    environment.tests["known"] = pd.notna
    return environment

"""Writing and reading the file, with its version and checksum."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pgmpy_ldbn.core.dynamics import NO_CONTEXT, edge_effects
from pgmpy_ldbn.core.posterior import Posterior
from pgmpy_ldbn.data.files import write_atomically
from pgmpy_ldbn.model.parameters import Key, Parameters
from pgmpy_ldbn.model.saving import encoding, version_1

if TYPE_CHECKING:
    from pgmpy_ldbn.model.network import LabeledDBN

Model = TypeVar("Model", bound="LabeledDBN")

FORMAT = "pgmpy-ldbn model"
VERSION = 2
_FITTED = ("learning", "sites", "site", "slopes", "posterior")  # attributes, less their last "_"


def save(model: LabeledDBN, path: str | PathLike[str]) -> None:
    names, parameters = model.variables + model.covariates, model.parameters
    parts = {
        "variables": model.variables,
        "covariates": {
            name: [v for v in model.variables if name in model.covariates_of(v)]
            for name in model.covariates
        },
        "area_covariates": model.graph.get("area_covariates", ()),
        "held": [name for name in names if model.is_held(name)],
        "roles": {
            role: [n.to_tuple() for n in nodes] for role, nodes in model.get_role_dict().items()
        },
        "edges": [tuple(edge) for edge in model.all_edges()],
        "response": model.response,
        "parameters": [
            (*key, value, *parameters.intervals.get(key, ()))
            for key, value in parameters.values.items()
        ],
        "layout": model.layout,
        **{name: getattr(model, f"{name}_") for name in _FITTED},
    }
    content = dict(zip(parts, encoding.encode(list(parts.values()), {}), strict=True))
    file = {"format": FORMAT, "version": VERSION, "sha256": _checksum(content), "model": content}
    write_atomically(Path(path), json.dumps(file, allow_nan=False))


def load(cls: type[Model], path: str | PathLike[str]) -> Model:
    damaged = f"{path} is not a saved model, or it is damaged"
    try:
        file = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{damaged}: {error}.") from None
    if (
        not isinstance(file, dict)
        or file.get("format") != FORMAT
        or not isinstance(file.get("version"), int)
    ):
        raise ValueError(f"{damaged}: it does not name its format and version.")
    if file["version"] > VERSION:
        raise ValueError(
            f"{path} has format version {file['version']}, from a newer pgmpy-ldbn than this one, "
            f"which reads up to version {VERSION}. Upgrade pgmpy-ldbn."
        )
    if file.get("sha256") != _checksum(file.get("model")):
        raise ValueError(f"{damaged}: its content has changed since it was saved.")
    try:
        old, content = file["version"] == 1, file["model"]
        values = encoding.decode([*content.values()], (version_1 if old else encoding).CLASSES, [])
        parts = dict(zip(content, values, strict=True))
        model = _build(cls, version_1.migrated(parts) if old else parts)
        if old and (posterior := model.posterior_):  # only now is it safe to run a kernel
            for draw in posterior.draws:
                draw.effects[:] = edge_effects(draw.dynamics, posterior.initial[None], NO_CONTEXT)
        return model
    except (LookupError, TypeError, ValueError, AttributeError, zlib.error) as error:
        raise ValueError(f"{damaged}: {error!r}.") from None


def _build(cls: type[Model], saved: Mapping[str, Any]) -> Model:
    model = cls(
        saved["edges"],
        variables=saved["variables"],
        covariates=saved["covariates"],
        response=saved["response"],
    )
    model.graph["area_covariates"] = saved["area_covariates"]
    model.do([(name, 1) for name in saved["held"]], inplace=True)
    for role, nodes in saved["roles"].items():
        model.with_role(role, nodes, inplace=True)
    rows = saved["parameters"]
    model.parameters = Parameters(
        {Key(*row[:4]): float(row[4]) for row in rows},
        {Key(*row[:4]): row[5:] for row in rows if row[5:]},
    )
    model.layout = saved["layout"]
    for name in _FITTED:
        setattr(model, f"{name}_", saved[name])
    if model.posterior_ is not None:
        _check_posterior(model.posterior_, model)
    return model


def _check_posterior(posterior: Posterior, model: LabeledDBN) -> None:
    """Refuse arrays that do not fit together, since kernels do not check their indices."""
    variables, covariates = len(model.variables), len(model.covariates)
    nodes = variables + covariates
    shapes: list[tuple[Any, tuple[int, ...]]]
    shapes = [(array, (nodes,)) for array in (posterior.initial, posterior.current)]
    indices: list[tuple[Any, int]] = []
    for draw in posterior.draws:
        graph, edges = draw.dynamics, len(draw.effects)
        shapes += [
            (draw.detection, (variables,)),
            *((t.coefficients, (len(t.coefficients), variables, 2)) for t in draw.terms),
            *((t.usual, (variables,)) for t in draw.terms if hasattr(t, "usual")),
            (graph.first_edge, (2 * nodes + 1,)),
            *((array, (edges,)) for array in (graph.source, graph.helps, graph.rho)),
            *((array, (nodes, 2)) for array in (graph.leak, graph.ceiling)),
            (graph.covariates, (covariates,)),
            (graph.multiplier, (nodes, 2, covariates, 2)),
            (graph.slope, (nodes, 2, covariates)),
        ]
        indices += [(graph.first_edge, edges + 1), (graph.source, nodes), (graph.covariates, nodes)]
    if (
        len(posterior.variables) != variables
        or not posterior.draws
        or any(array.shape != shape for array, shape in shapes)
        or not all(((array >= 0) & (array < end)).all() for array, end in indices)
    ):
        raise ValueError("the posterior draws do not fit the model")


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

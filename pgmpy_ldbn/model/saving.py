"""A model as one JSON file. Nothing in it is executed."""

from __future__ import annotations

import base64
import dataclasses
import hashlib
import json
import zlib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from pgmpy_ldbn.core.context.history import HISTORY
from pgmpy_ldbn.core.dynamics import Dynamics
from pgmpy_ldbn.core.gate import Response
from pgmpy_ldbn.data.files import write_atomically
from pgmpy_ldbn.data.survey import Layout, Scale
from pgmpy_ldbn.inference.series.filtering import Draw
from pgmpy_ldbn.inference.series.predictions import Forecaster
from pgmpy_ldbn.model.parameters import Key, Parameters
from pgmpy_ldbn.model.record import Convergence, Effects, Intake, LearningRecord, SiteContexts

if TYPE_CHECKING:
    from pgmpy_ldbn.model.network import LabeledDBN

Model = TypeVar("Model", bound="LabeledDBN")

FORMAT = "pgmpy-ldbn model"
VERSION = 1
# The names and fields of these classes are part of the format. A new field needs a default; any
# other change needs a new VERSION, and a migration in `load`.
_CLASSES: dict[str, Any] = {
    cls.__name__: cls
    for group in (
        (Layout, Scale, Response),
        (LearningRecord, Intake, Convergence, SiteContexts, Effects),
        (Forecaster, Draw, Dynamics),
    )
    for cls in group
}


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
        "learning": model.learning_,
        "forecaster": model.forecaster_,
    }
    content = {name: _encode(part) for name, part in parts.items()}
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
        return _build(cls, {name: _decode(value) for name, value in file["model"].items()})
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
    model.layout, model.learning_ = saved["layout"], saved["learning"]
    if saved["forecaster"] is not None:
        _check_forecaster(saved["forecaster"], model)
    model.forecaster_ = saved["forecaster"]
    return model


def _check_forecaster(forecaster: Forecaster, model: LabeledDBN) -> None:
    """Refuse arrays that do not fit together, since kernels do not check their indices."""
    variables, covariates = len(model.variables), len(model.covariates)
    nodes, measures = variables + covariates, sum(len(s.measures) for s in model.layout.scales)
    shapes: list[tuple[np.ndarray, tuple[int, ...]]]
    shapes = [(forecaster.initial, (nodes,)), (forecaster.detection, (variables,))]
    indices: list[tuple[np.ndarray, int]] = []
    if forecaster.usual is not None:
        shapes.append((forecaster.usual, (variables,)))
    for draw in forecaster.draws:
        dynamics, edges, factors = (
            draw.dynamics,
            len(draw.dynamics.source),
            draw.site_scores.shape[1],
        )
        shapes += [
            (draw.history_slopes, (2, 0 if forecaster.usual is None else len(HISTORY))),
            (draw.site_scores, (len(forecaster.sites), factors)),
            (draw.site_loadings, (variables, factors)),
            (draw.measure_slopes, (variables, measures)),
            (dynamics.first_edge, (2 * nodes + 1,)),
            *((array, (edges,)) for array in (dynamics.source, dynamics.helps, dynamics.rho)),
            *((array, (nodes, 2)) for array in (dynamics.leak, dynamics.ceiling)),
            (dynamics.covariates, (covariates,)),
            (dynamics.multiplier, (nodes, 2, covariates, 2)),
            (dynamics.slope, (nodes, 2, covariates)),
        ]
        indices += [
            (dynamics.first_edge, edges + 1),
            (dynamics.source, nodes),
            (dynamics.covariates, nodes),
        ]
    if (
        len(forecaster.variables) != variables
        or not forecaster.draws
        or any(array.shape != shape for array, shape in shapes)
        or not all(((array >= 0) & (array < end)).all() for array, end in indices)
    ):
        raise ValueError("the posterior draws do not fit the model")


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _encode(value: Any) -> Any:
    name = type(value).__name__
    if _CLASSES.get(name) is type(value):
        fields = getattr(value, "_fields", None) or [f.name for f in dataclasses.fields(value)]
        return {"type": name, **{field: _encode(getattr(value, field)) for field in fields}}
    if isinstance(value, np.ndarray):
        data = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
        return {"type": "array", "dtype": value.dtype.str, "shape": value.shape, "data": data}
    if isinstance(value, Mapping):
        return {"type": "map", "items": [[_encode(k), _encode(v)] for k, v in value.items()]}
    if isinstance(value, tuple | list):
        return [_encode(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_decode, value))
    if not isinstance(value, dict):
        return value
    fields = {name: _decode(item) for name, item in value.items()}
    kind = fields.pop("type")
    if kind == "array":
        data = zlib.decompress(base64.b64decode(fields["data"]))
        return np.frombuffer(data, fields["dtype"]).reshape(fields["shape"]).copy()
    return dict(fields["items"]) if kind == "map" else _CLASSES[kind](**fields)

"""Arrays, mappings and the package's own records as JSON values, and back."""

import base64
import dataclasses
import zlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pgmpy_ldbn.core.context.effort import Effort
from pgmpy_ldbn.core.context.history import History
from pgmpy_ldbn.core.context.measures import Measures
from pgmpy_ldbn.core.context.seasons import Seasons
from pgmpy_ldbn.core.context.sites import Habitats, Sites
from pgmpy_ldbn.core.context.stations import Spells
from pgmpy_ldbn.core.context.surveys import Surveys
from pgmpy_ldbn.core.context.years import Trends, Years
from pgmpy_ldbn.core.draw import Draw
from pgmpy_ldbn.core.dynamics import Dynamics
from pgmpy_ldbn.core.gate import Response
from pgmpy_ldbn.core.posterior import Convergence, Posterior
from pgmpy_ldbn.data.survey import Layout, Scale, Survey
from pgmpy_ldbn.model.context import CovariateSlopes, SiteShifts
from pgmpy_ldbn.model.record import Intake, LearningRecord

# The names and fields of these classes are part of the format. A new field needs a default; any
# other change needs a new version, and a migration.
CLASSES: dict[str, Callable[..., Any]] = {
    cls.__name__: cls
    for group in (
        (Layout, Scale, Survey, Response, SiteShifts, CovariateSlopes),
        (LearningRecord, Intake, Convergence),
        (Posterior, Draw, Dynamics, History, Measures, Sites, Years, Trends),
        (Habitats, Seasons, Spells, Surveys, Effort),
    )
    for cls in group
}


def encode(value: Any, arrays: dict[int, tuple[int, np.ndarray]]) -> Any:
    """An array that is met again, such as one that all draws share, is written as its number."""
    name = type(value).__name__
    if CLASSES.get(name) is type(value):
        fields = getattr(value, "_fields", None) or [f.name for f in dataclasses.fields(value)]
        return {"type": name, **{field: encode(getattr(value, field), arrays) for field in fields}}
    if isinstance(value, np.ndarray):
        if id(value) in arrays:
            return {"type": "again", "number": arrays[id(value)][0]}
        arrays[id(value)] = len(arrays), value
        data = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
        return {"type": "array", "dtype": value.dtype.str, "shape": value.shape, "data": data}
    if isinstance(value, Mapping):
        return {"type": "map", "items": encode(list(value.items()), arrays)}
    if isinstance(value, tuple | list):
        return [encode(item, arrays) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float | None) else str(value)  # a site's label


def decode(value: Any, classes: Mapping[str, Callable[..., Any]], arrays: list[np.ndarray]) -> Any:
    if isinstance(value, list):
        return tuple(decode(item, classes, arrays) for item in value)
    if not isinstance(value, dict):
        return value
    fields = {name: decode(item, classes, arrays) for name, item in value.items()}
    kind = fields.pop("type")
    if kind == "array":
        data = zlib.decompress(base64.b64decode(fields["data"]))
        arrays.append(np.frombuffer(data, fields["dtype"]).reshape(fields["shape"]).copy())
    if kind in ("array", "again"):
        return arrays[fields.get("number", -1)]
    return dict(fields["items"]) if kind == "map" else classes[kind](**fields)

"""Labeled Dynamic Bayesian Networks for pgmpy."""

import ast
from importlib import import_module
from importlib.resources import files
from typing import Any

# pgmpy takes seconds to import, so each name that the stub lists is loaded on first use.
_HOMES = {
    alias.name: f".{line.module}"
    for line in ast.parse((files(__name__) / "__init__.pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for alias in line.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__

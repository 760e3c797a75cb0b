"""Breast cytology and SMS spam predictions, in process or over HTTP."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nearbayes.client import AsyncClient, Client
    from nearbayes.client.calls import ServiceError
    from nearbayes.core.errors import InputError, ModelError, NearbayesError
    from nearbayes.library import load, load_pipeline

__all__ = [
    "AsyncClient",
    "Client",
    "InputError",
    "ModelError",
    "NearbayesError",
    "ServiceError",
    "load",
    "load_pipeline",
]

# Imported on first use, so that `nearbayes --help` doesn't wait for NumPy and pydantic.
_HOMES = {
    "AsyncClient": "client",
    "Client": "client",
    "InputError": "core.errors",
    "ModelError": "core.errors",
    "NearbayesError": "core.errors",
    "ServiceError": "client.calls",
    "load": "library",
    "load_pipeline": "library",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'nearbayes' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"nearbayes.{_HOMES[name]}"), name)
    return globals()[name]

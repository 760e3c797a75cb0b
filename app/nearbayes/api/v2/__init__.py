"""The Open Inference Protocol (KServe v2) over REST."""

from nearbayes.api.v2.infer import infer_routes
from nearbayes.api.v2.metadata import add_metadata_routes
from nearbayes.api.v2.openapi import describe

__all__ = ["add_metadata_routes", "describe", "infer_routes"]

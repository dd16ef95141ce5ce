"""Argument graphs whose claims are checked by code, against their sources and against each other."""

from importlib import import_module
from typing import TYPE_CHECKING

from .alignment import align_quote
from .answers import answer_key, rival_answers
from .documents import find_quote
from .sentences import sentence_spans

if TYPE_CHECKING:
    from .argument_graph import ArgumentGraph
    from .store import GraphStore

__all__ = ["ArgumentGraph", "GraphStore", "align_quote", "answer_key", "find_quote", "rival_answers", "sentence_spans"]

_LAZY_MODULES = {"ArgumentGraph": ".argument_graph", "GraphStore": ".store"}


def __getattr__(name: str) -> object:
    """Import the graph classes on first use, because every start of inspect imports this package."""
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY_MODULES[name], __name__), name)

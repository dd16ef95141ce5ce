"""Builders for argument graphs in tests."""

import runpy
from pathlib import Path

from claimcut.graph_server import GraphStore


def load_benchmark(name):
    """Return the globals of benchmarks/`name`.py."""
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / f"{name}.py"))


def create_node(name, kind, claim=None, **fields):
    return {"id": name, "claim": claim or f"Statement {name} holds.", "type": kind, **fields}


def create_given(name, claim=None, **fields):
    return create_node(name, "given", claim, **fields)


def create_inference(name, claim=None, **fields):
    return create_node(name, "inference", claim, **fields)


def create_conclusion(name, claim=None, **fields):
    return create_node(name, "conclusion", claim, **fields)


def create_edge(premise, target, relation="supports", **fields):
    return {"from": premise, "to": target, "relation": relation, **fields}


def parse_edges(text, **fields):
    """Support edges from a text such as "a>c b>c"."""
    return [create_edge(*pair.split(">"), **fields) for pair in text.split()]


def build_store(nodes, links=(), documents=(), run_id=None):
    """Return a store with the items in graph "g", and assert that none was rejected."""
    store = GraphStore()
    store.add_documents("g", list(documents))
    assert store.assert_graph("g", nodes, list(links), run_id)["rejected"] == []
    return store


def get_width(store, name="c"):
    return store.support_width("g", name)["width"]


def get_labels(store):
    return store.surviving_claims("g")["labels"]


def export_nodes(store):
    return {item["id"]: item for item in store.export_graph("g")["nodes"]}

"""Where the textbook recipe is right, the two agree."""

from itertools import pairwise, permutations

import pytest
from graphs import build_store, create_edge, create_node, load_benchmark
from hypothesis import given, settings
from hypothesis import strategies as st

TextbookStore = load_benchmark("textbook_graph")["GraphStore"]


@settings(max_examples=200)
@given(st.randoms(use_true_random=True), st.booleans())
def test_path_measures_and_single_premise_width_match_baseline(rng, single_premises):
    kinds = ["given"] * rng.randint(1, 4) + ["inference"] * rng.randint(1, 7) + ["conclusion"]
    nodes = [create_node(f"n{number}", kind, confidence=rng.random()) for number, kind in enumerate(kinds)]
    goal, density = nodes[-1]["id"], rng.uniform(0.15, 0.5)
    links = [
        create_edge(a["id"], b["id"], confidence=rng.random(), group=a["id"] if single_premises else None)
        for a, b in permutations(nodes, 2)
        if rng.random() < density
    ]
    store, textbook = build_store(nodes, links), TextbookStore()
    textbook.assert_graph("g", nodes, links, merge=False)
    actual, expected = store.support_width("g", goal), textbook.support_width("g", goal)

    assert actual["disjoint_paths"] == expected["disjoint_paths"] == len(actual["paths"])
    assert actual["max_flow"] == pytest.approx(expected["max_flow"], abs=1e-8)
    assert (
        actual["width"] == expected["disjoint_paths"]
        if single_premises
        else actual["width"] <= expected["disjoint_paths"]
    )

    inner = [name for path in actual["paths"] for name in path[:-1]]
    assert len(inner) == len(set(inner))
    for path in actual["paths"]:
        assert kinds[int(path[0][1:])] == "given"
        assert path[-1] == goal
        assert set(pairwise(path)) <= {(link["from"], link["to"]) for link in links}

    actual, expected = store.critical_links("g", goal), textbook.critical_links("g", goal)
    assert dict.fromkeys(expected["betweenness"], 0) | actual["betweenness"] == pytest.approx(
        expected["betweenness"], abs=1e-8
    )
    if single_premises:
        assert actual["bridge_edges"] == sorted(expected["bridge_edges"])

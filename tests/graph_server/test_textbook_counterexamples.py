"""One test for each input on which the textbook recipe goes wrong. Its false merges are in test_normalization.py."""

from itertools import permutations

import pytest
from graphs import (
    build_store,
    create_conclusion,
    create_edge,
    create_given,
    create_inference,
    export_nodes,
    get_labels,
    get_width,
    parse_edges,
)

from claimcut.graph_server import GraphStore


def test_joint_premises_are_one_derivation():
    store = build_store([create_given("a"), create_given("b"), create_conclusion("c")], parse_edges("a>c b>c"))
    assert (get_width(store), store.support_width("g", "c")["disjoint_paths"]) == (1, 2)
    assert store.mark_refuted("g", "b", "wrong").items() >= {"refuted": "b", "fell": ["c"], "restored": []}.items()
    assert store.surviving_claims("g")["surviving"] == ["a"]
    assert store.check_structure("g", "c")["refuted_but_feeding"] == ["b"]


@pytest.mark.parametrize(
    ("quotes", "expected"),
    [
        (["Invented", "Made up", None], 0),
        (["Voss founded", "founded Halden", "Halden Labs."], 1),
        (["Voss", "It", "She"], 3),
    ],
)
def test_width_counts_real_and_distinct_sentences(quotes, expected):
    nodes = [create_given(name, quote=quote) for name, quote in zip("abd", quotes, strict=True)]
    links = [create_edge(name, "c", group=name) for name in "abd"]
    assert (
        get_width(
            build_store([*nodes, create_conclusion("c")], links, ["Voss founded Halden Labs. It grew. She left."])
        )
        == expected
    )


def test_repeating_an_argument_raises_its_run_support_and_not_its_width():
    store = GraphStore()
    for run in range(1, 7):
        store.assert_graph("g", [create_given("a"), create_conclusion("c")], parse_edges("a>c"), f"r{run}")
        assert (store.support_width("g", "c")["run_support"], get_width(store)) == (run, 1)


def test_multi_valued_property_is_only_doubtful():
    store = build_store([create_given("a", "Brazil won in 1994."), create_given("b", "Brazil won in 2002.")])
    assert get_labels(store) == {"a": "IN", "b": "IN"}
    assert store.disputed_nodes("g", "a")["doubtful_pairs"] == [["a", "b"]]


@pytest.mark.parametrize("order", list(permutations("abd")))
def test_similar_numeric_claims_create_no_self_attack(order):
    claims = {"a": "412 degrees", "b": "350 degrees", "d": "412 degrees C"}
    store = build_store([create_given(name, f"Trellium melts at {claims[name]}.") for name in order])
    assert get_labels(store) == {"a": "UNDEC", "b": "UNDEC", "d": "IN"}


def test_only_equal_claim_merges_into_refuted_claim():
    store = build_store([create_given("june", "The launch is in June.")])
    store.mark_refuted("g", "june", "moved")
    store.assert_graph(
        "g", [create_given("july", "The launch is in July."), create_given("again", "the launch is in June")], []
    )
    assert get_labels(store) == {"june": "OUT", "july": "IN"}


def test_higher_run_support_wins_and_pair_stays_disputed():
    store = build_store([create_given("odd", "The dam is not safe.")], run_id="r0")
    for run in range(1, 6):
        store.assert_graph("g", [create_given("safe", "The dam is safe.")], [], f"r{run}")
        assert get_labels(store) == ({"odd": "UNDEC", "safe": "UNDEC"} if run == 1 else {"odd": "OUT", "safe": "IN"})
    assert store.disputed_nodes("g", "safe")["contradiction_pairs"] == [["odd", "safe"]]
    assert store.mark_refuted("g", "safe", "it leaks")["restored"] == ["odd"]
    assert store.disputed_nodes("g", "safe")["contradiction_pairs"] == []


def test_ungrounded_attacker_defeats_nothing():
    assert get_labels(build_store([create_given("a"), create_inference("x")], [create_edge("x", "a", "attacks")])) == {
        "a": "IN",
        "x": "OUT",
    }


def test_conclusion_equal_to_given_uses_its_source():
    nodes = [
        create_given("a", "Tin bends.", quote="Tin bends", confidence=0.5),
        create_conclusion("c", "Therefore, tin bends.", confidence=0.5),
    ]
    store = build_store(nodes, parse_edges("a>c"), ["Tin bends."])
    result = store.support_width("g", "c")
    assert (result["width"], result["paths"], result["max_flow"]) == (1, [["a"]], 0.5)
    assert store.critical_links("g", "c")["min_cut"] == ["source:doc1:0-10"]
    assert store.check_structure("g", "c")["cycles"] == store.export_graph("g")["edges"] == []


def test_runs_that_share_an_id_keep_their_own_edges():
    store = build_store(
        [create_given("n1", "Ice floats."), create_conclusion("n2", "Lakes freeze from the top.")],
        parse_edges("n1>n2"),
        run_id="r1",
    )
    result = store.assert_graph(
        "g", [create_given("n1", "Tin bends."), create_conclusion("n2", "Cans dent.")], parse_edges("n1>n2"), "r2"
    )
    assert result["ids"] == {"n1": "r2:n1", "n2": "r2:n2"}
    assert [(e["from"], e["to"]) for e in store.export_graph("g")["edges"]] == [("n1", "n2"), ("r2:n1", "r2:n2")]


def test_merged_id_resolves_to_kept_claim():
    store = build_store([create_given("a", "Ice floats."), create_given("b", "ice floats"), create_conclusion("c")])
    assert store.assert_graph("g", [], parse_edges("b>c"))["accepted_edges"] == 1
    assert store.mark_refuted("g", "b", "no").items() >= {"refuted": "a", "fell": ["c"], "restored": []}.items()


def test_no_id_is_reserved():
    store = build_store([create_inference("__S__"), create_conclusion("c")], parse_edges("__S__>c"))
    assert get_width(store) == store.support_width("g", "c")["disjoint_paths"] == 0


def test_opposite_edges_of_two_runs_are_not_a_cycle():
    nodes = [create_given("a"), create_inference("m"), create_conclusion("y")]
    store = build_store(nodes, parse_edges("a>m m>y"), run_id="r1")
    store.assert_graph("g", nodes, parse_edges("a>y y>m"), "r2")
    assert store.check_structure("g", "y")["cycles"] == []
    store.assert_graph("g", nodes, parse_edges("m>y y>m"), "r3")
    assert store.check_structure("g", "y")["cycles"] == [["m", "y"]]
    assert export_nodes(store)["y"]["run_support"] == 2


@pytest.mark.parametrize("confidence", [True, "0.9", None, float("nan"), 1.5, -0.1])
def test_confidence_must_be_a_fraction(confidence):
    nodes = [create_given("a", confidence=confidence), create_given("b", confidence=1), create_conclusion("c")]
    result = GraphStore().assert_graph("g", nodes, [create_edge("b", "c", confidence=confidence)])
    assert (result["accepted_nodes"], result["accepted_edges"]) == (2, 0)
    assert [item["reason"].split(":")[0] for item in result["rejected"]] == ["confidence", "confidence"]


def test_all_queries_finish_on_dense_cyclic_graph():
    nodes = [create_given(f"n{i}") if i < 3 else create_inference(f"n{i}") for i in range(25)]
    store = build_store(
        nodes, [create_edge(f"n{a}", f"n{b}", group=a) for a, b in permutations(range(25), 2) if b >= 3]
    )
    assert get_width(store, "n24") == 3
    assert len(store.check_structure("g", "n24")["cycles"]) == 10
    assert len(store.disputed_nodes("g", "n24")["isolated_load_bearing"]) == 25
    assert store.critical_links("g", "n24")["min_cut"] == ["n0", "n1", "n2"]

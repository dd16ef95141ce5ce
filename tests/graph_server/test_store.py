import json

import networkx as nx
import pytest
from graphs import build_store, create_conclusion, create_edge, create_given, export_nodes, get_width, parse_edges
from hypothesis import given, settings
from hypothesis import strategies as st

from claimcut.graph_server import GraphStore, limits

INVALID_VALUES = [
    None,
    True,
    -1,
    0.5,
    float("nan"),
    10**5000,
    "",
    " ",
    "\ud800",
    "\x1c",
    '"',
    b"a",
    object(),
    {1},
    "x" * 20_000,
]
WORDS = ["g", "a", "c", "given", "conclusion", "supports", "attacks", "dot", "Tin bends.", "no", "not 5"]
LEAVES = st.sampled_from(range(len(INVALID_VALUES + WORDS))).map((INVALID_VALUES + WORDS).__getitem__)
VALUES = LEAVES | st.lists(LEAVES | st.lists(LEAVES, max_size=2), max_size=2)
FIELDS = [
    "id",
    "claim",
    "type",
    "quote",
    "document",
    "question",
    "answer",
    "from",
    "to",
    "relation",
    "group",
    "run_ids",
]
CHANGES = st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=3)
CALLS = {
    "add_documents": ["g", ["Ice floats."]],
    "assert_graph": ["g", [create_given("b")], parse_edges("b>c"), "r2"],
    "merge_duplicates": ["g", [["a", "c"]], 0.7, 0.85],
    "mark_refuted": ["g", "a", "why"],
    "apply_correction": ["g", "a", "Tin snaps.", 5, "editor"],
    "retract_claim": ["g", "a"],
    "import_graph": ["copy", build_store([]).export_graph("g"), []],
    "drop_graph": ["g"],
}
READS = {name: ["g", "c"] for name in ("check_structure", "critical_links", "support_width", "disputed_nodes")}
READS |= {"get_claim": ["g", "a"], "list_graphs": []}
READS |= {"surviving_claims": ["g"], "preview_correction": ["g", "a"], "export_graph": ["g", "mermaid"]}


def build_small_store():
    return build_store([create_given("a", quote="Tin"), create_conclusion("c")], parse_edges("a>c"), ["Tin bends."])


def assert_json(result):
    assert json.loads(json.dumps(result, allow_nan=False, ensure_ascii=False).encode()) == result


@pytest.mark.parametrize(("name", "arguments"), (CALLS | READS).items())
def test_invalid_argument_never_raises_or_changes_state(name, arguments):
    assert "error" not in getattr(build_small_store(), name)(*arguments)
    for position in range(len(arguments)):
        for invalid in [*INVALID_VALUES, *([value] for value in INVALID_VALUES)]:
            store = build_small_store()
            before = store.export_graph("g")
            result = getattr(store, name)(*arguments[:position], invalid, *arguments[position + 1 :])
            assert_json(result)
            if "error" in result or name in READS:
                assert store.export_graph("g") == before


@settings(max_examples=200)
@given(st.lists(CHANGES, max_size=3), st.lists(CHANGES, max_size=3), st.sampled_from([None, "r1"]))
def test_every_item_is_accepted_or_rejected(node_changes, edge_changes, run):
    store = build_small_store()
    nodes, links = (
        [create_given("b") | change for change in node_changes],
        [create_edge("b", "c") | change for change in edge_changes],
    )
    result = store.assert_graph("g", nodes, links, run)
    assert result["accepted_nodes"] + result["accepted_edges"] + len(result["rejected"]) == len(nodes + links)
    for reply in [result, store.export_graph("g"), *(getattr(store, name)(*rest) for name, rest in READS.items())]:
        assert "error" not in reply
        assert_json(reply)


def test_results_map_mentioned_ids_to_claim_texts():
    store, texts = build_small_store(), {"a": "Statement a holds.", "c": "Statement c holds."}
    store.assert_graph("g", [create_given("r1")], parse_edges("a>c"), "r1")
    for name in "support_width", "critical_links":
        assert getattr(store, name)("g", "c")["claims"] == texts
    assert store.surviving_claims("g")["claims"] == texts | {"r1": "Statement r1 holds."}
    assert store.mark_refuted("g", "a")["claims"] == texts


def test_get_claim_returns_source_sentences_and_neighbors():
    store = build_small_store()
    store.assert_graph("g", [create_given("x")], [create_edge("x", "a", "attacks")])
    expected = {
        "source_texts": ["Tin bends."],
        "derivations": [],
        "supports": ["c"],
        "attacks": [],
        "attacked_by": ["x"],
    }
    expected["claims"] = {"c": "Statement c holds.", "x": "Statement x holds."}
    assert store.get_claim("g", "a") == export_nodes(store)["a"] | expected
    assert store.get_claim("g", "c")["derivations"] == [["a"]]


def test_list_graphs_returns_counts():
    expected = {"graph_id": "g", "revision": 5, "claim_count": 2, "document_count": 1}
    assert build_small_store().list_graphs() == {"graphs": [expected]}


def test_errors_name_the_argument():
    assert build_small_store().support_width("g", None)["error"].startswith("conclusion_id:")
    assert "'gone'" in build_small_store().support_width("g", "gone")["error"]
    assert "'other'" in build_small_store().surviving_claims("other")["error"]


def test_changing_a_result_does_not_change_the_store():
    store = build_small_store()
    store.surviving_claims("g")["labels"].clear()
    store.critical_links("g", "c")["min_cut"].clear()
    assert (store.surviving_claims("g")["surviving"], get_width(store)) == (["a", "c"], 1)


def test_limits_on_one_call():
    store = GraphStore()
    result = store.assert_graph(
        "g",
        [create_given("a", "x" * limits.MAX_CLAIM_LENGTH), create_given("b", "y" * (limits.MAX_CLAIM_LENGTH + 1))],
        [],
    )
    assert result["accepted_nodes"] == 1
    assert str(limits.MAX_CLAIM_LENGTH) in result["rejected"][0]["reason"]
    assert (
        str(limits.MAX_CLAIMS_PER_GRAPH)
        in store.assert_graph("g", [create_given("d")] * (limits.MAX_CLAIMS_PER_GRAPH + 1), [])["error"]
    )


def test_full_graph_rejects_new_items_and_accepts_duplicates(monkeypatch):
    store = build_small_store()
    for name, limit in [("MAX_CLAIMS_PER_GRAPH", 2), ("MAX_EDGES_PER_GRAPH", 1), ("MAX_CHARACTERS_PER_GRAPH", 12)]:
        monkeypatch.setattr(limits, name, limit)
    result = store.assert_graph("g", [create_given("a"), create_given("b")], parse_edges("a>c c>a"), "r2")
    assert (result["accepted_nodes"], result["accepted_edges"]) == (1, 1)
    assert ["limit" in item["reason"] for item in result["rejected"]] == [True, True]
    assert store.add_documents("g", ["Tin bends.", "Ice floats."])["document_ids"] == ["doc1", None]


def test_claim_exceeding_edge_limit_leaves_graph_unchanged(monkeypatch):
    store = build_store([create_given("a", "The dam is safe.")])
    before = store.export_graph("g")
    monkeypatch.setattr(limits, "MAX_EDGES_PER_GRAPH", 1)
    assert "limit" in store.assert_graph("g", [create_given("b", "The dam is not safe.")], [])["rejected"][0]["reason"]
    assert store.assert_graph("g", [create_given("a", "The dam is safe.")], [])["accepted_nodes"] == 1
    assert store.export_graph("g") == before


def test_competing_value_limit():
    nodes = [create_given(f"n{value}", f"The height is {value} m.") for value in range(limits.MAX_COMPETING_VALUES + 1)]
    result = GraphStore().assert_graph("g", nodes, [])
    assert (result["accepted_nodes"], len(result["rejected"])) == (limits.MAX_COMPETING_VALUES, 1)


def test_drop_graph_frees_capacity():
    store = GraphStore()
    for number in range(limits.MAX_GRAPHS_PER_STORE):
        store.add_documents(f"g{number}", [])
    assert "drop one" in store.assert_graph("g", [create_given("a")], [])["error"]
    assert store.drop_graph("g0") == {"dropped": "g0"}
    assert store.assert_graph("g", [create_given("a")], [])["accepted_nodes"] == 1
    assert list(export_nodes(store)) == ["a"]


def test_export_loads_as_a_networkx_multidigraph():
    graph = nx.node_link_graph(
        build_small_store().export_graph("g"), True, source="from", target="to", key="relation", edges="edges"
    )
    assert list(graph.edges) == [("a", "c", "supports")]
    assert graph.nodes["c"]["label"] == "IN"


def test_diagrams_escape_claim_text():
    store = build_store(
        [create_given("end", 'a"] --> <b>\n\\N &lt;'), create_given("b"), create_conclusion("c")],
        parse_edges("end>c b>c"),
    )
    mermaid, dot = (store.export_graph("g", kind)["text"] for kind in ("mermaid", "dot"))
    assert "a#34;#93; #45;#45;#62; #60;b#62; #92;N #38;lt#59;" in mermaid
    assert r"a\"] --> <b> \\N &amp;lt;" in dot
    assert {"  n0 --> j0", "  n1 --> j0", "  j0 --> n2"} <= set(mermaid.splitlines())

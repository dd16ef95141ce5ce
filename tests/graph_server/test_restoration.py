import json
from copy import deepcopy
from pathlib import Path

import pytest
from graphs import create_edge, create_given, create_node, export_nodes, get_labels
from hypothesis import given, settings
from hypothesis import strategies as st

from claimcut.graph_server import GraphStore

# Written by claimcut 55b8598: the documents, the export, and that release's results for each read.
RELEASED = json.loads(Path(__file__).with_name("export_version_1.json").read_text(encoding="utf-8"))
DOCUMENTS = ["The dam is safe. Tin bends and ice floats.", "Ice floats. It is 5 m.", {"id": "x", "text": "Tin bends."}]
TEXTS = [
    "The dam is safe.",
    "The dam isn't safe.",
    "Tin bends.",
    "tin bends",
    "Ice floats.",
    "It is 5 m.",
    "It is 6 m.",
]
TEXTS += ["Cans dent.", "Lids fit."]
QUOTES = ["Tin bends", "ice floats", "safe. Tin", "Ice", "5 m", "invented", None]
TYPES = ["given"] * 5 + ["inference", "assumption", "conclusion", "conclusion", "action"]
READS = ["support_width", "critical_links", "disputed_nodes", "check_structure", "preview_correction", "get_claim"]


def sample_call(rng, store):
    """Return the name and arguments of a random call that may change graph "g"."""
    export = store.export_graph("g")
    stored_ids, ids = [node["id"] for node in export["nodes"]] or ["a"], rng.sample("abcdefg", 4)
    nodes = [
        create_node(claim_id, rng.choice(TYPES), rng.choice(TEXTS), quote=rng.choice(QUOTES))
        | rng.choice([{}, {}, {"document": "x"}, {"question": "Where?", "answer": rng.choice(["Oslo", "Lima"])}])
        for claim_id in ids[:3]
    ]
    edges = [
        create_edge(*rng.sample([*ids, rng.choice(stored_ids)], 2), relation, group=rng.choice([None, "g"]))
        for relation in rng.choices(["supports", "assumes", "attacks"], [6, 1, 1], k=3)
    ]
    calls = [
        ("assert_graph", [nodes, edges, rng.choice([None, "r1", "r2", "r3"])]),
        ("add_documents", [[rng.choice(DOCUMENTS)]]),
        ("apply_correction", [rng.choice(stored_ids), rng.choice(TEXTS), export["revision"], "editor"]),
        ("mark_refuted", [rng.choice(stored_ids), "reason"]),
        ("retract_claim", [rng.choice(stored_ids)]),
        ("merge_duplicates", [[rng.choices(stored_ids, k=2)]]),
    ]
    return rng.choices(calls, [8, 3, 2, 1, 1, 1])[0]


def build_random_store(rng):
    store, calls = GraphStore(), []
    store.add_documents("g", DOCUMENTS[: rng.randrange(3)])
    for _ in range(rng.randint(3, 14)):
        calls.append(sample_call(rng, store))
        getattr(store, calls[-1][0])("g", *calls[-1][1])
    return store, calls


def import_into_new_store(export, documents=None):
    store = GraphStore()
    result = store.import_graph("g", json.loads(json.dumps(export)), documents)
    assert "error" not in result, result
    return store


@settings(max_examples=100)
@given(st.randoms(use_true_random=True))
def test_imported_graph_is_indistinguishable_from_original(rng):
    original, earlier_calls = build_random_store(rng)
    imported = import_into_new_store(original.export_graph("g"))
    assert imported.export_graph("g") == original.export_graph("g")
    for claim_id in export_nodes(original):
        name = rng.choice(READS)
        assert getattr(imported, name)("g", claim_id) == getattr(original, name)("g", claim_id)
    for _ in range(6):
        name, arguments = rng.choice(earlier_calls) if rng.random() < 0.4 else sample_call(rng, original)
        assert getattr(imported, name)("g", *arguments) == getattr(original, name)("g", *arguments)
    assert imported.export_graph("g") == original.export_graph("g")


@settings(max_examples=100)
@given(st.randoms(use_true_random=True))
def test_import_without_state_keeps_grounding_and_statuses(rng):
    export = build_random_store(rng)[0].export_graph("g")
    nodes = export_nodes(import_into_new_store(export | {"version": 1, "state": None}))
    for expected in export["nodes"]:
        for key in "claim", "grounded", "status", "superseded_by", "refutation", "merged_ids":
            assert nodes[expected["id"]][key] == expected[key]


def test_released_export_imports_with_its_documents():
    store = import_into_new_store(RELEASED["export"], RELEASED["documents"])
    assert store.export_graph("g").items() >= (RELEASED["export"] | {"version": 2}).items()
    for name, claim_id, expected in RELEASED["reads"]:
        assert getattr(store, name)("g", claim_id).items() >= expected.items()
    nodes = [create_given("again", "The launch is in June.", quote="The budget"), create_given("late", quote="in June")]
    store.assert_graph("g", nodes, [], "r9")
    assert (get_labels(store)["june"], get_labels(store)["late"]) == ("OUT", "OUT")


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (None, "no text for document 'doc1'"),
        ([f"Changed. {RELEASED['documents'][0]}", *RELEASED["documents"][1:]], "'doc1' does not have the quote"),
        ([7], "invalid item"),
    ],
)
def test_missing_or_changed_document_is_an_error(documents, message):
    store = GraphStore()
    assert message in store.import_graph("g", RELEASED["export"], documents)["error"]
    assert store.list_graphs() == {"graphs": []}


def test_export_without_texts_imports_with_documents():
    store = import_into_new_store(RELEASED["export"], RELEASED["documents"])
    export = store.export_graph("g", include_texts=False)
    assert export["document_texts"] == {}
    assert import_into_new_store(export, RELEASED["documents"]).export_graph("g") == store.export_graph("g")


def test_import_is_idempotent_and_never_overwrites():
    store = import_into_new_store(RELEASED["export"], RELEASED["documents"])
    export = store.export_graph("g")
    assert store.import_graph("g", export) == store.list_graphs()["graphs"][0]
    store.mark_refuted("g", "budget")
    assert "different graph" in store.import_graph("g", export)["error"]
    assert "`version`=3" in store.import_graph("other", export | {"version": 3})["error"]
    assert get_labels(store)["budget"] == "OUT"


@settings(max_examples=150)
@given(st.randoms(use_true_random=True), st.booleans())
def test_corrupted_export_is_an_error_or_a_readable_graph(rng, is_released):
    export = deepcopy(RELEASED["export"])
    if not is_released:
        export = import_into_new_store(export, RELEASED["documents"]).export_graph("g")
    parent, key = None, None
    value = export
    while isinstance(value, dict | list) and value and (parent is None or rng.random() < 0.85):
        parent, key = value, rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = parent[key]
    if rng.random() < 0.3:
        del parent[key]
    else:
        parent[key] = rng.choice([None, "", "june", "unknown", -1, 99, [], {}, float("nan"), "\ud800"])
    store = GraphStore()
    if "error" in store.import_graph("g", export, RELEASED["documents"]):
        assert store.list_graphs() == {"graphs": []}
        return
    for claim_id in rng.sample(list(export_nodes(store)), 2):
        assert all("error" not in getattr(store, name)("g", claim_id) for name in READS[:4])
    name, arguments = sample_call(rng, store)
    json.dumps([getattr(store, name)("g", *arguments), store.export_graph("g")], allow_nan=False)

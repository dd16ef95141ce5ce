import pytest
from graphs import (
    build_store,
    create_conclusion,
    create_edge,
    create_given,
    export_nodes,
    get_labels,
    get_width,
    parse_edges,
)
from hypothesis import given
from hypothesis import strategies as st

from claimcut.graph_server import GraphStore, find_quote

TEXTS = st.text("ab A.!\n\t\u00a0’'1-。", max_size=40)


@given(TEXTS, TEXTS, TEXTS)
def test_find_quote_returns_source_offsets(before, middle, after):
    text, quote = f"{before}x{middle}y{after}", " ".join(f"x{middle}y".replace("’", "'").split())
    assert find_quote(text, quote) == (len(before), len(text) - len(after))


@pytest.mark.parametrize("quote", ["tin bends", "Tin  snaps", "Tinbends", "", " ", "."])
def test_find_quote_requires_exact_case_and_words(quote):
    assert find_quote("Tin bends.", quote) is None


def test_add_documents_assigns_ids_and_rejects_only_invalid_items():
    store = GraphStore()
    result = store.add_documents(
        "g", ["One.", {"id": "doc3", "text": "Two."}, 7, "Three.", "One.", {"id": "doc1", "text": "!"}]
    )
    assert result["document_ids"] == ["doc1", "doc3", None, "doc4", "doc1", None]
    assert len(result["rejected"]) == 2


def test_quote_depends_on_every_overlapped_sentence():
    text = "Ice floats.  Tin\nbends. Lead sinks."
    nodes = [create_given("a", quote="floats. Tin bends"), create_given("b", quote="bends."), create_conclusion("c")]
    store = build_store(nodes, [create_edge("a", "c", group=1), create_edge("b", "c", group=2)], [text])
    source = export_nodes(store)["a"]["source"]
    assert (source["document"], text[source["start"] : source["end"]]) == ("doc1", "floats.  Tin\nbends")
    assert source["sentences"] == [[0, 11], [13, 23]]
    assert store.critical_links("g", "c")["min_cut"] == ["source:doc1:13-23"]


def test_document_field_restricts_quote_search():
    store = build_store([], documents=["Ice floats.", "Tin bends. Ice floats."])
    nodes = [
        create_given(name, quote=quote, document=document_id)
        for name, quote, document_id in [("a", "Ice", "doc2"), ("b", "Tin", "doc1"), ("d", "Tin", "doc9")]
    ]
    assert [item["id"] for item in store.assert_graph("g", nodes, [])["ungrounded_givens"]] == ["b", "d"]
    assert export_nodes(store)["a"]["source"]["document"] == "doc2"
    assert store.check_structure("g", "a")["ungrounded_givens"] == ["b", "d"]


def test_duplicate_documents_count_as_one_source():
    nodes = [create_given(name, quote="Ice", document=name) for name in "ab"]
    documents = [{"id": name, "text": "Ice floats."} for name in "ab"]
    assert (
        get_width(
            build_store(
                [*nodes, create_conclusion("c")], [create_edge(name, "c", group=name) for name in "ab"], documents
            )
        )
        == 1
    )


def test_givens_are_unverified_until_documents_are_added():
    store = build_store([create_given("a", quote="Tin bends"), create_conclusion("c")], parse_edges("a>c"))
    assert store.support_width("g", "c")["unverified"]
    assert export_nodes(store)["a"]["unverified"]
    store.add_documents("g", ["Ice floats."])
    assert get_width(store) == 0
    store.add_documents("g", ["Tin bends."])
    assert (get_width(store), store.support_width("g", "c")["unverified"]) == (1, False)


def test_quote_search_with_word_index():
    nodes = [create_given(f"n{i}", quote=f"em {i} is on sh") for i in range(151)]
    store = build_store(nodes, documents=[f"Item {i}  is on shelf." for i in range(150)])
    assert [name for name, label in get_labels(store).items() if label == "OUT"] == ["n150"]
    store.add_documents("g", ["Item 150 is on shelf."])
    assert [item["source"]["document"] for item in export_nodes(store).values()] == [f"doc{i + 1}" for i in range(151)]

import pytest
from graphs import (
    build_store,
    create_conclusion,
    create_edge,
    create_given,
    create_node,
    export_nodes,
    get_labels,
    parse_edges,
)

JULY = "The launch is in July."


@pytest.fixture
def store():
    nodes = [
        create_given("june", "The launch is in June.", quote="launch is in June"),
        create_given("echo", "June is the launch month.", quote="in June"),
        create_given("budget", quote="The budget is approved"),
        create_conclusion("venue"),
        create_conclusion("funded"),
        create_node("book", "action"),
        create_node("hire", "action"),
    ]
    links = [
        *parse_edges("june>venue venue>book funded>hire echo>funded"),
        create_edge("budget", "funded", group="other"),
    ]
    return build_store(nodes, links, ["The launch is in June. The budget is approved."], "r1")


def correct_claim(store, name="june", claim=JULY):
    return store.apply_correction("g", name, claim, store.preview_correction("g", name)["revision"], "editor")


def get_statuses(store):
    return {name: item["status"] for name, item in export_nodes(store).items() if item["status"] != "active"}


def test_preview_is_read_only_and_matches_apply_result(store):
    before = store.export_graph("g")
    preview = store.preview_correction("g", "june")
    assert store.export_graph("g") == before
    assert (preview["loses_support"], preview["needs_review"], preview["held"]) == (
        ["book", "venue"],
        ["venue"],
        ["book"],
    )
    texts = preview["claims"] | {"correction1": JULY}
    assert correct_claim(store) | {"revision": 0} == preview | {"id": "correction1", "revision": 0, "claims": texts}


def test_status_changes_only_without_remaining_derivation(store):
    correct_claim(store)
    assert get_statuses(store) == {"june": "superseded", "echo": "superseded", "venue": "needs_review", "book": "held"}
    assert store.surviving_claims("g")["surviving"] == ["budget", "correction1", "funded", "hire"]


@pytest.mark.parametrize("claimed_before", [False, True])
def test_correction_has_no_source_in_superseded_sentence(store, claimed_before):
    misquote = [create_given("july", JULY, quote="launch is in")]
    if claimed_before:
        store.assert_graph("g", misquote, [], "r2")
    new_id = correct_claim(store)["id"]
    assert store.assert_graph("g", misquote, [], "r3")["ids"] == {"july": new_id}
    new = export_nodes(store)[new_id]
    assert (new["label"], new["confidence_kind"], new["quote"]) == ("IN", "human_correction", None)
    assert [(source["kind"], source["author"]) for source in new["sources"]] == [("correction", "editor")]


def test_quote_from_superseded_sentence_is_ungrounded(store):
    correct_claim(store)
    result = store.assert_graph("g", [create_given("late", quote="The launch is")], [], "r2")
    assert "superseded" in result["ungrounded_givens"][0]["reason"]
    assert get_labels(store)["late"] == "OUT"


def test_stale_revision_returns_error(store):
    revision = store.preview_correction("g", "june")["revision"]
    store.assert_graph("g", [], parse_edges("june>hire"), "r2")
    assert "stale" in store.apply_correction("g", "june", JULY, revision, "editor")["error"]
    assert get_statuses(store) == {}


def test_retry_is_idempotent_and_second_correction_returns_error(store):
    revision = store.preview_correction("g", "june")["revision"]
    first, after = store.apply_correction("g", "june", JULY, revision, "editor"), store.export_graph("g")
    assert store.apply_correction("g", "june", JULY, revision, "editor") == first
    assert "correction1" in store.apply_correction("g", "june", "It is off.", first["revision"], "editor")["error"]
    assert "equals the text" in correct_claim(store, "correction1")["error"]
    assert store.export_graph("g") == after


def test_correction_can_restore_original_text(store):
    back = correct_claim(store, correct_claim(store)["id"], "The launch is in June.")["id"]
    assert [get_labels(store)[name] for name in ("june", "correction1", back)] == ["OUT", "OUT", "IN"]


def test_new_support_clears_needs_review_and_held(store):
    store.assert_graph("g", [], [create_edge(correct_claim(store)["id"], "venue")], "r2")
    assert get_statuses(store) == {"june": "superseded", "echo": "superseded"}


@pytest.mark.parametrize("quote", ["confirmed for next summer", "in June"])
def test_claim_that_shared_the_sentence_is_restored_by_new_source(store, quote):
    correct_claim(store)
    store.add_documents("g", ["The launch, in June, is confirmed for next summer."])
    assert get_statuses(store)["echo"] == "superseded"
    nodes = [create_given("e", "June is the launch month.", quote=quote)]
    nodes.append(create_given("j", "The launch is in June.", quote=quote))
    assert store.assert_graph("g", nodes, [], "r2")["ungrounded_givens"] == []
    echo = export_nodes(store)["echo"]
    assert (echo["label"], echo["status"], echo["superseded_by"]) == ("IN", "active", None)
    assert [source["document"] for source in echo["sources"]] == ["doc2"]
    assert get_statuses(store)["june"] == "superseded"


def test_claim_that_shared_the_sentence_is_restored_by_new_derivation(store):
    correct_claim(store)
    store.assert_graph("g", [], parse_edges("budget>echo"), "r2")
    assert get_labels(store)["echo"] == "IN"


def test_claim_with_another_source_is_not_superseded(store):
    store.assert_graph("g", [create_given("echo", "June is the launch month.", quote="budget")], [], "r2")
    assert correct_claim(store)["superseded"] == ["june"]
    assert get_labels(store)["echo"] == "IN"


def test_superseded_sentence_does_not_restore_claim(store):
    correct_claim(store)
    store.add_documents("g", [{"id": "copy", "text": "The launch is in June. The budget is approved."}])
    nodes = [create_given("e", "June is the launch month.", quote="is in June", document="copy")]
    store.assert_graph("g", [*nodes, create_node("x", "assumption", "June is the launch month.")], [], "r2")
    assert (get_statuses(store)["echo"], store.surviving_claims("g")["conditional"]) == ("superseded", [])

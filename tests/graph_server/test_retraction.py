import pytest
from graphs import build_store, create_conclusion, create_given, export_nodes, get_labels, get_width, parse_edges

NODES = [create_given("a", "The dam is safe."), create_given("b"), create_conclusion("c")]


@pytest.mark.parametrize("run_id", [None, "r1"])
def test_retraction_disables_derivations_until_claim_is_sent_again(run_id):
    store = build_store([create_given("a", "Another run's claim.")] if run_id else [], run_id="r0")
    stored_id = store.assert_graph("g", NODES, parse_edges("a>c b>c"), run_id)["ids"]["a"]
    result = store.retract_claim("g", stored_id)
    texts = {stored_id: "The dam is safe.", "c": "Statement c holds."}
    assert result == {"retracted": stored_id, "fell": ["c"], "restored": [], "claims": texts}
    assert stored_id not in export_nodes(store)
    assert store.check_structure("g", "c")["disabled_derivations"][0]["missing"] == ["a"]

    store.assert_graph("g", [create_given("a", "The dam is sound.")], parse_edges("a>c"), run_id)
    assert get_width(store) == 1
    assert store.mark_refuted("g", "b")["fell"] == ["c"]


def test_retraction_removes_contradictions_and_merged_ids():
    store = build_store([*NODES, create_given("x", "The dam is not safe."), create_given("y", "The dam isn't safe.")])
    assert store.retract_claim("g", "y")["restored"] == ["a"]
    assert "unknown claim id" in store.get_claim("g", "x")["error"]
    assert store.assert_graph("g", [create_given("z", "the dam is safe")], [])["contradictions_created"] == []
    assert store.assert_graph("g", [create_given("x", "The dam is not safe.")], [])["contradictions_created"]


def test_retracted_conclusion_does_not_keep_its_derivations():
    store = build_store(NODES, parse_edges("a>c"), run_id="r1")
    store.retract_claim("g", "c")
    store.assert_graph("g", NODES, [], "r1")
    assert get_labels(store)["c"] == "OUT"


def test_refutations_and_corrections_cannot_be_retracted():
    store = build_store(NODES)
    store.mark_refuted("g", "a")
    store.apply_correction("g", "b", "Tin bends.", store.preview_correction("g", "b")["revision"], "editor")
    before = store.export_graph("g")
    assert all("error" in store.retract_claim("g", claim_id) for claim_id in ("a", "b", "correction1"))
    assert store.export_graph("g") == before

import pytest
from graphs import (
    build_store,
    create_conclusion,
    create_edge,
    create_given,
    create_inference,
    create_node,
    export_nodes,
    get_labels,
    get_width,
    parse_edges,
)

from claimcut.graph_server import GraphStore

ABC = [create_given("a"), create_given("b"), create_conclusion("c")]


@pytest.mark.parametrize("run", [None, "r1"])
def test_assert_graph_is_idempotent(run):
    store = build_store([create_given("x", "Tin bends.")], run_id="r0")
    call = [*ABC, create_given("x", "Ice floats."), create_given("y", "ice floats")], parse_edges("a>c b>c gone>a"), run
    store.assert_graph("g", *call)
    before = store.export_graph("g")
    store.assert_graph("g", *call)
    assert store.export_graph("g") == before


def test_reused_id_in_one_run_rejects_node_and_its_edge():
    store = build_store(ABC, run_id="r1")
    result = store.assert_graph("g", [create_given("a", "Something else.")], parse_edges("a>c"), "r1")
    assert "already names another claim" in result["rejected"][0]["reason"]
    assert (result["accepted_edges"], get_width(store)) == (0, 0)


def test_prefixed_id_avoids_collision():
    store = build_store([create_given("a"), create_given("r2:a")], run_id="r1")
    assert store.assert_graph("g", [create_given("a", "Tin bends.")], [], "r2")["ids"] == {"a": "r2:a#2"}


def test_run_with_local_ids_cannot_reference_undeclared_id():
    store = build_store(ABC, parse_edges("a>c b>c"), run_id="r1")
    result = store.assert_graph(
        "g", [create_given("a", "Tin bends."), create_conclusion("c", "Cans dent.")], parse_edges("a>c b>c"), "r2"
    )
    assert [item["item"]["from"] for item in result["rejected"]] == ["b"]
    assert get_width(store, "r2:c") == 0


def test_run_referencing_stored_givens_counts_as_support():
    store = build_store(ABC)
    for run in "r1", "r2":
        store.assert_graph("g", [], parse_edges("a>c"), run)
    assert {name: item["run_support"] for name, item in export_nodes(store).items()} == {"a": 1, "b": 1, "c": 2}


def test_run_with_unmatched_quote_adds_no_run_support():
    store = build_store(
        [create_given("a", quote="Tin bends"), create_conclusion("c")], parse_edges("a>c"), ["Tin bends."], "r1"
    )
    store.assert_graph("g", [create_given("a", quote="Tin snaps"), create_conclusion("c")], parse_edges("a>c"), "r2")
    assert store.support_width("g", "c")["run_support"] == 1


@pytest.mark.parametrize(("runs", "expected"), [(["r1", "r1"], 1), (["r1", "r2"], 2), ([None, None], 2)])
def test_edges_of_one_run_are_joint_across_calls(runs, expected):
    store = build_store(ABC)
    for run, link in zip(runs, parse_edges("a>c b>c"), strict=True):
        store.assert_graph("g", [], [link], run)
    assert get_width(store) == expected


@pytest.mark.parametrize("run", [None, "r1"])
@pytest.mark.parametrize(
    "invalid_edge",
    [
        create_edge("gone", "c"),
        create_edge("b", "c", "causes"),
        create_edge("b", "c", confidence=2),
        create_edge("b", "c", group=[]),
        {"to": "c"},
    ],
)
def test_invalid_edge_disables_its_derivation(invalid_edge, run):
    store = GraphStore()
    assert len(store.assert_graph("g", ABC, [create_edge("a", "c"), invalid_edge], run)["rejected"]) == 1
    assert get_width(store) == 0
    assert [item["to"] for item in store.check_structure("g", "c")["disabled_derivations"]] == ["c"]
    store.assert_graph("g", [], parse_edges("a>c b>c", group="again"), run)
    assert get_width(store) == 1


@pytest.mark.parametrize("run", [None, "r1"])
def test_resent_premise_completes_existing_derivation(run):
    store = GraphStore()
    store.assert_graph(
        "g", [create_given("a"), create_node("b", "fact"), create_conclusion("c")], parse_edges("a>c b>c"), run
    )
    for _ in range(2):
        store.assert_graph("g", [create_given("b")], parse_edges("b>c"), run)
        assert get_width(store) == 1
    assert store.mark_refuted("g", "a", "wrong")["fell"] == ["c"]


def test_conclusion_equal_to_its_premise_stays_grounded():
    nodes = [create_given("a"), create_inference("m", "Cans dent."), create_conclusion("c", "Therefore, cans dent.")]
    assert get_width(build_store(nodes, parse_edges("a>m m>c"))) == 1


def test_claim_with_assumption_is_conditional_until_sourced():
    store = build_store(
        [create_given("a"), create_node("x", "assumption"), create_conclusion("c")],
        [create_edge("a", "c"), create_edge("x", "c", "assumes")],
    )
    store.assert_graph("g", [create_inference("x")], [])
    assert store.surviving_claims("g")["conditional"] == ["c", "x"]
    assert (get_width(store), store.check_structure("g", "c")["assumptions"]) == (0, ["x"])
    store.assert_graph("g", [create_given("x")], [])
    assert (get_width(store), export_nodes(store)["x"]["type"], store.check_structure("g", "c")["assumptions"]) == (
        1,
        "given",
        [],
    )


def test_conclusions_merge_on_question_and_answer():
    store = GraphStore()
    for run, (claim, answer) in enumerate([("So it is.", "Oslo"), ("There.", "oslo."), ("So it is.", "Bergen")]):
        nodes = [create_given("a"), create_conclusion("c", claim, question="Where?", answer=answer)]
        store.assert_graph("g", nodes, parse_edges("a>c"), f"r{run}")
    assert get_labels(store) == {"a": "IN", "c": "IN", "r2:c": "OUT"}
    detailed = create_conclusion("d", question="where", answer="Oslo, Norway")
    unrelated = create_conclusion("e", question="Where else?", answer="Lima")
    assert store.assert_graph("g", [detailed, unrelated], [])["contradictions_created"] == [["r2:c", "d"]]


def test_bare_amount_merges_with_dollars_which_still_contradict_euros():
    nodes = [
        create_conclusion(name, question="Cost?", answer=a) for name, a in zip("abd", ["5", "$5", "€5"], strict=True)
    ]
    result = GraphStore().assert_graph("g", nodes, [])
    assert (result["auto_merged"], result["contradictions_created"]) == ([["a", "b"]], [["a", "d"]])


def test_merge_keeps_the_earliest_id_the_highest_confidence_and_all_runs():
    store = build_store([create_inference("a", "Ice floats.", confidence=0.9)], run_id="r2")
    assert store.assert_graph("g", [create_given("b", "ice floats", confidence=0.4)], [], "r1")["auto_merged"] == [
        ["a", "b"]
    ]
    expected = {
        "type": "given",
        "confidence": 0.9,
        "run_ids": ["r1", "r2"],
        "aliases": ["ice floats"],
        "merged_ids": ["b"],
    }
    assert export_nodes(store)["a"].items() >= expected.items()


def test_merged_id_is_exported_although_revision_is_unchanged():
    store = build_store([create_given("a", "Ice floats.")])
    revision = store.export_graph("g")["revision"]
    assert store.assert_graph("g", [create_given("b", "Ice floats.")], [])["revision"] == revision
    assert export_nodes(store)["a"]["merged_ids"] == ["b"]


def test_orphans_and_isolated_claims():
    store = build_store([*ABC, create_inference("lone"), create_inference("m")], parse_edges("a>c"), run_id="r1")
    store.assert_graph("g", [*ABC, create_inference("m")], parse_edges("a>c m>c b>m"), "r2")
    store.assert_graph(
        "g", [create_given("z"), create_given("unused"), create_conclusion("c")], parse_edges("z>c"), "r3"
    )
    assert store.check_structure("g", "c")["orphans"] == ["lone"]
    assert store.disputed_nodes("g", "c")["isolated_load_bearing"] == ["z"]

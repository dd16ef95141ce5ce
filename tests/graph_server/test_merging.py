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

ACTIVE, PASSIVE = "Mara Voss founded Halden Labs.", "Halden Labs was founded by Mara Voss."


def build_paraphrase_store():
    nodes = [create_given("a", ACTIVE), create_given("b", PASSIVE), create_conclusion("c", "Tin bends.")]
    return build_store(nodes, [create_edge("a", "c", group=1), create_edge("b", "c", group=2)])


def test_similar_claims_are_suggested_but_not_merged():
    store = build_paraphrase_store()
    before = store.export_graph("g")
    result = store.merge_duplicates("g")
    assert (result["merged"], result["suggested"], result["claims"]) == ([], [["a", "b"]], {"a": ACTIVE, "b": PASSIVE})
    assert store.export_graph("g") == before


def test_merge_remaps_edges_ids_and_texts():
    store = build_paraphrase_store()
    assert get_width(store) == 2
    assert store.merge_duplicates("g", [["b", "a"]])["merged"] == [["a", "b"]]
    assert (get_width(store), get_width(store, "b")) == (1, 1)
    assert store.merge_duplicates("g", [["b", "a"]])["merged"] == []
    result = store.assert_graph(
        "g", [create_given("d", PASSIVE), create_given("e", PASSIVE.replace("was", "was not"))], []
    )
    assert (result["auto_merged"], result["contradictions_created"]) == ([["a", "d"]], [["a", "e"]])


def test_merge_with_a_refuted_claim_is_refuted():
    store = build_paraphrase_store()
    store.mark_refuted("g", "b", "no")
    store.merge_duplicates("g", [["a", "b"]])
    assert get_labels(store) == {"a": "OUT", "c": "OUT"}


def test_merged_claims_keep_their_derivations_as_alternatives():
    store = build_store(
        [create_given("a"), create_given("b"), create_conclusion("c"), create_conclusion("d")],
        parse_edges("a>c b>d"),
        run_id="r1",
    )
    store.merge_duplicates("g", [["c", "d"]])
    assert get_width(store) == 2


def test_unknown_id_or_attacking_pair_aborts_whole_merge():
    store = build_store(
        [create_given("a", "The dam is safe."), create_given("b"), create_given("d", "The dam is not safe.")]
    )
    assert "attacks" in store.merge_duplicates("g", [["a", "b"], ["b", "d"]])["error"]
    assert "gone" in store.merge_duplicates("g", [["a", "b"], ["b", "gone"]])["error"]
    assert list(export_nodes(store)) == ["a", "b", "d"]


def test_paraphrase_is_found_among_many_claims_that_share_its_names():
    other_claims = [create_given(f"n{i}", f"Mara Voss sent letter {i} from Halden Labs.") for i in range(300)]
    store = build_store([create_given("a", ACTIVE), *other_claims, create_given("b", PASSIVE)])
    assert store.merge_duplicates("g")["suggested"][0] == ["a", "b"]

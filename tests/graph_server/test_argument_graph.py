import subprocess
import sys

import pytest

from claimcut.graph_server import ArgumentGraph
from claimcut.graph_server.inputs import DocumentInput, EdgeInput, NodeInput
from claimcut.graph_server.limits import GraphInputError
from claimcut.graph_server.snapshot import GraphSnapshot


@pytest.fixture
def graph():
    graph = ArgumentGraph()
    graph.add_documents([DocumentInput("Ice floats. Tin bends.", id="d")])
    nodes = [NodeInput("a", "Tin bends.", "given", quote="Tin"), NodeInput("c", "Cans dent.", "conclusion")]
    assert graph.assert_claims(nodes, [EdgeInput("a", "c", "supports")], "r1").ids == {"a": "a", "c": "c"}
    return graph


def test_results_are_typed_records(graph):
    support = graph.get_support("c")
    assert (support.label, support.run_support, support.width) == ("IN", 1, 1)
    assert [claim.id for claim in graph.find_critical_claims("c").single_points_of_failure] == ["a"]
    [source] = graph.get_claim("a").document_sources
    assert (source.document, source.start, source.end, source.sentences) == ("d", 12, 15, [(12, 22)])
    assert graph.apply_correction("a", "Tin snaps.", "editor").needs_review == ["c"]


def test_invalid_record_is_rejected_and_disables_its_derivation(graph):
    invalid = NodeInput("b", " ", "given")
    links = [EdgeInput(premise, "e", "supports") for premise in "ab"]
    result = graph.assert_claims([invalid, NodeInput("e", "Lids fit.", "conclusion")], links, "r1")
    assert [rejection.item for rejection in result.rejected] == [invalid, links[1]]
    assert graph.get_support("e").width == 0


def test_unknown_claim_id_raises(graph):
    with pytest.raises(GraphInputError, match="'missing'"):
        graph.mark_refuted("missing")


def test_snapshot_round_trips_through_json(graph):
    graph.apply_correction("a", "Tin snaps.", "editor")
    snapshot = graph.create_snapshot("g")
    assert GraphSnapshot.model_validate(snapshot.model_dump()) == snapshot
    assert GraphSnapshot.model_validate_json(snapshot.model_dump_json()) == snapshot
    assert snapshot.model_dump() == snapshot.model_dump(mode="json")
    assert list(snapshot.model_dump()["edges"][0])[:2] == ["from", "to"]


def test_import_loads_no_heavy_library():
    code = "import sys, claimcut.graph_server.argument_graph; print({'networkx', 'scipy', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

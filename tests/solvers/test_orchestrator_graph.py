"""The orchestrator on models that write their own graphs, and err in known ways."""

import json
from functools import partial

from inspect_ai.model import ModelOutput
from scripted import scripted
from solving import DOCUMENTS, in_turn, says, solve

from claimcut import solvers

orchestrator = partial(solvers.orchestrator, reply="graph")

FOUNDED = ("Mara Voss founded Halden Labs.", "Halden Labs was founded by Mara Voss in 1987.")
BORN = ("Mara Voss was born in Oslo.", "She was born in Oslo in 1950.")
LAMP_DOCUMENTS = ["The lamp is green.", "A survey found the lamp to be green."]
MISREAD = ("Ines Aral founded Halden Labs.", "Its founder, Ines Aral, was born in Bergen.")


def build_argument(answer, *givens, extra_nodes=(), edges=None):
    nodes = [
        {"id": f"g{i}", "type": "given", "claim": claim, "quote": quote} for i, (claim, quote) in enumerate(givens)
    ]
    links = edges or [(node["id"], "c") for node in nodes]
    return json.dumps(
        {
            "nodes": [*nodes, *extra_nodes, {"id": "c", "type": "conclusion", "claim": f"It is {answer}."}],
            "edges": [dict(zip(("from", "to", "group"), link, strict=False), relation="supports") for link in links],
            "answer": answer,
        }
    )


RIGHT, WRONG = build_argument("Oslo", FOUNDED, BORN), build_argument("Bergen", MISREAD)


def judge_correctly(claim):
    """Supports what the documents say, in their words or in those of the right argument."""
    texts = [*(document["text"] for document in DOCUMENTS), *LAMP_DOCUMENTS, FOUNDED[0], BORN[0]]
    is_true = any(claim in text for text in texts) or "“Oslo”" in claim or "“green”" in claim
    return "supported" if is_true else "refuted"


def model(*replies, verdict=judge_correctly, calls=None):
    answer = in_turn(*replies)

    def reply(prompt, config):
        _, is_claim, claim = prompt.rpartition("\nClaim: ")
        return json.dumps({"reason": "", "verdict": verdict(claim)}) if is_claim else answer(prompt, config)

    return scripted(reply, calls)


def test_graph_replies_on_all_documents_are_verified():
    outcome, scores = solve(orchestrator(), model(RIGHT))
    assert outcome.settings == {"context": "full", "reply": "graph"}
    assert (outcome.answer, outcome.support.status, scores["support_width"]) == ("Oslo", "verified", 1)


def test_independent_lines_of_evidence_widen_argument():
    documents = LAMP_DOCUMENTS
    lines = build_argument("green", *((text, text) for text in documents), edges=[("g0", "c", "a"), ("g1", "c", "b")])
    outcome, _ = solve(orchestrator(), model(lines), "What colour is the lamp?", documents)
    assert (outcome.support.status, outcome.support.width) == ("verified", 2)


def test_invented_quote_grounds_nothing():
    outcome, _ = solve(orchestrator(), model(build_argument("Oslo", FOUNDED, (BORN[0], "Mara Voss hails from Oslo."))))
    assert (outcome.answer, outcome.best_guess, outcome.support.status) == (None, "Oslo", "unsupported")


def test_valid_quote_does_not_ground_invented_name():
    outcome, _ = solve(orchestrator(requestion=False), model(build_argument("Atlantis", FOUNDED)))
    assert outcome.support.status == "unsupported"


def test_circular_support_grounds_nothing():
    loop = [{"id": "i", "type": "inference", "claim": "The founder is from Oslo."}]
    circular = build_argument("Oslo", FOUNDED, extra_nodes=loop, edges=[("i", "c"), ("c", "i"), ("g0", "c")])
    outcome, _ = solve(orchestrator(), model(circular))
    assert outcome.support.status == "unsupported"


def test_minority_answer_is_labelled_out():
    outcome, _ = solve(orchestrator(), model(WRONG, RIGHT))
    labels = {node["answer"]: node["label"] for node in outcome.support.graph["nodes"] if node["answer"]}
    assert (outcome.support.status, labels) == ("verified", {"Oslo": "IN", "Bergen": "OUT"})


def test_wrong_premise_that_most_runs_share_is_refuted():
    outcome, _ = solve(orchestrator(), model(RIGHT, RIGHT, WRONG))
    assert (outcome.answer, outcome.support.status) == ("Oslo", "verified")
    assert [node["claim"] for node in outcome.support.graph["nodes"] if node["refutation"]] == [MISREAD[0]]
    assert solve(orchestrator(requestion=False), model(RIGHT, RIGHT, WRONG))[0].best_guess == "Bergen"


def test_wrong_premise_that_all_runs_share_leaves_no_answer():
    outcome, _ = solve(orchestrator(), model(WRONG))
    assert (outcome.answer, outcome.support.status) == (None, "unsupported")


def test_verifier_that_fails_its_controls_may_not_refute_and_its_calls_count():
    calls = []
    outcome, scores = solve(orchestrator(), model(RIGHT, verdict=lambda claim: "refuted", calls=calls))
    assert (outcome.answer, outcome.support.status) == ("Oslo", "contested")
    assert scores["calls"] == len(calls) == 4 + 1 + 2


def test_verifier_role_receives_claims_without_graph():
    calls = []
    roles = {"verifier": model("", calls=calls)}
    outcome, _ = solve(orchestrator(), model(WRONG, verdict=lambda claim: "supported"), model_roles=roles)
    assert outcome.support.status == "unsupported"
    assert calls and not any("g0" in prompt for prompt, _ in calls)


def test_model_cannot_claim_other_runs_support():
    forged = json.loads(RIGHT)
    for item in forged["nodes"] + forged["edges"]:
        item["run_ids"] = ["x", "y", "z"]
    outcome, _ = solve(orchestrator(), model(json.dumps(forged), says(None)))
    assert (outcome.support.status, outcome.support.run_support) == ("unsupported", 1)


def test_unusable_structured_replies_fall_back_to_short_replies_by_default():
    outcome, _ = solve(solvers.orchestrator(), model("Oslo"))
    assert (outcome.settings["reply"], outcome.support.status) == ("auto", "verified")
    outcome, _ = solve(orchestrator(reply="graph"), model("Oslo"))
    assert (outcome.settings["reply"], outcome.support.status, outcome.best_guess) == ("graph", "unsupported", "Oslo")


def test_context_overflow_falls_back_to_routes():
    def overflow_on_all_documents(prompt, config):
        if "Kessel" in prompt and "Nordex" in prompt:
            return ModelOutput.from_content("mockllm/model", "too long", stop_reason="model_length")
        return RIGHT

    outcome, _ = solve(orchestrator(requestion=False), scripted(overflow_on_all_documents))
    assert (outcome.settings["context"], outcome.answer, outcome.support.run_support) == ("routes", "Oslo", 2)
    outcome, scores = solve(orchestrator(context="full"), scripted(overflow_on_all_documents))
    assert (outcome.best_guess, scores["overflow"], scores["abstained"]) == (None, 1, 0)


def test_schema_fields_give_argument_without_nodes_or_edges():
    given = {"quote": "She was born in Oslo", "claim": BORN[0]}
    reply = json.dumps({"given": given, "nodes": [], "conclusion": "Oslo.", "edges": [], "answer": "Oslo"})
    outcome, _ = solve(orchestrator(), model(reply), "Where was Mara Voss born?")
    assert (outcome.answer, outcome.support.status) == ("Oslo", "verified")

"""The default `reply=auto`, and `steps` runs."""

import json

import pytest
from inspect_ai.solver import chain
from scripted import scripted
from solving import DOCUMENTS, says, solve

from claimcut.solvers import orchestrator, single_shot, single_shot_threshold

INVOICES = ["Invoice 1041 came to $1,250.00.", "The cafe sells scones.", "Invoice 1077 came to $480.50."]
TOTAL_QUESTION = "How much did the two invoices come to?"


def build_steps(facts, answer, **fields):
    return json.dumps({"facts": facts, **fields, "answer": answer})


def create_model(short, steps, verdict="supported", probability=None, calls=None, documents=DOCUMENTS):
    """A model with one reply for each kind of call. As a verifier, it passes its controls."""
    text = " ".join(document if isinstance(document, str) else document["text"] for document in documents)

    def reply(prompt, config):
        _, is_claim, claim = prompt.rpartition("\nClaim: ")
        if is_claim:
            control_verdict = "supported" if claim in text else "refuted"
            return json.dumps({"verdict": verdict if claim.startswith("The answer to") else control_verdict})
        if '"facts"' not in prompt:
            return says(short)
        return steps(prompt) if callable(steps) else steps

    return scripted(reply, calls, probability)


OSLO = build_steps("Mara Voss founded Halden Labs. Mara Voss was born in Oslo. Kessel is a port.", "Oslo")


def test_two_kinds_of_run_merge_on_source_sentences():
    outcome, scores = solve(orchestrator(), create_model("Oslo", OSLO))
    quotes = {DOCUMENTS[c.document]["text"][c.start : c.end] for c in outcome.citations}
    assert (outcome.answer, outcome.support.status, scores["run_support"]) == ("Oslo", "verified", 2)
    assert quotes == {"Halden Labs was founded by Mara Voss in 1987.", "She was born in Oslo in 1950."}
    assert (outcome.settings, outcome.support.probability) == ({"context": "full", "reply": "auto"}, None)


@pytest.mark.parametrize(
    ("verdict", "status"), [("not_determinable", "contested"), ("refuted", "unsupported"), ("", "contested")]
)
def test_unopposed_conclusion_is_requestioned(verdict, status):
    assert solve(orchestrator(), create_model("Oslo", OSLO, verdict))[0].support.status == status


@pytest.mark.parametrize(("probability", "status"), [(None, "contested"), (0.97, "verified")])
def test_missing_probability_is_not_certainty(probability, status):
    outcome, _ = solve(orchestrator(requestion=False), create_model("Oslo", OSLO, probability=probability))
    assert outcome.support.status == status


def test_code_computes_expression_and_cites_operands():
    steps = build_steps(INVOICES, "$1,630.50", expression="1,250.00 + 480.50")
    outcome, _ = solve(orchestrator(), create_model(None, steps, documents=INVOICES), TOTAL_QUESTION, INVOICES)
    assert (outcome.answer, outcome.support.status) == ("$1730.5", "verified")
    assert [citation.document for citation in outcome.citations] == [0, 2]


def test_invented_operand_is_not_grounded():
    steps = build_steps(INVOICES[:1], "1,731", expression="1250 + 481")
    outcome, _ = solve(orchestrator(reply="steps"), create_model(None, steps), TOTAL_QUESTION, INVOICES)
    assert (outcome.answer, outcome.best_guess) == (None, "1,731")


def test_answer_must_come_from_stated_facts():
    outcome, _ = solve(orchestrator(reply="steps"), create_model(None, build_steps("Kessel is a port.", "Oslo")))
    assert (outcome.answer, outcome.best_guess) == (None, "Oslo")


def test_missing_fact_is_retrieved():
    documents = [*DOCUMENTS, {"title": "", "text": "The river Aker passes the harbour of Oslo."}]

    def reply_steps(prompt):
        if "Aker" in prompt:
            return build_steps("Mara Voss was born in Oslo. The river Aker passes Oslo.", "Aker")
        return build_steps("Mara Voss was born in Oslo.", None, missing="harbour of Oslo")

    calls, question = [], "Which stream is at the birthplace of the founder of Halden Labs?"
    solver = orchestrator(reply="steps", context="routes", n=3, k=1, requestion=False)
    outcome, _ = solve(solver, create_model(None, reply_steps, calls=calls), question, documents)
    assert outcome.best_guess == "Aker"
    assert ["Aker" in prompt for prompt, _ in calls][:2] == [False, True]


def test_low_confidence_declines_after_reading_all_documents():
    calls, question = [], "Which river did Hugo Lind not cross near Kessel in 1990?"
    solver = orchestrator(context="routes", reply="short", requestion=False)
    outcome, _ = solve(solver, scripted(says("Vell"), calls, probability=0.03), question)
    assert (outcome.answer, outcome.best_guess, outcome.support.status) == (None, "Vell", "unsupported")
    assert "confidence" in outcome.support.gap
    assert (outcome.support.survived, outcome.support.width) == (False, 0)  # Records derive the status from these.
    assert all(document["text"] in calls[-1][0] for document in DOCUMENTS)


@pytest.mark.parametrize(("probability", "answer"), [(0.9, "Oslo"), (0.1, None), (None, "Oslo")])
def test_threshold_baseline_declines_under_probability(probability, answer):
    outcome, _ = solve(single_shot_threshold(), scripted(says("Oslo"), probability=probability))
    assert (outcome.answer, outcome.best_guess) == (answer, "Oslo")


def test_chained_solvers_count_all_calls():
    _, single = solve(single_shot(), scripted(says("Oslo")))
    _, chained = solve(chain(single_shot(), single_shot()), scripted(says("Oslo")))
    assert (chained["calls"], chained["tokens"]) == (2, 2 * single["tokens"])


@pytest.mark.parametrize(
    ("answer", "facts"), [("2019", "In 2019 it sold 98, after 75."), ("Team 7", "It sold 98, after 75.")]
)
def test_expression_does_not_replace_year_or_name(answer, facts):
    documents = ["In 2019 Team 7 sold 98, after 75."]
    model = create_model(None, build_steps(facts, answer, expression="98 - 75"), documents=documents)
    assert solve(orchestrator(reply="steps"), model, "When or where did sales rise?", documents)[0].answer == answer


def test_part_of_list_does_not_merge_with_whole():
    documents = ["The cafe sells scones, pies and tea."]
    model = create_model("scones", build_steps(documents, "scones, pies and tea"), documents=documents)
    assert solve(orchestrator(), model, "What does the cafe sell?", documents)[0].answer == "scones, pies and tea"


@pytest.mark.parametrize(
    ("documents", "answer"),
    [([], None), ([" "], None), (["", "Ada built the mill."], "Ada"), ([f"Ada built the mill{' so' * 2000}."], "Ada")],
)
def test_blank_documents_and_long_sentences_are_handled(documents, answer):
    model = create_model("Ada", build_steps("Ada built the mill.", "Ada"), documents=documents)
    assert solve(orchestrator(), model, "Who built the mill?", documents)[0].answer == answer


def test_answer_of_the_worked_example_is_no_best_guess():
    outcome, _ = solve(orchestrator(), scripted(says("Leeds")))
    assert outcome.best_guess is None and outcome.abstained

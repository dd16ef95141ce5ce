"""The orchestrator on short replies, where code builds the argument."""

from functools import partial

import pytest
import scripted as scripted_models
from solving import DOCUMENTS, QUESTION, in_turn, says, says_with, solve

from claimcut.solvers import orchestrator

scripted = partial(scripted_models.scripted, probability=0.95)


def create_short_solver(**settings):
    return orchestrator(**{"context": "routes", "reply": "short", "requestion": False} | settings)


def get_question(prompt):
    return prompt.rpartition("Question: ")[2]


def answer_hops(prompt, config):
    return says("Mara Voss" if get_question(prompt).startswith("Who or what") else "Oslo")


def get_quotes(outcome, documents=DOCUMENTS):
    return {documents[c.document]["text"][c.start : c.end] for c in outcome.citations}


def test_agreeing_runs_verify_answer_and_cite_both_hops():
    calls = []
    outcome, scores = solve(create_short_solver(), scripted(answer_hops, calls))
    assert (outcome.answer, outcome.support.status) == ("Oslo", "verified")
    assert get_quotes(outcome) == {"Halden Labs was founded by Mara Voss in 1987.", "She was born in Oslo in 1950."}
    assert (scores["support_width"], scores["run_support"], scores["verified_correct"]) == (1, 2, 1)
    assert scores["calls"] == len(calls) == 3
    assert not any("Kessel" in prompt for prompt, _ in calls)


@pytest.mark.parametrize(
    ("first", "second", "answer", "status", "probability"),
    [
        (("Oslo", 0.95), ("Oslo", 0.99), "Oslo", "verified", 0.99),
        (("Oslo", 0.3), ("Oslo", 0.2), "Oslo", "contested", 0.3),
        (("Oslo", 0.4), ("Lund", 0.9), "Lund", "contested", 0.9),
        (("Oslo", 0.9), ("Lund", 0.6), "Oslo", "contested", 0.9),
        (("Oslo", 0.3, "<think>Oslo?</think>"), ("Oslo", 0.2), "Oslo", "contested", 0.3),
    ],
)
def test_probability_determines_answer_and_status(first, second, answer, status, probability):
    documents = ["Mara Voss was born in Oslo, near Lund.", "Halden Labs makes sensors."]
    model = scripted(in_turn(says_with(*first), says_with(*second)))
    outcome, scores = solve(create_short_solver(n=2), model, "Where was Mara Voss born?", documents)
    assert (outcome.answer, outcome.support.status) == (answer, status)
    assert scores["probability"] == pytest.approx(probability)
    assert bool(outcome.support.gap) == (status == "contested")


def test_agreeing_low_probability_runs_stop_search():
    _, scores = solve(create_short_solver(), scripted(lambda *_: says_with("Oslo", 0.25)), "Where was Mara Voss born?")
    assert (scores["calls"], scores["verified"]) == (2, 0)


def test_question_whitespace_is_normalized():
    assert solve(create_short_solver(), scripted(answer_hops), QUESTION.replace(" ", "\xa0 ")) == solve(
        create_short_solver(), scripted(answer_hops)
    )


def test_titles_are_not_needed():
    untitled = [document["text"] for document in DOCUMENTS]
    outcome, _ = solve(create_short_solver(), scripted(answer_hops), documents=untitled)
    assert (outcome.answer, outcome.support.status) == ("Oslo", "verified")


@pytest.mark.parametrize("reply", ["Atlantis", "Halden Labs", "It was somewhere " + "far " * 20 + "away"])
def test_rejected_answer_is_only_best_guess(reply):
    calls = []
    outcome, scores = solve(create_short_solver(), scripted(says(reply), calls), target=reply)
    assert (outcome.answer, outcome.best_guess, outcome.support.status) == (None, reply, "unsupported")
    assert (scores["em"], scores["verified"], scores["survived"]) == (1, 0, 0)
    assert any(all(document["text"] in prompt for document in DOCUMENTS) for prompt, _ in calls)


def test_run_may_cite_only_what_it_was_shown():
    outcome, _ = solve(create_short_solver(n=1, k=1), scripted(says("the Vell")), "Where was Mara Voss born?")
    assert outcome.support.status == "unsupported"


def test_abstention_on_routes_triggers_run_on_all_documents():
    outcome, _ = solve(
        create_short_solver(),
        scripted(lambda prompt, _: says("Vell" if "Kessel" in prompt and "Nordex" in prompt else None)),
    )
    assert (outcome.answer, outcome.support.status) == ("Vell", "contested")


def test_code_compares_dates_that_model_finds():
    documents = ["Ada Roe (born 4 May 1850) was a miller.", "Bo Lind (born 9 March 1850) was a poet.", "Cy Dunn sang."]
    dates = {"When was Ada Roe born?": "1850", "When was Bo Lind born?": "9 March 1850"}
    model = scripted(lambda prompt, _: says(dates.get(get_question(prompt), "Bo Lind")))
    outcome, _ = solve(create_short_solver(), model, "Who is younger, Bo Lind or Ada Roe?", documents)
    assert (outcome.answer, outcome.support.status, outcome.support.width) == ("Ada Roe", "verified", 1)
    assert {citation.document for citation in outcome.citations} == {0, 1}


def test_sampling_stops_when_majority_is_certain():
    outcome, scores = solve(create_short_solver(context="full"), scripted(says("Oslo")))
    assert (outcome.support.status, scores["calls"]) == ("verified", 4)


def test_early_minority_does_not_win():
    outcome, _ = solve(
        create_short_solver(context="full"), scripted(in_turn(says("Bergen"), says("Bergen"), says("Oslo")))
    )
    assert (outcome.answer, outcome.support.status, outcome.support.run_support) == ("Oslo", "verified", 4)


def test_tie_is_contested():
    outcome, _ = solve(
        create_short_solver(context="full", n=4), scripted(in_turn(*map(says, ["Oslo", "Lund", "Lund", "Oslo"])))
    )
    assert (outcome.support.status, outcome.support.survived) == ("contested", False)


def test_majority_abstention_prevents_verified_status():
    outcome, _ = solve(create_short_solver(context="full"), scripted(in_turn(says("Oslo"), says("Oslo"), says(None))))
    assert (outcome.support.status, outcome.best_guess) == ("unsupported", "Oslo")


def test_without_checks_same_runs_are_plain_vote():
    replies = [says("Atlantis"), says("Oslo"), says("Atlantis"), says("Atlantis"), says("Oslo")]
    checked, _ = solve(create_short_solver(context="full", n=5), scripted(in_turn(*replies)))
    voted, _ = solve(create_short_solver(context="full", n=5, checks=False), scripted(in_turn(*replies)))
    assert (checked.best_guess, voted.best_guess, voted.support) == ("Oslo", "Atlantis", None)


@pytest.mark.parametrize("budget", [2, 3])
def test_call_budget_is_enforced_and_sets_stopped_early(budget):
    calls = []
    outcome, _ = solve(create_short_solver(context="full", budget_calls=budget), scripted(says("Oslo"), calls))
    assert (len(calls), outcome.answer, outcome.stopped_early) == (budget, "Oslo", True)


def test_budget_exhausted_in_chain_reports_limit_failure():
    question = "Which river flows through the birthplace of the founder of Halden Labs?"
    outcome, _ = solve(create_short_solver(budget_calls=2), scripted(says("Mara Voss")), question)
    assert (outcome.answer, outcome.failure, outcome.stopped_early) == (None, "limit", True)


def test_token_limit_keeps_answer_so_far():
    outcome, scores = solve(create_short_solver(context="full"), scripted(says("Oslo")), token_limit=150)
    assert (outcome.answer, outcome.stopped_early, scores["em"]) == ("Oslo", True, 1)


def test_long_collection_is_routed():
    filler = "\n\n".join(f"Report {n} of the harbour board lists {n * 7} barrels of herring." for n in range(9000))
    documents = [filler + "\n\n" + DOCUMENTS[0]["text"], DOCUMENTS[2]["text"] + "\n\n" + filler]
    calls = []
    outcome, _ = solve(orchestrator(reply="short"), scripted(answer_hops, calls), documents=documents)
    assert (outcome.answer, outcome.settings["context"]) == ("Oslo", "routes")
    assert max(len(prompt) for prompt, _ in calls) < 6000


def test_distractor_evidence_returns_contested_status():
    documents = [DOCUMENTS[0], {"title": "Mara Voss", "text": "Mara Voss once gave a lecture in Oslo."}]
    outcome, scores = solve(create_short_solver(), scripted(answer_hops), documents=documents)
    assert (outcome.answer, outcome.support.status, scores["calls"]) == ("Oslo", "contested", 2)
    assert "none of the words" in outcome.support.gap


def test_intermediate_answer_is_retried_with_remaining_candidates():
    def stop_at_first_hop(prompt, config):
        allowed = config.response_schema.json_schema.properties["answer"].anyOf[0].enum
        assert "Mara Voss" not in (allowed or [])
        return says(allowed[0] if allowed else "Mara Voss")

    outcome, _ = solve(create_short_solver(), scripted(stop_at_first_hop))
    assert (outcome.answer, outcome.support.status) == ("Oslo", "contested")

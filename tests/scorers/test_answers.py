"""The multi-hop scorers, on outcomes that a stub solver stores."""

import math

import pytest
from inspect_ai import Task, eval, score
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.solver import generate, solver

from claimcut.data import Document, Question, to_sample
from claimcut.scorers import answer, graph
from claimcut.solvers.outcome import Citation, Outcome, Support

DOCUMENTS = (Document("", "Ada built it. Ada lives in Oslo. It rains."),)
QUESTION = Question("1", "Where?", DOCUMENTS, ("Oslo",), units=((13, 32, 42),), evidence=((0, 0), (0, 1)))
UNANSWERABLE = Question("1", "Where?", DOCUMENTS, answerable=False)


@solver
def store_outcome(outcome):
    async def solve(state, generate):
        outcome.save(state.store)
        return state

    return solve


def create_model(reply, prompts):
    def respond(messages, tools, tool_choice, config):
        prompts.append(messages[-1].text)
        return ModelOutput.from_content("mockllm/model", reply)

    return get_model("mockllm/model", custom_outputs=respond, memoize=False)


@pytest.fixture
def run(tmp_path):
    def run(solver, question=QUESTION, **options):
        task = Task([to_sample(question)], solver=solver, scorer=[answer(), graph()])
        [log] = eval(task, create_model("Kristiania", []), log_dir=str(tmp_path), display="none", **options)
        assert log.status == "success", log.error
        return log

    return run


def get_values(log):
    return {key: value for score in log.samples[0].scores.values() for key, value in score.value.items()}


def test_evidence_precision_is_share_of_cited_units_that_are_gold(run):
    citations = [Citation(document=0, start=0, end=42)]
    values = get_values(run(store_outcome(Outcome(best_guess="Oslo", citations=citations))))
    assert (values["evidence_precision"], values["evidence_f1"]) == pytest.approx((2 / 3, 0.8))
    assert "judged" not in values
    assert math.isnan(values["confidence"]) and math.isnan(values["guess_correct"])


@pytest.mark.parametrize(("question", "guess_correct"), [(QUESTION, 1), (UNANSWERABLE, 0)])
def test_graph_scorer_reports_calibration_keys_of_a_declined_guess(run, question, guess_correct):
    outcome = Outcome(best_guess="Oslo", support=Support(confidence=0.25, is_verifiable=True), citations=[])
    values = get_values(run(store_outcome(outcome), question))
    assert (values["confidence"], values["verifiable"], values["verified"]) == (0.25, 1, 0)
    assert values["guess_correct"] == guess_correct
    assert math.isnan(values["evidence_precision"])


@pytest.mark.parametrize(
    ("prediction", "question", "reply", "judged", "call_count"),
    [
        ("Kristiania", QUESTION, '{"answer": "correct"}', 1, 1),
        ("Bergen", QUESTION, "Incorrect.", 0, 1),
        ("Bergen", QUESTION, '{"answer": "perhaps"}', math.nan, 1),
        ("Oslo", QUESTION, "incorrect", 1, 0),
        (None, QUESTION, "correct", 0, 0),
        ("Oslo", UNANSWERABLE, "correct", 0, 0),
    ],
)
def test_grader_judges_only_inexact_answers(run, prediction, question, reply, judged, call_count):
    prompts = []
    outcome = Outcome(answer=prediction, best_guess=prediction)
    log = run(store_outcome(outcome), question, model_roles={"grader": create_model(reply, prompts)})
    assert get_values(log)["judged"] == pytest.approx(judged, nan_ok=True)
    assert len(prompts) == call_count
    assert all(prediction in prompt and "Oslo" in prompt for prompt in prompts)


def test_grader_usage_is_not_charged_to_the_solver_when_rescoring(run):
    roles = {"grader": create_model("correct", [])}
    log = run(generate(), model_roles=roles)
    rescored = score(log, answer(), model="mockllm/model", model_roles=roles, action="overwrite", display="none")
    for values in map(get_values, (log, rescored)):
        assert (values["em"], values["judged"], values["calls"]) == (0, 1, 1)

"""The default schedule of a small model: the first run, then a recheck or a `steps` run."""

import json
import math
from dataclasses import replace

import pytest
from inspect_ai.model import Logprobs, ModelOutput
from scripted import scripted
from solving import says, solve

from claimcut.solvers import orchestrator, prompts
from claimcut.solvers.evidence.arithmetic import evaluate_expression, replace_quantity
from claimcut.solvers.passages import Passage
from claimcut.solvers.profiles import SMALL_PROFILE
from claimcut.solvers.reasoning.english_rules.calculations import find_operation
from claimcut.solvers.reasoning.steps_prompt import OPERATION_EXAMPLES
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.retrieval.linked_passages import rank_routes

MILL = "The mill opened in 1871. Ada Roe repaired the wheel. The café sells scones. Profit was 98, after 75."
DOCUMENTS = [MILL, "A ferry crosses the lake daily.", "The school has nine teachers."]
QUESTION = "Who repaired the wheel?"


@pytest.fixture(autouse=True)
def use_small_profile(monkeypatch):
    monkeypatch.setattr("claimcut.solvers.profiles._match_profile", lambda name: SMALL_PROFILE)


def is_recheck(prompt):
    return prompts.RECHECK_EXAMPLES[0][1] in prompt


def create_model(recheck_answer, attempt_probability, calls=None):
    def reply(prompt, config):
        answer, first_probability = (recheck_answer, attempt_probability) if is_recheck(prompt) else ("Ada Roe", 1)
        value_tokens = [(' "', first_probability), (answer, 0.95), ('"}', 1)] if answer else [(" null}", 0.9)]
        tokens = [{"token": token, "logprob": math.log(p)} for token, p in [('{"answer":', 1), *value_tokens]]
        output = ModelOutput.from_content("mockllm/model", says(answer))
        output.choices[0].logprobs = Logprobs(content=tokens)
        return output

    return scripted(reply, calls)


def test_recheck_shows_only_the_evidence():
    calls = []
    outcome, _ = solve(orchestrator(), create_model("Ada Roe", 0.99, calls), QUESTION, DOCUMENTS)
    first, second = (prompt for prompt, _ in calls)
    assert (outcome.answer, outcome.support.status) == ("Ada Roe", "verified")
    assert MILL in first and "ferry" not in first
    assert is_recheck(second) and "Ada Roe repaired the wheel." in second and "scones" not in second


@pytest.mark.parametrize(("recheck_answer", "attempt_probability"), [("Ada Roe", 0.55), (None, 0.1)])
def test_recheck_that_tends_to_null_withholds_verified(recheck_answer, attempt_probability):
    outcome, _ = solve(orchestrator(), create_model(recheck_answer, attempt_probability), QUESTION, DOCUMENTS)
    assert outcome.best_guess == "Ada Roe" and outcome.support.status != "verified"


def test_recheck_shows_a_conflicting_sentence():
    documents = [f"{MILL} Hugo Lind repaired the wheel."]
    outcome, _ = solve(orchestrator(), create_model("Hugo Lind", 0.99), QUESTION, documents)
    assert outcome.support.status == "contested" and outcome.support.has_source_conflict


@pytest.mark.parametrize(
    ("question", "first_answer", "expects_steps"),
    [
        ("What was the change in profit?", "An increase", True),
        ("Wie hoch war der Profit?", "98", True),
        ("Wann wurde die Mühle eröffnet?", "1871", False),
    ],
)
def test_only_a_quantity_gets_a_steps_run(question, first_answer, expects_steps):
    calls, steps = [], json.dumps({"facts": "Profit was 98, after 75.", "expression": None, "answer": "98"})
    model = scripted(lambda prompt, _: steps if '"facts"' in prompt else says(first_answer), calls)
    solve(orchestrator(), model, question, [MILL])
    assert any('"facts"' in prompt for prompt, _ in calls) == expects_steps


@pytest.mark.parametrize(("other_title", "route_length"), [("Kessel", 1), ("Ada Roe", 2)])
def test_dominant_passage_is_a_route_unless_it_links_to_another(other_title, route_length):
    index = PassageIndex([Passage(0, "Tarn Mill", MILL), Passage(1, other_title, "Known since 1850.")])
    assert len(rank_routes("Where does the person who repaired the wheel live?", index)[0]) == route_length


@pytest.mark.parametrize(
    ("question", "example_expressions", "expected"),
    [("What was the average profit?", ["(264 + 310) / 2"], "86.5"), ("What was the total profit?", [], "135.5")],
)
def test_named_operation_adds_its_example_and_decides_precedence(question, example_expressions, expected):
    calls, steps = [], json.dumps({"facts": "Profit was 98, after 75.", "expression": "98 + 75 / 2", "answer": "90"})
    model = scripted(lambda prompt, _: steps if '"facts"' in prompt else says("profit"), calls)
    outcome, _ = solve(orchestrator(), model, question, [MILL])
    [steps_prompt] = (prompt for prompt, _ in calls if '"facts"' in prompt)
    expressions = [example.expression for example in OPERATION_EXAMPLES.values()]
    assert [expression for expression in expressions if expression in steps_prompt] == example_expressions
    assert outcome.best_guess == expected


@pytest.mark.parametrize("example", OPERATION_EXAMPLES.values())
def test_operation_example_is_selected_by_its_question_and_is_correct(example):
    assert OPERATION_EXAMPLES[find_operation(example.question)] is example
    assert replace_quantity(example.answer, evaluate_expression(example.expression).value) == example.answer


def test_same_evidence_earns_more_confidence_outside_english():
    english, german = (
        solve(orchestrator(), create_model("Ada Roe", 0.9), question, [document])[0].support
        for question, document in [
            (QUESTION, "Ada Roe repaired the wheel."),
            ("Wer reparierte das Rad?", "Ada Roe reparierte das Rad."),
        ]
    )
    assert german.features == replace(english.features, is_non_english=1.0)
    assert german.confidence > english.confidence

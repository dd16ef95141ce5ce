"""Graph replies of imagined capable and flawed models, each with the status and answer that it must get."""

import json
from pathlib import Path

import anyio
import pytest
from scripted import scripted

from claimcut.solvers.client import Caller
from claimcut.solvers.orchestrator import solve_problem
from claimcut.solvers.passages import read_documents
from claimcut.solvers.problem import Problem, ProblemKind
from claimcut.solvers.settings import Settings

CASES = list(map(json.loads, Path(__file__).with_name("served_replies.jsonl").read_text("utf-8").splitlines()))


def solve_case(case, verifier=None):
    """Return the outcome when the model cycles through the case's replies."""
    documents, replies = read_documents(case), iter(case["replies"] * 6)

    def judge_claim(claim):
        if any(claim in " ".join(document.text.split()) for document in documents):
            return "supported"
        if "The answer to" not in claim and not any(claim == n["claim"] for r in case["replies"] for n in r["nodes"]):
            return "refuted"  # an altered control sentence
        matches = (verdict for substring, verdict in case.get("verdicts", {}).items() if substring in claim)
        return next(matches, case.get("default_verdict", "supported"))

    def reply(prompt, config):
        _, is_claim, claim = prompt.rpartition("\nClaim: ")
        if is_claim:
            return json.dumps({"reason": "", "verdict": verifier or judge_claim(claim)})
        return json.dumps(next(replies))

    async def solve():
        kind = ProblemKind.CLAIM if case.get("task") == "verify" else ProblemKind.QUESTION
        problem, caller = Problem(case["question"], documents, kind), Caller(scripted(reply), budget=20)
        return [outcome async for outcome in solve_problem(Settings(reply="graph"), problem, caller)][-1]

    return anyio.run(solve)


def list_expected_answers(case):
    return case["expected_answer"] if isinstance(case["expected_answer"], list) else [case["expected_answer"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case_has_expected_status_and_answer(case):
    outcome = solve_case(case)
    is_right = outcome.answer in list_expected_answers(case)
    if case["group"] == "flawed":
        assert is_right or outcome.support.status != "verified"
    else:
        assert (outcome.support.status in case["expected_status"], is_right) == (True, True), outcome.support.gap


@pytest.mark.parametrize("case", [case for case in CASES if case["group"] == "flawed"], ids=lambda case: case["name"])
def test_verifier_that_supports_everything_verifies_no_flawed_case(case):
    assert solve_case(case, verifier="supported").support.status != "verified"

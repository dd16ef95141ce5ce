"""Servers that refuse part of a request."""

import json
from functools import partial

import anyio
import pytest
from chat_server import HttpResponse, build_completion, error, prompt
from evaluations import get_scores, get_warnings, run_eval
from inspect_ai.model import ChatMessageUser

from claimcut.solvers import self_consistency
from claimcut.solvers.client import Caller
from claimcut.solvers.parsing import read_answer
from claimcut.solvers.prompts import ANSWER_SCHEMA

OSLO = '{"answer": "Oslo"}'
TOKENS = [("<think>", 1), ("Unsure.", 0.5), ("</think>", 1), ('{"answer":', 0.9), (' "', 1), ("Oslo", 0.05), ('"}', 1)]
UNSPECIFIC = error(400, "Invalid request")
TOKEN_RATE_MESSAGE = "Request too large for this tier: 8000 tokens per minute allowed, 8310 requested"
FEATURE_TESTS = {
    "temperature": lambda request: request.get("temperature", 1) != 1,
    "seed": lambda request: "seed" in request,
    "system_message": lambda request: request["messages"][0]["role"] == "system",
    "max_tokens": lambda request: request.get("max_tokens", 0) > 4096,
}
FASTAPI_ERROR = HttpResponse(422, {"detail": [{"loc": ["body", "seed"], "msg": "not accepted", "input": "schema"}]})


@pytest.mark.parametrize(
    ("feature", "refusal"),
    [
        ("temperature", error(400, "temperature must be 1 for this model")),
        ("temperature", error(400, "Unsupported value", param="temperature")),
        ("seed", FASTAPI_ERROR),
        ("seed", HttpResponse(400, {"object": "error", "message": "Unknown name 'seed'"})),
        ("system_message", error(500, "System role not supported")),
        ("system_message", error(400, "Conversation roles must alternate user/assistant")),
        ("max_tokens", error(400, "max_tokens is too large")),
        *((feature, UNSPECIFIC) for feature in FEATURE_TESTS),
    ],
)
def test_refused_feature_is_dropped_and_logged(server, feature, refusal):
    server.reply = lambda request: refusal if FEATURE_TESTS[feature](request) else OSLO
    log = run_eval(server.model(), questions=3, max_samples=1)
    assert get_scores(log, "em") == [1, 1, 1]
    assert f"refuses {feature}" in get_warnings(log) and get_warnings(log).count("refuses") == 1
    assert all("(1)" in prompt(request) for request in server.requests[:-2])
    last = server.requests[-1]
    assert [name for name, is_present in FEATURE_TESTS.items() if not is_present(last)] == [feature]
    assert "response_format" in last and prompt(last).split()[:8] == prompt(server.requests[0]).split()[:8]


@pytest.mark.parametrize(
    ("settings", "refusal", "cause"),
    [
        ({"temperature": 0.5}, error(400, "temperature must be 1"), "temperature must be 1"),
        ({"seed": 3}, FASTAPI_ERROR, "seed"),
        ({"max_tokens": 5000}, error(413, TOKEN_RATE_MESSAGE, code="rate_limit_exceeded"), "8000 tokens per minute"),
    ],
)
def test_refused_user_setting_aborts_with_cause(server, settings, refusal, cause):
    (feature,) = settings
    server.reply = lambda request: refusal if FEATURE_TESTS[feature](request) else OSLO
    log = run_eval(server.model(), **settings)
    assert log.status == "error" and cause in log.error.message


@pytest.mark.parametrize("status", [413, 429])
def test_max_tokens_over_the_token_rate_limit_is_dropped(server, status):
    refusal = error(status, TOKEN_RATE_MESSAGE, code="rate_limit_exceeded")
    server.reply = lambda request: refusal if FEATURE_TESTS["max_tokens"](request) else OSLO
    assert get_scores(run_eval(server.model(), questions=2), "em") == [1, 1]


def test_cached_samples_stay_independent_without_seeds(server):
    server.reply = lambda request: FASTAPI_ERROR if "seed" in request else f"Town {len(server.usages)}"
    for _ in range(2):
        run_eval(server.model(), self_consistency(n=3), cache=True, max_connections=1)
        assert len(server.usages) == 3


def loop_on_whitespace(request):
    return build_completion(request, '{"answer": "Bergen"' + "  \n" * 20, "length")


@pytest.mark.parametrize(
    ("failure", "failure_count"),
    [
        (error(400, "This generation violates the JSON schema", code="json_validate_failed"), 9),
        (error(400, "The output does not match the schema"), 1),
        (UNSPECIFIC, 1),
        (loop_on_whitespace, 9),
    ],
)
def test_invalid_generation_does_not_disable_the_schema(server, failure, failure_count):
    def reply(request):
        if "response_format" in request and "(1)" in prompt(request) and len(server.requests) <= failure_count:
            return failure(request) if callable(failure) else failure
        return OSLO

    server.reply = reply
    assert get_scores(run_eval(server.model(), questions=2, max_samples=1), "em") == [1, 1]
    assert "response_format" in server.requests[-1]


@pytest.fixture
def ask_with_logprobs(server, tmp_path, monkeypatch):
    """Return a function that asks two questions, each with a budget of `budget` calls."""

    async def ask_twice(budget):
        model, messages = server.model(), [ChatMessageUser(content="Where?")]
        replies = [await Caller(model, budget=budget).ask(messages, run=run, request_logprobs=True) for run in "ab"]
        return [(answer.text, answer.probability) for answer in map(read_answer, replies)]

    def ask(supports_logprobs=True, budget=None):
        (tmp_path / "profiles.json").write_text(json.dumps({server.name(): {"supports_logprobs": supports_logprobs}}))
        monkeypatch.setenv("CLAIMCUT_PROFILES", str(tmp_path / "profiles.json"))
        return anyio.run(ask_twice, budget)

    return ask


@pytest.mark.parametrize(("supports_logprobs", "probability"), [(True, pytest.approx(0.05)), (False, None)])
def test_logprobs_are_requested_if_the_profile_allows(server, ask_with_logprobs, supports_logprobs, probability):
    server.reply = partial(build_completion, content=OSLO, reasoning="Unsure.", tokens=TOKENS)
    assert ask_with_logprobs(supports_logprobs) == [("Oslo", probability)] * 2


def send_malformed_logprobs(request):
    response = build_completion(request, OSLO, tokens=TOKENS)
    response.body["choices"][0]["logprobs"]["content"][0]["logprob"] = None
    return response


@pytest.mark.parametrize(
    ("refusal", "budget"),
    [
        (error(400, "`logprobs` is not supported with this model"), 1),
        (error(403, "You are not allowed to request logprobs from this model"), 1),
        (error(404, "No endpoints found that can handle this request"), 1),
        (error(500, "Internal error"), 1),
        (send_malformed_logprobs, 1),
        (UNSPECIFIC, 2),
    ],
)
def test_refused_logprobs_leave_the_probability_unknown(server, ask_with_logprobs, refusal, budget):
    refuse = refusal if callable(refusal) else lambda request: refusal
    server.reply = lambda request: refuse(request) if request.get("logprobs") else OSLO
    assert ask_with_logprobs(budget=budget) == [("Oslo", None)] * 2
    assert not any("logprobs" in request for request in server.requests[-2:])


@pytest.mark.parametrize(("budget", "expected"), [(1, [None, "Oslo"]), (2, ["Oslo", "Oslo"])])
def test_refused_schema_is_remembered_under_a_small_budget(server, budget, expected):
    async def ask_twice():
        model, messages = server.model(), [ChatMessageUser(content="Where?")]
        replies = [await Caller(model, budget=budget).ask(messages, run=run, schema=ANSWER_SCHEMA) for run in "ab"]
        return [read_answer(reply).text for reply in replies]

    server.reply = lambda request: error(400, "No response_format here") if "response_format" in request else OSLO
    assert anyio.run(ask_twice) == expected

import json
from dataclasses import replace

import pytest
from inspect_ai.model import ChatMessageUser, GenerateConfig

from claimcut.local.batching import BatchScheduler
from claimcut.local.messages import Request
from claimcut.local.provider import build_output, build_request

MESSAGES = [{"role": "user", "content": "Name a colour."}]
SCHEMA = json.dumps({"type": "object", "properties": {"colour": {"enum": ["teal", "ochre"]}}, "required": ["colour"]})
REQUEST = Request(MESSAGES, max_tokens=40, temperature=0, seed=0, schema=SCHEMA, logprobs=True)


@pytest.fixture(scope="module", params=[True, False], ids=["lookup", "pipeline"])
def run_requests(request, tiny_weights):
    results = {}
    scheduler = BatchScheduler(replace(tiny_weights, supports_prompt_lookup=request.param), results.__setitem__)

    def run(*requests, cancelled_id=None):
        results.clear()
        for request_id, request in enumerate(requests):
            scheduler.add_request(request_id, request)
        while not scheduler.is_idle:
            scheduler.run_step()
            scheduler.cancel_request(cancelled_id)
        return [results.get(request_id) for request_id in range(len(requests))]

    return run


def test_reply_follows_the_schema_with_one_logprob_for_each_token(run_requests):
    (completion,) = run_requests(REQUEST)
    assert json.loads(completion.text)["colour"] in ("teal", "ochre")
    assert "".join(token for token, _ in completion.logprobs) == completion.text
    assert (completion.stop_reason, completion.output_tokens) == ("stop", len(completion.logprobs))
    assert completion.reasoning is completion.reasoning_tokens is None


def test_reasoning_precedes_the_schema_and_has_its_own_limit(run_requests):
    (completion,) = run_requests(replace(REQUEST, max_reasoning_tokens=50))
    assert completion.reasoning and completion.reasoning_tokens == 50 > REQUEST.max_tokens
    assert json.loads(completion.text)["colour"] in ("teal", "ochre")
    assert completion.output_tokens == 50 + len(completion.logprobs)
    output = build_output("tiny", completion, GenerateConfig())
    assert (output.completion, output.usage.reasoning_tokens) == (completion.text, 50)
    assert output.message.content[0].reasoning == completion.reasoning


def test_reasoning_leaves_context_for_the_reply(run_requests):
    request = replace(REQUEST, messages=[{"role": "user", "content": "x" * 900}], max_reasoning_tokens=5000)
    (completion,) = run_requests(replace(request, schema=json.dumps({"const": 1})))
    assert completion.text == "1" and completion.input_tokens + completion.output_tokens <= 1024


def test_stop_string_is_removed_from_text_and_logprobs(run_requests):
    (completion,) = run_requests(replace(REQUEST, stop_strings=["lour"]))
    assert completion.text.replace(" ", "") == '{"co' and completion.stop_reason == "stop"
    assert "".join(token for token, _ in completion.logprobs) == completion.text


def test_failures_and_cancellation_affect_only_their_own_request(run_requests):
    too_long = replace(REQUEST, messages=[{"role": "user", "content": "x" * 2000}])
    results = run_requests(REQUEST, replace(REQUEST, schema="{"), too_long, REQUEST, cancelled_id=0)
    assert results[0] is None and isinstance(results[1], Exception)
    assert [completion.stop_reason for completion in results[2:]] == ["model_length", "stop"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 0),
        ({"reasoning_effort": "low"}, 512),
        ({"reasoning_tokens": 77}, 77),
        ({"reasoning_effort": "high", "reasoning_tokens": 77}, 77),
        ({"reasoning_effort": "none", "reasoning_tokens": 77}, 0),
    ],
)
def test_reasoning_settings_select_the_limit(settings, expected):
    request = build_request([ChatMessageUser(content="Hi")], GenerateConfig(max_tokens=9, **settings))
    assert (request.max_reasoning_tokens, request.max_tokens) == (expected, 9)

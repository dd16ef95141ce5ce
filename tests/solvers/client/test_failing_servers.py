"""Servers that fail: for one prompt, now and then, or for good."""

import random
import zipfile
from collections import Counter
from time import monotonic, sleep

import pytest
from chat_server import KEY, PROVIDERS, HttpResponse, chat_server, error, prompt
from evaluations import get_scores, get_warnings, run_eval
from inspect_ai.model import GenerateConfig

from claimcut.solvers import orchestrator, self_consistency
from claimcut.solvers.client import RunGuard, http_hooks, retries

EMPTY_RESPONSES = [
    HttpResponse(200, {"error": {"code": 502, "message": "Upstream broke"}}),
    HttpResponse(200, {"error": {"code": 503, "message": "No provider"}}),
    HttpResponse(200, {"error": "Upstream broke"}),
    HttpResponse(200, {"model": "m", "choices": []}),
    HttpResponse(200, {"model": "m"}),
]
TRANSIENT_ERRORS = [
    error(429, "Slow down"),
    error(500, "Oops"),
    HttpResponse(502, "<h1>Bad Gateway</h1>"),
    HttpResponse(200, "<p>Wait</p>"),
]


def count_requests(server, text):
    return sum(text in prompt(request) for request in server.requests)


@pytest.mark.parametrize("provider", ["openai-api/test", "openrouter"])
def test_errors_are_retried_then_counted_as_failed(server, provider):
    faults = EMPTY_RESPONSES + TRANSIENT_ERRORS

    def fail(request):
        """The first questions fail four times, and as many again for ever."""
        for index, fault in enumerate(faults * 2):
            mark = f"({index + 1})"
            if mark in prompt(request) and (index >= len(faults) or count_requests(server, mark) <= 4):
                return fault
        return "Oslo"

    server.reply = fail
    log = run_eval(server.model(provider), questions=2 * len(faults), cache=True)
    assert get_scores(log, "em") == [1] * len(faults) + [0] * len(faults)
    assert get_scores(log, "failed") == [0] * len(faults) + [1] * len(faults)
    assert sum(get_scores(log, "tokens")) == sum(usage["total_tokens"] for usage in server.usages)


@pytest.mark.parametrize("provider", ["openai-api/test", "openrouter"])
@pytest.mark.parametrize(
    "refusal",
    [
        error(403, "Your input was flagged"),
        error(403, "Request blocked: the input matched a prompt injection pattern"),
        error(403, "Denied by rule 7"),
        error(400, "Flagged input: my credit balance and the temperature"),
        error(400, "Unsafe content"),
    ],
)
def test_one_refused_prompt_affects_only_itself(server, provider, refusal):
    server.reply = lambda request: refusal if "(1)" in prompt(request) else "Oslo"
    assert get_scores(run_eval(server.model(provider), questions=2, max_samples=1), "failed") == [1, 0]
    assert {"seed", "temperature", "response_format"} <= server.requests[-1].keys()


@pytest.mark.parametrize("provider", [*PROVIDERS, "openai"])
@pytest.mark.parametrize(("max_retries", "request_count"), [(None, 5), (0, 1)])
def test_retries_happen_in_one_layer(server, provider, max_retries, request_count):
    server.reply = lambda request: error(502, "upstream unavailable") if "(1)" in prompt(request) else "Oslo"
    model = server.model(provider, responses_api=False) if provider == "openai" else server.model(provider)
    assert get_scores(run_eval(model, max_retries=max_retries), "failed") == [1]
    assert count_requests(server, "(1)") == request_count


def test_retry_after_header_is_honoured(server):
    times = []
    limited = error(429, "Slow down")._replace(retry_after="0.3")
    server.reply = lambda request: times.append(monotonic()) or (limited if len(times) == 1 else "Oslo")
    assert get_scores(run_eval(server.model()), "em") == [1]
    assert times[1] - times[0] >= 0.3


def test_loading_server_is_awaited(server):
    server.reply = lambda request: error(503, "Loading model") if len(server.requests) <= 25 else "Oslo"
    log = run_eval(server.model())
    assert get_scores(log, "em") == [1] and "Loading model" in get_warnings(log)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(error(400, "Unsafe content"), "'failed'"), (error(413, "Too large"), "'overflow'"), ("<think>Hm", "'truncated'")],
)
def test_run_without_any_usable_reply_is_an_error(server, reply, cause):
    options = {"questions": 2, "task_options": {"early_stopping": RunGuard()}}
    server.reply = lambda request: reply if "Fjell" in prompt(request) else "OK"
    log = run_eval(server.model(), **options)
    assert log.status == "error" and f"2 ended as {cause}" in log.error.message and len(log.samples) == 2
    server.reply = lambda request: reply if "(1)" in prompt(request) else "Oslo"
    assert get_scores(run_eval(server.model(), **options), "em") == [0, 1]


def test_terminal_escapes_in_a_server_message_are_removed(server, capfd):
    server.reply = error(404, "gone \x1b]0;TITLE\x07\x9b2J\u202e")
    log = run_eval(server.model(), display="plain")
    assert "TITLE" in log.error.message
    for text in (log.error.message, log.error.traceback, get_warnings(log), *capfd.readouterr()):
        assert not any(control in text for control in ("\x1b]0", "\x07", "\x9b", "\u202e"))


@pytest.mark.parametrize(
    ("fault", "cause", "max_requests"),
    [
        (error(401, "No auth credentials found"), "Check the API key", 1),
        (error(403, "Key disabled"), "Check the API key", 2),
        (error(402, "Payment required"), "Add credit", 1),
        (HttpResponse(200, {"error": {"code": 402, "message": "Payment required"}}), "Add credit", 1),
        (error(429, "You exceeded your quota", code="insufficient_quota"), "Add credit", 1),
        (HttpResponse(200, {"error": "Invalid API key", "choices": []}), "Check the API key", 1),
        (error(404, "model 'qwen' not found"), "model 'qwen' not found", 4),
        (error(503, "Loading model"), "Loading model", 9),
        (error(429, "Slow down"), "--max-connections", 10),
        (EMPTY_RESPONSES[0], "Upstream broke", 43),
    ],
)
def test_unusable_endpoint_aborts_with_cause(server, fault, cause, max_requests, monkeypatch):
    monkeypatch.setattr(retries, "MAX_LOADING_RETRIES", 5)
    server.reply = fault
    log = run_eval(server.model(), questions=20, max_samples=1)
    assert log.status == "error" and cause in log.error.message
    assert len(server.requests) <= max_requests


def test_outage_during_run_aborts(server):
    server.reply = lambda request: "Oslo" if len(server.requests) < 3 else error(502, "Gone")
    log = run_eval(server.model(), self_consistency(n=2), questions=3)
    assert log.status == "error" and "Gone" in log.error.message


def test_closed_port_ends_the_run(server):
    with chat_server() as closed:
        model = closed.model()
    log = run_eval(model, self_consistency(n=2))
    assert log.status == "error" and "Connection error" in log.error.message


def test_unresponsive_server_aborts_but_slow_server_succeeds(server, monkeypatch):
    monkeypatch.setattr(http_hooks, "LIVENESS_TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(http_hooks, "BUSY_TIMEOUT_SECONDS", 0.5)
    server.reply = lambda request: sleep(0.8) or "Oslo"
    assert get_scores(run_eval(server.model()), "em") == [1]
    server.reply = lambda request: setattr(server, "is_unresponsive", True) or "Oslo"
    log = run_eval(server.model(), questions=2, max_samples=1)
    assert log.status == "error" and "no response" in log.error.message
    log = run_eval(server.model())
    assert log.status == "error" and "no response" in log.error.message


def test_timeout_cancels_request(server):
    server.reply = lambda request: server.closing.wait() and HttpResponse(None) if "(1)" in prompt(request) else "Oslo"
    assert get_scores(run_eval(server.model(), questions=2, timeout=1), "failed") == [1, 0]


@pytest.mark.parametrize("max_retries", [0, 7])
def test_max_retries_bounds_request_count(server, max_retries):
    server.reply = EMPTY_RESPONSES[3]
    assert get_scores(run_eval(server.model(config=GenerateConfig(max_retries=max_retries))), "failed") == [1]
    assert len(server.requests) == max_retries + 1


def test_usage_is_exact_with_20_percent_error_rate(server):
    generator, faults = random.Random(0), EMPTY_RESPONSES + TRANSIENT_ERRORS
    server.reply = lambda request: generator.choice(faults) if generator.random() < 0.2 else '{"answer": "Oslo"}'
    log = run_eval(server.model(), orchestrator(reply="short"), questions=20)
    assert Counter(get_scores(log, "em")) == {1: 20}
    assert sum(get_scores(log, "tokens")) == sum(usage["total_tokens"] for usage in server.usages)


@pytest.mark.parametrize(("provider", "status"), list(zip(PROVIDERS, [401, 200, 401, 400], strict=True)))
def test_echoed_api_key_is_redacted(server, provider, status, capfd):
    server.reply = HttpResponse(status, {"error": {"code": 401, "message": f"Incorrect API key: {KEY}"}})
    log = run_eval(server.model(provider), display="plain")
    assert "Incorrect API key: [key]" in log.error.message
    assert not contains_key(log) and KEY not in "".join(capfd.readouterr())


@pytest.mark.parametrize(("key", "status"), [(f"{KEY}\r\n", "success"), (f"{KEY}\nx", "error")])
def test_malformed_api_key_is_not_logged(server, key, status):
    log = run_eval(server.model(api_key=key))
    assert log.status == status and not contains_key(log)


def contains_key(log):
    with zipfile.ZipFile(log.location) as archive:
        return any(KEY.encode() in archive.read(name) for name in archive.namelist())

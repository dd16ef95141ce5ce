"""What real servers send with HTTP 200, through inspect's own providers. The right answer is Oslo."""

import math

import pytest
from chat_server import PROVIDERS, HttpResponse, build_completion, error, prompt
from evaluations import DOCUMENTS, get_scores, get_warnings, run_eval

from claimcut.solvers import orchestrator, self_consistency

OSLO = '{"answer": "Oslo"}'
THINKING_PART = {"type": "thinking", "thinking": [{"type": "text", "text": '{"answer": "Bergen"}'}]}
REPLIES = [
    ("em", {"content": '<think>{"answer":"Bergen"} no</think>{"answer":"Oslo"}'}),
    ("em", {"content": '{"answer":"Bergen"} no</think>{"answer":"Oslo"}'}),
    ("em", {"content": OSLO, "reasoning": '{"answer":"Bergen"}'}),
    ("em", {"content": None, "reasoning_content": OSLO}),
    ("em", {"content": "Sure! Here it is: {'answer': 'Oslo',}"}),
    ("em", {"content": f"```json\n{OSLO}\n```"}),
    ("em", {"content": "**Answer:** Oslo"}),
    ("em", {"content": "Oslo", "finish": None}),
    ("em", {"content": OSLO, "finish": "eos_token"}),
    ("em", {"content": [THINKING_PART, {"type": "text", "text": OSLO}]}),
    ("em", {"content": [{"type": "text", "text": "Os"}, {"type": "text", "text": "lo"}]}),
    ("unreadable", {"content": [THINKING_PART]}),
    ("truncated", {"content": None, "reasoning": 'Perhaps {"answer": "Bergen"}', "finish": "repetition"}),
    ("truncated", {"content": None, "reasoning": 'Perhaps {"answer": "Bergen"}', "finish": None}),
    ("truncated", {"content": "Bergen", "finish": "MAX_TOKENS"}),
    ("failed", {"content": "Bergen", "finish": "abort"}),
    ("failed", {"content": "Bergen", "finish": "SAFETY"}),
    ("truncated", {"content": f"<think>{OSLO} or"}),
    ("truncated", {"content": '{"answer": "Oslo', "finish": "length"}),
    ("truncated", {"content": None, "reasoning_content": OSLO, "finish": "length"}),
    ("unreadable", {"content": f"<think>{OSLO}</think>"}),
    ("unreadable", {"content": None}),
    ("failed", {"content": "", "finish": "content_filter"}),
]
OUTCOMES = ["em", "abstained", "truncated", "unreadable", "overflow", "failed"]
LONG = [
    *DOCUMENTS,
    *({"title": f"Filler {n}", "text": "The tide comes in and it goes out again. " * 30} for n in range(9)),
]


def list_outcomes(log):
    flags = zip(*(get_scores(log, key) for key in OUTCOMES), strict=True)
    return ["+".join(key for key, flag in zip(OUTCOMES, row, strict=True) if flag) for row in flags]


def get_question_number(request):
    return int(prompt(request).rpartition("(")[2].partition(")")[0])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_reply_formats_are_parsed(server, provider):
    server.reply = lambda request: build_completion(request, **REPLIES[get_question_number(request) - 1][1])
    log = run_eval(server.model(provider), questions=len(REPLIES))
    assert list_outcomes(log) == [outcome for outcome, _ in REPLIES]
    assert not any("stop" in request or "n" in request for request in server.requests)


def test_orchestrator_parses_reply_formats_like_baselines(server):
    server.reply = lambda request: build_completion(request, **REPLIES[get_question_number(request) - 1][1])
    log = run_eval(server.model(), orchestrator(n=2, requestion=False), questions=len(REPLIES))
    assert list_outcomes(log) == [outcome for outcome, _ in REPLIES]


def test_default_max_tokens_allows_thinking_and_truncation_warns(server):
    def think(request):
        enough = request["max_tokens"] > 4000
        return build_completion(
            request, OSLO if enough else None, "stop" if enough else "length", reasoning="Hm. " * 900
        )

    server.reply = think
    default_log, limited_log = run_eval(server.model()), run_eval(server.model(), questions=3, max_tokens=100)
    assert list_outcomes(default_log) == ["em"] and not get_warnings(default_log)
    assert list_outcomes(limited_log) == ["truncated"] * 3
    assert get_warnings(limited_log).count("Raise --max-tokens") == 1


def test_reasoning_tokens_are_reported_or_estimated(server):
    replies = [
        {"content": OSLO, "usage": {"completion_tokens_details": {"reasoning_tokens": 7}}},
        {"content": OSLO, "reasoning_content": "x" * len(OSLO) * 4},
        {"content": "x" * (len(OSLO) * 4 - 8) + f"</think>{OSLO}"},
        {"content": "<|channel>thought\n" + "x" * (len(OSLO) * 4 - 28) + f"<channel|>{OSLO}"},
        {"content": OSLO},
    ]
    server.reply = lambda request: build_completion(request, **replies[get_question_number(request) - 1])
    assert get_scores(run_eval(server.model(), questions=5), "reasoning_tokens") == [7, 8, 8, 8, 0]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "This response_format type is unavailable now"),
        error(422, "Extra inputs are not permitted"),
        error(404, "No endpoints found that can handle the requested parameters"),
        error(500, "Failed to parse grammar"),
        error(500, "Internal error"),
    ],
)
def test_refused_schema_is_dropped_for_the_rest_of_the_run(server, refusal):
    server.reply = lambda request: refusal if "response_format" in request else "Oslo"
    log = run_eval(server.model("openrouter"), questions=3, max_samples=1)
    assert list_outcomes(log) == ["em"] * 3
    assert {get_question_number(request) for request in server.requests if "response_format" in request} == {1}
    assert "refuses response_schema" in get_warnings(log)


def test_sampling_does_not_use_n_parameter(server):
    server.reply = lambda request: error(400, "n must be 1") if request.get("n", 1) > 1 else "Oslo"
    assert get_scores(run_eval(server.model("ollama"), self_consistency(n=5), num_choices=5), "calls") == [5]
    assert len(server.usages) == 5


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        (
            "openai-api/test",
            error(400, "the request exceeds the available context size", type="exceed_context_size_error"),
        ),
        ("openai-api/test", error(400, "Please shorten the messages.", code="context_length_exceeded")),
        ("vllm", error(400, "This model's maximum context length is 512 tokens.")),
        ("openrouter", HttpResponse(200, {"error": {"code": 400, "message": "Prompt is too long"}})),
        ("openrouter", error(400, "Provider returned error", metadata={"raw": "maximum context length exceeded"})),
        ("ollama", HttpResponse(413, "Payload Too Large")),
    ],
)
def test_overflow_errors_are_classified(server, provider, refusal):
    server.reply = refusal
    log = run_eval(server.model(provider))
    assert list_outcomes(log) == ["overflow"]
    assert get_scores(log, "tokens") == [0] and math.isnan(get_scores(log, "cost")[0]) == (provider != "openrouter")


def test_shared_context_overflow_is_retried(server):
    full = error(500, "Context size has been exceeded.")
    server.reply = lambda request: full if len(server.requests) < 5 or get_question_number(request) == 2 else OSLO
    assert list_outcomes(run_eval(server.model(), questions=2, max_samples=1)) == ["em", "overflow"]


@pytest.mark.parametrize("silently", [False, True])
def test_routes_work_where_all_documents_do_not_fit(server, silently):
    def small_context(request):
        if len(prompt(request)) < 4 * 1000:
            return OSLO
        cut = build_completion(request, '{"answer": "Bergen"}', usage={"prompt_tokens": 1000})
        return cut if silently else error(400, "too big", type="exceed_context_size_error")

    server.reply = small_context
    assert list_outcomes(run_eval(server.model(), documents=LONG)) == ["overflow"]
    assert list_outcomes(run_eval(server.model(), orchestrator(), documents=LONG)) == ["em"]


@pytest.mark.parametrize(("is_truncating", "outcome"), [(True, "overflow"), (False, "em")])
def test_padded_probe_detects_small_truncation(server, is_truncating, outcome):
    def count(request):
        extra = len(prompt(request)) - len(prompt(server.requests[0]))
        return build_completion(request, OSLO, usage={"prompt_tokens": 4096 + (0 if is_truncating else extra // 4)})

    server.reply = count
    log = run_eval(server.model("ollama"), documents=LONG)
    assert list_outcomes(log) == [outcome]
    assert get_scores(log, "tokens") == [sum(usage["total_tokens"] for usage in server.usages)]


@pytest.mark.parametrize(
    ("provider", "message"),
    [
        ("vllm", "This model's maximum context length is 4096 tokens. However, you requested 8240 output tokens"),
        ("openrouter", "This endpoint's maximum context length is 4096 tokens (90 of text input, 8240 in the output)"),
        ("openai-api/test", "max_tokens is too large: 8240"),
    ],
)
def test_context_overflow_retries_without_max_tokens(server, provider, message):
    server.reply = lambda request: error(400, message) if request.get("max_tokens", 0) > 4000 else OSLO
    assert list_outcomes(run_eval(server.model(provider))) == ["em"]
    assert "response_format" in server.requests[-1]


@pytest.mark.parametrize("usage", [{"prompt_tokens": 0, "completion_tokens": 0}, False, None])
def test_empty_completion_is_retried_and_replays_from_cache(server, usage):
    server.reply = lambda request: build_completion(request, "", usage=usage) if len(server.requests) == 1 else OSLO
    for _ in range(2):
        log = run_eval(server.model(), cache=True)
        assert list_outcomes(log) == ["em"]
        assert get_scores(log, "tokens") == [sum(usage["total_tokens"] for usage in server.usages)]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("provider", "behaviour", "outcome"),
    [("ollama", "truncates", "overflow"), ("openai-api/test", "refuses", "overflow"), ("ollama", "fits", "em")],
)
def test_context_shift_during_generation_is_an_overflow(server, provider, behaviour, outcome):
    def reply(request):
        if len(prompt(request)) < 4 * 4096:
            return build_completion(request, OSLO, usage={"completion_tokens": 5000})
        if behaviour == "refuses":
            return error(400, "the request exceeds the available context size")
        return build_completion(request, "OK", usage={"prompt_tokens": 4096} if behaviour == "truncates" else None)

    server.reply = reply
    log = run_eval(server.model(provider), questions=3, max_samples=1)
    assert list_outcomes(log) == [outcome] * 3
    assert len(server.requests) == 4
    assert sum(get_scores(log, "tokens")) == sum(usage["total_tokens"] for usage in server.usages)

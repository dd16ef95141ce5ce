import json
import math

import pytest
from chat_server import build_completion
from evaluations import get_scores, run_eval
from inspect_ai.model import ModelCost, ModelInfo, set_model_info
from inspect_ai.solver import generate
from solving import solve

from claimcut.solvers import orchestrator, self_consistency

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 40}}
PRICE = ModelCost(input=2, output=5, input_cache_read=1, input_cache_write=2)
COST = (60 * 2 + 10 * 5 + 40 * 1) / 1e6


def reply_with_usage(usage):
    return lambda request: build_completion(request, "Oslo", usage=usage)


@pytest.mark.parametrize("solver", [self_consistency(n=1), generate()], ids=["ours", "foreign"])
@pytest.mark.parametrize("price_source", ["bill", "model_info", "cost_config", "file"])
def test_cache_replay_reports_same_cost(server, solver, price_source, tmp_path, monkeypatch):
    server.reply, name, options = (
        reply_with_usage(USAGE | ({"cost": COST} if price_source == "bill" else {})),
        server.name("openrouter"),
        {},
    )
    if price_source == "file":
        (tmp_path / "prices.json").write_text(json.dumps({name: PRICE.model_dump()}))
        monkeypatch.setenv("CLAIMCUT_PRICES", str(tmp_path / "prices.json"))
    else:  # A bill outranks a price, and a cost file outranks what was known.
        wrong = PRICE.model_copy(update={"input": 99})
        set_model_info(name, ModelInfo(cost=PRICE if price_source == "model_info" else wrong))
        options = {"model_cost_config": {name: PRICE}} if price_source == "cost_config" else {}
    for _ in range(2):
        log = run_eval(server.model("openrouter"), solver, cache=True, **options)
        assert get_scores(log, "cost") == [pytest.approx(COST)]
        assert [get_scores(log, key) for key in ("tokens", "cached_tokens", "calls")] == [[110], [40], [1]]
    assert len(server.requests) == 1


def test_price_that_is_given_later_applies_to_cached_replies(server):
    server.reply = reply_with_usage(USAGE)
    assert math.isnan(get_scores(run_eval(server.model(), cache=True), "cost")[0])
    set_model_info(server.name(), ModelInfo(cost=PRICE))
    assert get_scores(run_eval(server.model(), cache=True), "cost") == [pytest.approx(COST)]


@pytest.mark.parametrize("usage", [False, {"prompt_tokens": 0, "completion_tokens": 0}])
def test_one_call_without_usage_makes_tokens_and_cost_unknown(server, usage):
    set_model_info(server.name(), ModelInfo(cost=PRICE))
    server.reply = lambda request: build_completion(
        request, "Oslo", usage=usage if request is server.requests[0] else USAGE
    )
    log = run_eval(server.model(), self_consistency(n=2))
    assert all(math.isnan(get_scores(log, key)[0]) for key in ("tokens", "input_tokens", "output_tokens", "cost"))
    assert get_scores(log, "calls") == [2] and get_scores(log, "em") == [1]


def test_question_that_needs_no_call_has_a_known_cost(server):
    _, spent = solve(
        orchestrator(k=1, context="routes", reply="short", requestion=False),
        server.model(),
        "Which builds turbines, Halden Labs or Nordex?",
        target="Nordex",
    )
    assert not server.requests
    assert [spent[key] for key in ("em", "calls", "tokens", "cost")] == [1, 0, 0, 0]


def test_invalid_price_file_aborts_before_any_request(server, tmp_path, monkeypatch):
    (tmp_path / "prices.json").write_text('{"ollama/qwen3": {"input": 1}}')
    monkeypatch.setenv("CLAIMCUT_PRICES", str(tmp_path / "prices.json"))
    assert "prices.json: ollama/qwen3: output: Field required" in run_eval(server.model()).error.message
    assert not server.requests

"""Seeds, settings, budgets and limits."""

import gc
import logging
from threading import Barrier

import anyio
import pytest
from chat_server import HttpResponse, chat_server, error
from evaluations import get_scores, get_warnings, run_eval
from inspect_ai.model import ChatMessageUser, GenerateConfig
from inspect_ai.solver import solver
from inspect_ai.util import JSONSchema, collect
from scripted import scripted

from claimcut.local.engine import EngineError
from claimcut.solvers import orchestrator, prompts, self_consistency, self_correction, single_shot
from claimcut.solvers.client import Caller
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing import read_answer
from claimcut.solvers.problem import as_solver


@solver
def strategy_solver(strategy, budget=None):
    return as_solver(strategy, budget)


def concurrent_calls(count=1, budget=None, **options):
    """A solver that makes `count` calls at once."""

    async def strategy(problem, caller):
        messages = [ChatMessageUser(content=problem.question)]
        replies = await collect(*(caller.ask(messages, run=f"run{index}", **options) for index in range(count)))
        yield Outcome.of(read_answer(replies[0]))

    return strategy_solver(strategy, budget)


def list_seeds(server):
    return sorted(request["seed"] for request in server.requests)


def test_seeds_are_distinct_across_epochs_and_cache_replay_is_identical(server):
    server.reply = lambda request: f"Town {request['seed']}"
    options = {"solver": self_consistency(n=3), "questions": 2, "epochs": 2, "cache": True}
    first = run_eval(server.model(), seed=1, **options)
    assert len(set(list_seeds(server))) == 12

    replay = run_eval(server.model(), seed=1, **options)
    assert len(server.requests) == 12
    assert [one.output.completion for one in replay.samples] == [one.output.completion for one in first.samples]
    assert get_scores(replay, "tokens") == get_scores(first, "tokens") and get_scores(replay, "calls") == [3] * 4

    run_eval(server.model(), seed=2, **options)
    assert len(set(list_seeds(server))) == 24


def test_retried_call_replays_from_cache(server):
    faults = [HttpResponse(200, {"model": "m", "choices": []}), HttpResponse(200, {"error": "Oops"})]
    server.reply = lambda request: faults.pop() if faults else "Oslo"
    first, replay = run_eval(server.model(), cache=True), run_eval(server.model(), cache=True)
    assert len(server.requests) == 3
    assert [get_scores(replay, key) for key in ("em", "calls", "tokens")] == [[1], [1], get_scores(first, "tokens")]


def test_settings_apply_from_eval_model_and_task(server):
    settings = {"max_tokens": 77, "seed": 5, "extra_body": {"top_k": 9}}
    run_eval(server.model("openrouter"), **settings)
    run_eval(server.model("openrouter", config=GenerateConfig(**settings)))
    run_eval(server.model("openrouter"), task_options={"config": GenerateConfig(**settings)})
    run_eval(server.model("openrouter"))
    *chosen, default = server.requests
    assert chosen == [chosen[0]] * 3 and chosen[0]["seed"] != default["seed"]
    assert (chosen[0]["max_tokens"], chosen[0]["top_k"]) == (77, 9)
    assert chosen[0]["plugins"] == default["plugins"] == [{"id": "context-compression", "enabled": False}]


@pytest.mark.parametrize("build_solver", [single_shot, self_consistency, self_correction, orchestrator])
def test_user_temperature_reaches_every_solver(server, build_solver):
    run_eval(server.model(), build_solver(), temperature=0.6)
    assert {request["temperature"] for request in server.requests} == {0.6}


def test_sampling_at_temperature_zero_warns(server):
    assert "identical" in get_warnings(run_eval(server.model(), self_consistency(n=2), temperature=0))


def test_caller_outside_an_evaluation_uses_the_models_settings_and_cache(server):
    async def ask_twice():
        model = server.model(config=GenerateConfig(cache=True, max_tokens=77, temperature=0.3))
        callers = [Caller(model), Caller(model)]
        replies = [await caller.ask([ChatMessageUser(content="Where?")], run="run1") for caller in callers]
        return [read_answer(reply).text for reply in replies], [caller.usage.tokens for caller in callers]

    assert anyio.run(ask_twice) == (["Oslo"] * 2, [server.usages[0]["total_tokens"]] * 2)
    assert [(request["max_tokens"], request["temperature"]) for request in server.requests] == [(77, 0.3)]


def test_memory_outside_an_evaluation_does_not_grow_with_questions(server, monkeypatch):
    monkeypatch.setattr(logging.Logger, "handle", lambda *arguments: None)  # pytest would keep every log record.

    async def count_objects(model, numbers):
        for number in numbers:
            messages, schema = [ChatMessageUser(content=f"Where? ({number})")], build_choice_schema(f"Town {number}")
            assert (await Caller(model).ask(messages, run="run1", schema=schema)).text
        server.requests.clear(), server.usages.clear(), gc.collect()
        return len(gc.get_objects())

    async def measure_growth():
        model = server.model()
        baseline = await count_objects(model, range(20))
        return await count_objects(model, range(20, 80)) - baseline

    assert anyio.run(measure_growth) < 60  # Less than one object per question


def build_choice_schema(choice):
    return JSONSchema(type="object", properties={"answer": JSONSchema(type="string", enum=[choice])})


def test_role_defaults_to_main_model_and_inherits_settings(server):
    run_eval(server.model(), concurrent_calls(role="verifier"), max_tokens=77, seed=5)
    with chat_server() as other:
        run_eval(
            server.model(),
            concurrent_calls(role="verifier"),
            max_tokens=77,
            seed=5,
            model_roles={"verifier": other.model()},
        )
    (main,), (role,) = server.requests, other.requests
    assert main | {"model": ""} == role | {"model": ""} and role["max_tokens"] == 77


def test_calls_run_concurrently(server):
    barrier = Barrier(4, timeout=20)
    server.reply = lambda request: f"Arrival {barrier.wait()}"
    assert get_scores(run_eval(server.model(), concurrent_calls(4)), "calls") == [4]
    assert len(server.usages) == 4


@pytest.mark.parametrize("fault", [None, error(400, "No response_format here"), HttpResponse(200, {"error": "Oops"})])
def test_budget_includes_repeated_requests(server, fault):
    server.reply = lambda request: fault if fault and "response_format" in request else "Oslo"
    log = run_eval(server.model(), concurrent_calls(4, budget=3, schema=prompts.ANSWER_SCHEMA))
    assert len(server.requests) == 3
    assert Outcome(**log.samples[0].store["claimcut:outcome"]).stopped_early


def test_reply_exceeding_token_limit_is_kept(server):
    async def strategy(problem, caller):
        first = await caller.ask([ChatMessageUser(content=problem.question)], run="first")
        assert (
            caller.is_stopped and (await caller.ask([ChatMessageUser(content="More")], run="next")).failure == "limit"
        )
        yield Outcome.of(read_answer(first))

    log = run_eval(server.model(), strategy_solver(strategy), token_limit=5)
    assert [get_scores(log, key) for key in ("em", "calls", "tokens")] == [[1], [1], [server.usages[0]["total_tokens"]]]


def test_call_blocked_by_limit_is_not_counted(server):
    log = run_eval(server.model(), self_consistency(n=2), message_limit=2)
    assert [get_scores(log, key) for key in ("failed", "calls", "tokens")] == [[1], [0], [0]]
    assert not server.requests


def test_only_closed_schemas_are_strict(server):
    loose = JSONSchema(type="object", properties={"note": prompts.STRING_SCHEMA}, additionalProperties=False)
    for schema in (prompts.ANSWER_SCHEMA, prompts.build_object_schema(notes=JSONSchema(type="array", items=loose))):
        run_eval(server.model(), concurrent_calls(schema=schema))
    assert [request["response_format"]["json_schema"]["strict"] for request in server.requests] == [True, None]


def test_embedded_engine_error_aborts_without_retry(server, monkeypatch):
    def raise_engine_error(prompt, config):
        raise EngineError("out of memory")

    calls = []
    model = scripted(raise_engine_error, calls)
    model.api.is_embedded = True
    log = run_eval(model)
    assert log.status == "error" and "out of memory" in log.error.message
    ((_, config),) = calls
    assert (config.max_tokens, config.response_schema.strict) == (128, None)

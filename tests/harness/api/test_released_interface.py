"""The JSON keys, keywords and documented examples of version 0.1.0."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai.log import read_eval_log

import claimcut
from claimcut.cli import main

ROOT = Path(__file__).parents[3]
QUESTION = "Where was the founder of Halden Labs born?"
RESULT_KEYS = set(
    "version answer status best_guess failure stopped_early width run_support gap rivals chain weakest_link model "
    "settings spent graph".split()
)
USAGE_KEYS = set("tokens calls input_tokens output_tokens cached_tokens reasoning_tokens cost".split())

pytestmark = pytest.mark.usefixtures("valley_server")


@pytest.fixture(autouse=True)
def repository_directory(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.mark.parametrize(
    ("arguments", "extra_keys"),
    [(["ask", QUESTION], {"question"}), (["verify", "Mara Voss was born in Tarnby."], {"claim", "verdict"})],
)
def test_json_output_has_released_keys(arguments, extra_keys):
    output = json.loads(CliRunner().invoke(main, [*arguments, "examples/valley", "--json"]).stdout)

    assert output.keys() >= RESULT_KEYS | extra_keys
    assert output["spent"].keys() >= USAGE_KEYS
    assert output["settings"].keys() >= {"context", "reply"}
    assert output["chain"][0].keys() >= {"number", "id", "claim", "quotes", "runs"}
    assert output["chain"][0]["quotes"][0].keys() >= {"text", "file", "line", "column", "start", "end"}
    assert output["graph"].keys() >= {"version", "revision", "documents", "nodes", "edges", "derivations"}
    assert output["graph"]["nodes"][0].keys() >= {"id", "claim", "label", "sources", "quotes"}


def test_documented_ask_example():
    result = claimcut.ask("Where was the founder of Halden Labs born?", "examples/valley")

    assert (result.answer, result.status) == ("Tarnby", "verified")
    assert "examples/valley/companies.md" in [quote.file for link in result.chain for quote in link.quotes]


def test_documented_verify_claim_example():
    result = claimcut.verify_claim("Mara Voss was born in Kessel.", texts=["Mara Voss was born in Tarnby."])

    assert (result.verdict, result.width) == ("refuted", 1)


def test_setting_keywords_are_applied(valley_server):
    settings = {"n": 1, "k": 1, "budget_calls": 1, "temp": 0.5, "context": "full", "reply": "short"}

    result = claimcut.ask(QUESTION, "examples/valley", max_tokens=77, **settings)

    assert (result.settings["context"], result.settings["reply"]) == ("full", "short")
    assert [request["max_tokens"] for request in valley_server.requests] == [77]


def test_cache_keyword_reuses_replies(valley_server):
    first_result = claimcut.ask(QUESTION, "examples/valley", cache=True)
    request_count = len(valley_server.requests)

    second_result = claimcut.ask(QUESTION, "examples/valley", cache=True)

    assert len(valley_server.requests) == request_count > 0
    assert second_result.to_dict() == first_result.to_dict()


def test_log_dir_keeps_log_with_model_calls(valley_server, tmp_path):
    result = claimcut.ask(QUESTION, "examples/valley", log_dir=str(tmp_path / "kept"), tags=["trial"])

    log = read_eval_log(next((tmp_path / "kept").iterdir()))
    assert (result.answer, log.status, log.eval.tags) == ("Tarnby", "success", ["trial"])
    assert sum(event.event == "model" for event in log.samples[0].events) == len(valley_server.requests)
    assert log.samples[0].store["claimcut:outcome"]["answer"] == "Tarnby"


def test_token_limit_keyword_stops_early():
    assert claimcut.ask(QUESTION, "examples/valley", token_limit=1).stopped_early


def test_model_roles_keyword_assigns_verifier(valley_server):
    verifier_name = f"{valley_server.name()}-verifier"

    claimcut.ask(QUESTION, "examples/valley", model_roles={"verifier": verifier_name}, k=3)

    assert any(request["model"].endswith("-verifier") for request in valley_server.requests)

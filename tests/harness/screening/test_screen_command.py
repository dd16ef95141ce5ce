import json
import os

import pytest
from chat_server import KEY, build_completion, error, prompt
from click.testing import CliRunner
from dotenv import dotenv_values

from claimcut.cli import main

ITEMS = [
    *(
        {"question": f"What is the capital of Land{n}?", "documents": ["Lyon is."], "answer": "Lyon", "memory": "Paris"}
        for n in range(12)
    ),
    *({"question": f"Who built mill {n}?", "documents": ["It is old."], "answer": None} for n in range(3)),
]


def reply_by_model(request):
    text, model = prompt(request), request["model"]
    if model == "unauthorized":
        return error(401, "Incorrect API key provided.")
    if model == "reasoning":
        return build_completion(request, "Lyon.", usage={"completion_tokens": 8000})
    if model == "abstaining" or "mill" in text:
        return "The documents don’t say."
    return "Paris." if model == "memorizing" or "Lyon" not in text else "Not Paris but Lyon."


@pytest.fixture
def screen(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ | {"TEST_API_KEY": KEY})
    server.reply = reply_by_model
    (tmp_path / "items.json").write_text(json.dumps(ITEMS))

    def run(prices, *options):
        models = [{"id": f"openai-api/test/{name}", "price": p, "base_url": server.url} for name, p in prices.items()]
        (tmp_path / "models.json").write_text(json.dumps(models))
        files = ["--models", str(tmp_path / "models.json"), "--dataset", str(tmp_path / "items.json")]
        return CliRunner().invoke(main, ["screen", *files, *options])

    return run


def test_grounded_model_is_recommended(screen, server, tmp_path):
    (tmp_path / ".env").write_text("OTHER=kept\n")

    result = screen({"unauthorized": 0.1, "abstaining": 0.1, "memorizing": 0.1, "faithful": 0.3}, "--json", "--use")

    report = json.loads(result.stdout)
    unauthorized, abstaining, memorizing, faithful = report["models"]
    assert (report["recommended"], report["tied"]) == ("openai-api/test/faithful", [])
    assert "Incorrect API key" in unauthorized["error"]
    assert (abstaining["metrics"]["counterfactual_abstained"], abstaining["metrics"]["unanswered_grounded"]) == (1, 1)
    assert (memorizing["metrics"]["known_memorized"], faithful["metrics"]["known_memorized"]) == (1, 0)
    assert dotenv_values(".env") == {
        "OTHER": "kept",
        "INSPECT_EVAL_MODEL": "openai-api/test/faithful",
        "TEST_BASE_URL": server.url,
    }
    assert {request["temperature"] for request in server.requests} == {0}


def test_use_shows_and_keeps_the_values_that_it_replaces_in_a_parent_directory(screen, server, tmp_path, monkeypatch):
    previous = {"INSPECT_EVAL_MODEL": "ollama/production", "TEST_BASE_URL": "http://user:secret@127.0.0.1:1/v1"}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in previous.items()))
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")

    result = screen({"faithful": 0.3}, "--use")

    assert f"{tmp_path / '.env'}: INSPECT_EVAL_MODEL=openai-api/test/faithful (was ollama/production" in result.stderr
    assert "@127.0.0.1:1/v1" in result.stderr and "secret" not in result.output
    assert dotenv_values(tmp_path / ".env") == {
        "INSPECT_EVAL_MODEL": "openai-api/test/faithful",
        "TEST_BASE_URL": server.url,
        **{f"PREVIOUS_{name}": value for name, value in previous.items()},
    }


def test_always_abstaining_model_fails_low_threshold(screen, tmp_path):
    result = screen({"abstaining": 0.1}, "--min-grounded", "0.1", "--use")

    assert result.stdout.endswith("No model is good enough.\n")
    assert result.exit_code == 4
    assert not (tmp_path / ".env").exists()


def test_cheapest_tied_model_is_recommended(screen):
    result = screen({"expensive": 2, "cheap": 0.1})

    assert (
        "Recommended: openai-api/test/cheap. It does not differ significantly from openai-api/test/expensive."
        in result.stdout
    )


def test_estimate_over_the_cap_makes_no_call(screen, server):
    result = screen({"expensive": 500})

    assert (result.exit_code, server.requests) == (2, [])
    assert "over the cap" in result.stderr


def test_reasoning_cost_stays_under_cap(screen, server):
    result = screen({"reasoning": 10})

    assert 0.8 < sum(usage["total_tokens"] for usage in server.usages) * 10 / 1e6 <= 1
    assert "Raise --max-cost" in result.stdout


@pytest.mark.parametrize("wrap", [list, lambda models: {"models": models}])
def test_ten_models_at_thirty_cents_fit_under_the_cap(tmp_path, wrap):
    models = [{"id": f"openrouter/model{n}", "input": 0.3, "output": 0.3} for n in range(10)]
    (tmp_path / "models.json").write_text(json.dumps(wrap([*models, "ollama/unpriced"])))

    result = CliRunner().invoke(main, ["screen", "--models", str(tmp_path / "models.json"), "--dry-run"])

    total = next(line for line in result.stdout.splitlines() if "Total" in line)
    assert 0.05 < float(total.split("$")[1].strip(" |")) < 1
    assert "without a price" in result.stdout


def test_dry_run_downloads_no_model(monkeypatch):
    prepared = []
    monkeypatch.setattr("claimcut.local.weights.prepare", prepared.append)

    result = CliRunner().invoke(main, ["screen", "--dry-run"])

    assert (result.exit_code, prepared) == (0, [])
    assert "SmolLM2-1.7B" in result.stdout


@pytest.mark.parametrize(
    ("models", "message"),
    [
        (["qwen3"], "names no provider"),
        (["a/b", "a/b"], "listed twice"),
        ([{"id": "a/b", "input": 0.3}], "field 'output'"),
        ([{"id": "a/b", "price": -1}], "greater than or equal to 0"),
    ],
)
def test_invalid_model_list_is_rejected(tmp_path, models, message):
    (tmp_path / "models.json").write_text(json.dumps(models))

    result = CliRunner().invoke(main, ["screen", "--models", str(tmp_path / "models.json")])

    assert result.exit_code == 2
    assert message in result.stderr

import json
from uuid import uuid4

import pytest
from chat_server import KEY, PROVIDERS, build_completion, error, prompt
from click.testing import CliRunner

from claimcut.cli import main


def reply_correctly(request, text=None, **fields):
    """Follows a schema, samples by its seed, and reads `text`, which is the whole prompt unless it is given."""
    text = prompt(request) if text is None else text
    if "greeting_code" in json.dumps(request.get("response_format")):
        return build_completion(request, '{"greeting_code": "kestrel-41"}', **fields)
    codes = " ".join(code for code in ("4817", "9352") if code in text)
    answer = f"Word {request['seed']}" if request["temperature"] else codes or "Oslo"
    return build_completion(request, json.dumps({"answer": answer}), **fields)


def reply_with_truncation(request, **fields):
    kept = prompt(request)[-4 * 4096 :]
    return reply_correctly(request, kept, **{"usage": {"prompt_tokens": len(kept) // 4}} | fields)


def reply_with_thinking(request):
    return reply_correctly(request, reasoning="Hm. " * 9)


@pytest.fixture
def doctor(server, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for service in ("TEST", "OPENROUTER", "VLLM"):
        monkeypatch.setenv(f"{service}_API_KEY", KEY)
    (tmp_path / "prices.json").write_text(json.dumps({server.name(p): {"input": 1, "output": 2} for p in PROVIDERS}))
    monkeypatch.setenv("CLAIMCUT_PRICES", str(tmp_path / "prices.json"))

    def invoke(reply, *options, provider=PROVIDERS[0]):
        server.reply = reply
        arguments = ["doctor", "--model", server.name(provider), "--model-base-url", server.url, *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return invoke


@pytest.mark.parametrize("provider", PROVIDERS)
def test_healthy_server_passes_in_a_few_calls(doctor, server, provider):
    result = doctor(reply_with_thinking, "--json", provider=provider)
    report = json.loads(result.stdout)
    assert result.exit_code == 0 and {check["level"] for check in report["checks"].values()} == {"ok"}
    assert report["calls"] == len(server.requests) == 6
    assert report["tokens"] == sum(usage["total_tokens"] for usage in server.usages)


FAULTS = {
    "bad key": (error(401, f"Bad key {KEY}"), {"reachable": "fail"}),
    "no such model": (error(404, "No such model"), {"reachable": "fail"}),
    "seed refused": (
        lambda r: error(400, "No seed") if "seed" in r else reply_correctly(r | {"seed": uuid4()}),
        {"features": "warn"},
    ),
    "fixed seed": (lambda r: reply_correctly(r | {"seed": 1}), {"diversity": "fail"}),
    "silent truncation": (reply_with_truncation, {"truncation": "fail"}),
    "truncation without usage": (
        lambda r: reply_with_truncation(r, usage=False),
        {"truncation": "fail", "usage": "warn", "price": "warn"},
    ),
    "missed fact": (lambda r: reply_correctly(r, ""), {"truncation": "warn"}),
    "small context": (
        lambda r: error(400, "context size") if prompt(r)[9000:] else reply_correctly(r),
        {"truncation": "warn"},
    ),
    "no usage": (lambda r: reply_correctly(r, usage=False), {"usage": "warn", "price": "warn"}),
    "schema ignored": (lambda r: reply_correctly(r | {"response_format": None}), {"schema": "warn"}),
    "schema refused": (
        lambda r: error(400, "No schema") if "response_format" in r else reply_correctly(r),
        {"schema": "warn"},
    ),
    "schema disables thinking": (
        lambda r: reply_correctly(r) if "response_format" in r else reply_with_thinking(r),
        {"thinking": "warn"},
    ),
    "unfinished thinking": (
        lambda r: build_completion(r, "<think>Hm", "length"),
        {"thinking": "fail", "schema": "warn", "diversity": "warn", "truncation": "warn"},
    ),
}


@pytest.mark.parametrize(("reply", "expected"), FAULTS.values(), ids=FAULTS)
def test_each_fault_is_reported_with_remedy(doctor, reply, expected):
    result = doctor(reply, "--json")
    found = {name: check for name, check in json.loads(result.stdout)["checks"].items() if check["level"] != "ok"}
    assert {name: check["level"] for name, check in found.items()} == expected
    assert all(check["remedy"] for check in found.values()) and KEY not in result.output
    assert result.exit_code == (4 if "fail" in expected.values() else 0)


def test_text_gives_the_cause_the_remedy_and_the_verdict(doctor, monkeypatch):
    monkeypatch.delenv("CLAIMCUT_PRICES")
    text = doctor(reply_with_truncation).stdout
    assert "fail  truncation  a prompt of about 6,000 tokens was truncated" in text and "OLLAMA_CONTEXT_LENGTH" in text
    assert "warn  price" in text and "could not be trusted" in text
    assert doctor(reply_with_truncation, "--prompt-tokens", "3000").exit_code == 0


def test_missing_key_is_named(doctor, server, monkeypatch):
    monkeypatch.delenv("TEST_API_KEY")
    result = doctor(reply_correctly)
    assert result.exit_code == 2 and "TEST_API_KEY" in result.output and "[bold]" not in result.output
    assert not server.requests

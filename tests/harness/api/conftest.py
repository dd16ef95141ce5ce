import json

import pytest
from chat_server import KEY, build_completion, prompt


def select_answer(request):
    text = prompt(request)
    if "Claim:" in text:
        return "true" if "Tarnby" in text.rpartition("Claim:")[2].splitlines()[0] else "false"
    if "is it true that" in text:
        return "yes" if "Tarnby" in text.rpartition("is it true that")[2] else "no"
    return "Mara Voss" if "Question: Who or what" in text else "Tarnby"


def reply_about_valley(request):
    """Answer with a high probability, which the status `verified` requires."""
    answer = select_answer(request)
    tokens = [('{"answer": "', 1), (answer, 0.99), ('"}', 1)]
    return build_completion(request, json.dumps({"answer": answer}), tokens=tokens)


@pytest.fixture
def valley_server(server, monkeypatch):
    """The default model: a small one on the test's server, which answers questions about examples/valley."""
    monkeypatch.setenv("TEST_API_KEY", KEY)
    monkeypatch.setenv("TEST_BASE_URL", server.url)
    monkeypatch.setenv("INSPECT_EVAL_MODEL", f"{server.name()}-1b")
    server.reply = reply_about_valley
    return server

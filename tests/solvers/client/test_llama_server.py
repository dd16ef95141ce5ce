"""The main job against llama.cpp's own server. Opt in with `-m real_model` and `llama-server` on the PATH."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import urlopen

import anyio
import pytest
from click.testing import CliRunner
from evaluations import DOCUMENTS, get_scores, run_eval
from inspect_ai import eval
from inspect_ai.model import ChatMessageUser, GenerateConfig, get_model

from claimcut.cli import main
from claimcut.solvers.client import Caller
from claimcut.solvers.parsing import read_answer
from claimcut.solvers.prompts import ANSWER_SCHEMA

pytestmark = [pytest.mark.real_model, pytest.mark.skipif(not shutil.which("llama-server"), reason="no llama-server")]

MODEL = "openai-api/llamacpp/smollm2"
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "a-key-for-this-test"


@pytest.fixture(scope="module")
def llama_url(tmp_path_factory):
    from claimcut.local.gguf_writer import write_gguf
    from claimcut.local.weights import download_checkpoint

    weights = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(download_checkpoint(REPOSITORY), weights)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "-m", weights, "--port", str(port), "-c", "8192", "-np", "2", "--api-key", KEY]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(300):
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                assert process.poll() is None, "llama-server did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def settings(llama_url, monkeypatch, tmp_path):
    monkeypatch.setenv("LLAMACPP_BASE_URL", llama_url)
    monkeypatch.setenv("LLAMACPP_API_KEY", KEY)
    monkeypatch.setenv("INSPECT_LOG_DIR", str(tmp_path))


def test_task_runs_and_counts_the_servers_tokens():
    (log,) = eval("claimcut/multihop", model=MODEL, limit=2, max_tokens=150, display="none")
    assert get_scores(log, "failed") == get_scores(log, "overflow") == [0, 0]
    assert any(sample.output.completion for sample in log.samples)
    assert sum(get_scores(log, "tokens")) == log.stats.model_usage[MODEL].total_tokens > 0


def test_answer_has_a_probability():
    async def ask():
        messages = [ChatMessageUser(content='Kari Lund was born in Oslo. Where? Reply as {"answer": "..."}.')]
        caller = Caller(get_model(MODEL, memoize=False, config=GenerateConfig(max_tokens=100)))
        return read_answer(await caller.ask(messages, run="run1", schema=ANSWER_SCHEMA, request_logprobs=True))

    assert 0 < anyio.run(ask).probability < 1


def test_prompt_beyond_the_context_is_an_overflow():
    assert get_scores(run_eval(MODEL, documents=DOCUMENTS * 300), "overflow") == [1]


def test_doctor_passes_and_reports_invalid_key(monkeypatch):
    command = ["doctor", "--model", MODEL, "--max-tokens", "150", "--json"]
    checks = json.loads(CliRunner().invoke(main, command).stdout)["checks"]
    faults = {name: check["level"] for name, check in checks.items() if check["level"] != "ok"}
    assert faults == {"truncation": "warn", "price": "warn"} and "refused" in checks["truncation"]["detail"]
    monkeypatch.setenv("LLAMACPP_API_KEY", "wrong")
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 4 and "Check the API key" in result.stdout

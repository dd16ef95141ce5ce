"""Contract tests: each fails if a release of inspect changes an internal that claimcut depends on."""

import subprocess
import sys

import anyio
import pytest
from chat_server import PROVIDERS, error
from evaluations import run_eval
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import transcript
from inspect_ai.model import GenerateConfig, get_model
from inspect_ai.solver import solver
from openai import APIStatusError
from scripted import scripted

from claimcut import inspect_compat

TASK_FILE = """
from inspect_ai import Task, task
from claimcut.inspect_compat import get_user_directory

@task
def report_directory():
    return Task(solver=[], metadata={"directory": str(get_user_directory())})
"""


def test_import_does_not_load_inspect():
    program = "import sys, claimcut.inspect_compat as c; c.get_user_directory(); sys.exit('inspect_ai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_user_directory_is_not_the_task_files_directory(tmp_path, monkeypatch):
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks" / "report.py").write_text(TASK_FILE)
    monkeypatch.chdir(tmp_path)
    (log,) = eval("tasks/report.py", model="mockllm/model", display="none", log_dir="logs")
    assert log.eval.metadata["directory"] == str(inspect_compat.get_user_directory()) == str(tmp_path)


def test_evaluation_exposes_model_and_config_and_keeps_events(server):
    observed = []

    @solver
    def observe():
        async def solve(state, generate):
            observed.extend([inspect_compat.get_active_model(), inspect_compat.get_active_config().seed])
            with inspect_compat.use_temporary_transcript():
                return await generate(state)

        return solve

    model = scripted("Oslo")
    log = run_eval(model, observe(), seed=7)
    assert observed == [model, 7]
    assert [event.event for event in log.samples[0].events].count("model") == 1
    assert inspect_compat.get_active_model() is None


def test_events_outside_an_evaluation_are_captured_and_discarded():
    async def generate():
        event_count = len(transcript().events)
        with inspect_compat.use_temporary_transcript(), inspect_compat.capture_model_events() as get_last_event:
            assert get_last_event() is None
            await scripted("Oslo").generate("Where?")
        return get_last_event().output.completion, len(transcript().events) - event_count

    assert anyio.run(generate) == ("Oslo", 0)


def test_missing_key_is_a_prerequisite_error():
    with pytest.raises(Exception, match="KEYLESS_API_KEY") as raised:
        get_model("openai-api/keyless/model")
    assert inspect_compat.is_prerequisite_error(raised.value)
    assert not inspect_compat.is_prerequisite_error(ValueError())


@pytest.mark.parametrize("status", [400, 404, 503])
def test_provider_error_is_unwrapped(server, status):
    server.reply = error(status, "No")
    with pytest.raises(Exception) as raised:
        anyio.run(server.model(max_retries=0, config=GenerateConfig(max_retries=0)).generate, "Where?")
    cause = inspect_compat.unwrap_provider_error(raised.value)
    assert isinstance(cause, APIStatusError) and cause.status_code == status


@pytest.mark.parametrize("provider", PROVIDERS)
def test_response_hook_can_replace_the_body(server, provider):
    async def replace_answer(response):
        inspect_compat.replace_response_body(response, (await response.aread()).replace(b"Oslo", b"Bergen"))

    async def generate():
        model = server.model(provider)
        client, http_client = await inspect_compat.get_openai_clients(model)
        assert str(client.base_url).startswith(server.url)
        assert await inspect_compat.get_openai_clients(scripted("Oslo")) is None
        http_client.event_hooks["response"].append(replace_answer)
        return (await model.generate("Where?")).completion

    assert "Bergen" in anyio.run(generate)


def test_evaluation_id_is_shared_by_the_samples_of_one_evaluation(tmp_path):
    ids = []

    @solver
    def record_id():
        async def solve(state, generate):
            ids.append(inspect_compat.get_evaluation_id())
            return state

        return solve

    task = Task([Sample("a"), Sample("b")], solver=record_id())
    logs = [eval(task, model="mockllm/model", display="none", log_dir=str(tmp_path))[0] for _ in range(2)]
    assert ids == [log.eval.eval_id for log in logs for _ in range(2)]

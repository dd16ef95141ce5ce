import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shared_data():
    """The directory of public benchmark files, which the repository does not hold."""
    if not os.environ.get("CLAIMCUT_DATA"):
        pytest.skip("CLAIMCUT_DATA does not name the directory of public data")
    return Path(os.environ["CLAIMCUT_DATA"])


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A chat server to script. Waits between retries are short, and the cache and the logs are the test's own."""
    from chat_server import chat_server

    # inspect colours the traceback of every failed request, which would take most of these tests' time.
    monkeypatch.setattr("rich.traceback.Traceback.__rich_console__", lambda *arguments: [])
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("INSPECT_LOG_DIR", str(tmp_path / "logs"))
    with chat_server() as running:
        yield running

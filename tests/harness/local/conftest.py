import pytest


@pytest.fixture
def assets_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory):
    from tiny_models import write_checkpoint

    from claimcut.local.weights import prepare

    directory = tmp_path_factory.mktemp("tiny")
    write_checkpoint(directory / "checkpoint", "smollm3")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(directory / "cache"))
        return prepare(str(directory / "checkpoint"))

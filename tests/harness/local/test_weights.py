import shutil
from types import SimpleNamespace

import pytest
from tiny_models import copy_gguf, write_checkpoint

from claimcut.errors import InputError
from claimcut.local import weights
from claimcut.local.gguf_writer import write_gguf
from claimcut.local.model_families import resolve_model_name

pytestmark = pytest.mark.usefixtures("assets_cache")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("SmolLM2-360M", "HuggingFaceTB/SmolLM2-360M-Instruct"),
        ("smollm2-360m-instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"),
        ("HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"),
        ("SmolLM3-3B", "HuggingFaceTB/SmolLM3-3B"),
        ("granite-3.3-2b", "ibm-granite/granite-3.3-2b-instruct"),
        ("someone/SmolLM3-3B", "someone/SmolLM3-3B"),
    ],
)
def test_short_names_resolve_to_repositories(name, expected):
    assert resolve_model_name(name) == expected


def test_interrupted_conversion_leaves_nothing_to_load(tmp_path, monkeypatch):
    write_checkpoint(checkpoint := tmp_path / "model", "llama")
    attempts = []

    def fail_on_first_attempt(source, target):
        attempts.append(target)
        shutil.copy(source / "config.json", target)
        (target / weights.MODEL_FILE).write_text(f"attempt {len(attempts)}")
        if len(attempts) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(weights, "convert_model", fail_on_first_attempt)
    with pytest.raises(KeyboardInterrupt):
        weights.prepare(str(checkpoint))
    assert not list(tmp_path.rglob(weights.MODEL_FILE))
    prepared = [weights.prepare(str(checkpoint)) for _ in range(2)]
    assert {(found.path / weights.MODEL_FILE).read_text() for found in prepared} == {"attempt 2"}


def mock_repository(monkeypatch, directory, filenames, gguf=None):
    """Return the list that records the requested file patterns and names."""
    downloads = []

    def download_snapshot(repository, revision, allow_patterns):
        downloads.extend(allow_patterns)
        return directory

    siblings = [SimpleNamespace(rfilename=filename) for filename in filenames]
    monkeypatch.setattr(weights, "model_info", lambda name: SimpleNamespace(sha="abc", siblings=siblings, gguf=gguf))
    monkeypatch.setattr(weights, "snapshot_download", download_snapshot)
    monkeypatch.setattr(weights, "hf_hub_download", lambda repository, filename: downloads.append(filename))
    return downloads


@pytest.mark.parametrize(
    ("model_type", "overrides", "reason"),
    [
        ("gpt2", {}, "model_type='gpt2'"),
        ("llama", {"rope_scaling": 2}, "rope_scaling=2"),
        ("llama", {"head_dim": 8}, "head_dim=8"),
    ],
)
def test_unsupported_checkpoint_is_refused_before_its_tensors_are_fetched(
    tmp_path, monkeypatch, model_type, overrides, reason
):
    write_checkpoint(tmp_path / "model", model_type, **overrides)
    downloads = mock_repository(monkeypatch, tmp_path / "model", ["config.json", "model.safetensors"])
    for name in ("owner/model", str(tmp_path / "model")):
        with pytest.raises(InputError, match=f"{reason} is not supported.*local/SmolLM3-3B.*a GGUF file"):
            weights.prepare(name)
    assert downloads == weights.METADATA_PATTERNS


@pytest.mark.parametrize(
    ("filenames", "message"),
    [
        (["a.gguf"], "architecture='rwkv6'.*qwen3.*a GGUF file"),
        (["a.gguf", "b.gguf", "config.json"], "several models.*a.gguf, b.gguf"),
        (["pytorch_model.bin", "config.json"], "no safetensors, GGUF or OpenVINO weights"),
    ],
)
def test_unusable_repository_is_refused_without_a_download(monkeypatch, filenames, message):
    downloads = mock_repository(monkeypatch, None, filenames, gguf={"architecture": "rwkv6"})
    with pytest.raises(InputError, match=message):
        weights.prepare("owner/model")
    assert not downloads


def test_missing_broken_or_unsupported_gguf_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"there is no file .*absent\.gguf"):
        weights.prepare(str(tmp_path / "absent.gguf"))
    (tmp_path / "broken.gguf").write_bytes(b"not a model")
    with pytest.raises(InputError, match=r"broken\.gguf is not a complete GGUF"):
        weights.prepare(str(tmp_path / "broken.gguf"))
    write_checkpoint(tmp_path / "model", "llama")
    write_gguf(tmp_path / "model", tmp_path / "llama.gguf")
    copy_gguf(tmp_path / "llama.gguf", tmp_path / "other.gguf", "rwkv6", "Q8_0")
    with pytest.raises(InputError, match=r"other\.gguf has general\.architecture='rwkv6'"):
        weights.prepare(str(tmp_path / "other.gguf"))

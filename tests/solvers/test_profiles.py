import json

import pytest

from claimcut.solvers.profiles import DEFAULT_PROFILE, SMALL_PROFILE, get_profile


@pytest.mark.parametrize(
    ("embedded", "served"),
    [
        ("local/HuggingFaceTB/SmolLM2-1.7B-Instruct", "ollama/smollm2:1.7b"),
        ("local/HuggingFaceTB/SmolLM3-3B", "vllm/HuggingFaceTB/SmolLM3-3B"),
        ("local/ibm-granite/granite-3.3-2b-instruct", "ollama/granite3.3:2b"),
    ],
)
def test_same_weights_have_same_profile(embedded, served):
    assert get_profile(embedded) == get_profile(served) != DEFAULT_PROFILE


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        ("ollama/qwen3:1.7b", SMALL_PROFILE),
        ("local/gemma-3-270m-Q8_0.gguf", SMALL_PROFILE),
        ("local/Qwen3-8B-Q4_K_M.gguf", DEFAULT_PROFILE),
        ("openrouter/qwen/qwen3-30b-a3b", DEFAULT_PROFILE),
        ("openrouter/minimax/minimax-1m", DEFAULT_PROFILE),
        ("openai-api/llamacpp/model", DEFAULT_PROFILE),
    ],
)
def test_parameter_count_in_name_selects_profile(name, profile):
    assert get_profile(name) == profile


def test_user_file_sets_weights_and_fields(tmp_path, monkeypatch):
    (tmp_path / "profiles.json").write_text(json.dumps({"vllm/own": {"weights": "SmolLM3-3B", "context_tokens": 999}}))
    monkeypatch.setenv("CLAIMCUT_PROFILES", str(tmp_path / "profiles.json"))
    assert get_profile("vllm/own") == get_profile("SmolLM3-3B").model_copy(update={"context_tokens": 999})


@pytest.mark.parametrize(("fields", "cause"), [({"context": 5}, "context"), ({"weights": "SmolML3"}, "SmolML3")])
def test_invalid_user_file_error_names_cause(tmp_path, monkeypatch, fields, cause):
    (tmp_path / "profiles.json").write_text(json.dumps({"vllm/own": fields}))
    monkeypatch.setenv("CLAIMCUT_PROFILES", str(tmp_path / "profiles.json"))
    with pytest.raises(ValueError, match=f"CLAIMCUT_PROFILES=.*{cause}"):
        get_profile("vllm/own")

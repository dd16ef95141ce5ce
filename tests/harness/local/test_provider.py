import asyncio
import json

import pytest
from inspect_ai import eval
from inspect_ai.model import GenerateConfig, ResponseSchema, get_model

from claimcut.local.gguf_writer import write_gguf
from claimcut.local.weights import download_checkpoint
from claimcut.solvers.prompts import STRING_SCHEMA, build_enum_schema, build_object_schema

pytestmark = pytest.mark.real_model

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = "Tell me a story."
CAPITAL = "What is the capital of France?"


def generate_outputs(prompt, *configs, model="local/SmolLM2-135M"):
    async def gather_outputs():
        calls = (get_model(model).generate(prompt, config=GenerateConfig(**{"max_tokens": 12} | c)) for c in configs)
        return await asyncio.gather(*calls)

    return asyncio.run(gather_outputs())


def test_temperature_zero_ignores_the_seed():
    _, first, second = (generate_outputs(CAPITAL, {"temperature": 0, "seed": seed})[0] for seed in range(3))
    assert "Paris" in first.completion and first.completion == second.completion


def test_a_known_fact_gets_a_higher_probability_than_a_story():
    (fact,), (story,) = (generate_outputs(prompt, {"temperature": 0, "logprobs": True}) for prompt in (CAPITAL, STORY))
    tokens = [output.choices[0].logprobs.content for output in (fact, story)]
    assert "".join(token.token for token in tokens[0]) == fact.completion
    assert 0 > sum(token.logprob for token in tokens[0][:6]) > sum(token.logprob for token in tokens[1][:6])


def test_each_call_has_its_own_seed():
    batch = generate_outputs(STORY, *({"temperature": 1, "seed": seed} for seed in (1, 2, 3)))
    # One at a time, since what else is in a batch shifts the rounding.
    first, again = (generate_outputs(STORY, {"temperature": 1, "seed": 1})[0].completion for _ in range(2))
    assert len({output.completion for output in batch}) == 3
    assert first == again


def test_a_schema_is_followed():
    schema = ResponseSchema(
        name="reply",
        json_schema=build_object_schema(colour=build_enum_schema("teal", "ochre"), size=build_enum_schema("xs")),
    )
    (output,) = generate_outputs(STORY, {"response_schema": schema, "max_tokens": 40, "seed": 1})
    assert json.loads(output.completion) in [{"colour": colour, "size": "xs"} for colour in ("teal", "ochre")]


def test_tokens_are_counted_and_truncation_is_reported():
    schema = ResponseSchema(name="reply", json_schema=build_object_schema(a_rather_long_key=STRING_SCHEMA))
    (short,), (long,) = (
        generate_outputs(prompt, {"max_tokens": 3, "response_schema": schema})
        for prompt in ("cat", "cat" + " cat" * 50)
    )
    assert long.usage.input_tokens - short.usage.input_tokens == 50
    assert (short.usage.output_tokens, short.stop_reason) == (3, "max_tokens")


def test_a_prompt_past_the_context_is_an_overflow():
    (output,) = generate_outputs("cat " * 9000, {})
    assert output.stop_reason == "model_length"


def test_a_gguf_file_loads(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "cache"))
    write_gguf(download_checkpoint(REPOSITORY), tmp_path / "own.gguf")
    (output,) = generate_outputs(CAPITAL, {"temperature": 0}, model=f"local/{tmp_path / 'own.gguf'}")
    assert "Paris" in output.completion


def test_multihop_evaluation_succeeds(tmp_path):
    (log,) = eval("claimcut/multihop", model="local/SmolLM2-135M", limit=3, display="none", log_dir=str(tmp_path))
    assert (log.status, log.eval.model) == ("success", f"local/{REPOSITORY}")
    token_count = sum(sample.scores["answer"].value["tokens"] for sample in log.samples)
    assert token_count == log.stats.model_usage[log.eval.model].total_tokens > 0
    assert any(sample.scores["answer"].answer for sample in log.samples)

from dataclasses import replace

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import openvino_genai as genai
import pytest
from scipy.special import expit, softmax
from tiny_models import HEAD_SIZE, LAYER_COUNT, copy_gguf, write_checkpoint

from claimcut.local import layers
from claimcut.local.batching import BatchScheduler
from claimcut.local.convert import MODEL_FILE
from claimcut.local.gguf_writer import write_gguf
from claimcut.local.messages import Request
from claimcut.local.paged_model import Chunk, PagedModel
from claimcut.local.weights import prepare

pytestmark = pytest.mark.usefixtures("assets_cache")

GRANITE = {"embedding_multiplier": 3, "attention_multiplier": 0.05, "residual_multiplier": 0.4, "logits_scaling": 2}


def compute_reference_logits(config, tensors, token_ids):
    """The three families' forward pass, as their papers describe it."""
    count, half = len(token_ids), HEAD_SIZE // 2
    angles = np.outer(range(count), config["rope_theta"] ** (-np.arange(half) / half))

    def normalize(values, name):
        return values / np.sqrt((values**2).mean(-1, keepdims=True) + 1e-5) * tensors[f"model.{name}.weight"]

    def project(values, name):
        return values @ tensors[f"model.{name}.weight"].T

    def rotate(heads):
        rotated = (heads[..., :half] + 1j * heads[..., half:]) * np.exp(1j * angles)
        return np.concatenate([rotated.real, rotated.imag], -1)

    hidden = tensors["model.embed_tokens.weight"][token_ids] * config.get("embedding_multiplier", 1)
    for index in range(LAYER_COUNT):
        layer = f"layers.{index}"
        inputs = normalize(hidden, f"{layer}.input_layernorm")
        queries, keys, values = (
            project(inputs, f"{layer}.self_attn.{name}_proj").reshape(count, -1, HEAD_SIZE).swapaxes(0, 1)
            for name in "qkv"
        )
        if config["model_type"] != "smollm3" or index % 4 != 3:
            queries, keys = rotate(queries), rotate(keys)
        scores = queries @ keys.mT * config.get("attention_multiplier", HEAD_SIZE**-0.5)
        attended = (softmax(np.where(np.tri(count), scores, -np.inf), -1) @ values).swapaxes(0, 1).reshape(count, -1)
        hidden = hidden + project(attended, f"{layer}.self_attn.o_proj") * config.get("residual_multiplier", 1)
        inputs = normalize(hidden, f"{layer}.post_attention_layernorm")
        gate = project(inputs, f"{layer}.mlp.gate_proj")
        gated = gate * expit(gate) * project(inputs, f"{layer}.mlp.up_proj")
        hidden = hidden + project(gated, f"{layer}.mlp.down_proj") * config.get("residual_multiplier", 1)
    return project(normalize(hidden, "norm"), "embed_tokens") / config.get("logits_scaling", 1)


@pytest.mark.parametrize(
    ("model_type", "overrides", "layer_format"),
    [("llama", {}, "int8g128"), ("smollm3", {}, "int7rot"), ("granite", GRANITE, "int7rot")],
)
def test_converted_logits_match_the_reference(tmp_path, monkeypatch, model_type, overrides, layer_format):
    monkeypatch.setattr(layers, "get_layer_format", lambda: layers.LayerFormat(layer_format))
    config, tensors = write_checkpoint(tmp_path / "model", model_type, **overrides)
    token_ids = list(range(40, 90))
    model = PagedModel(prepare(str(tmp_path / "model")).path / MODEL_FILE)
    (logits,) = model.compute_logits([Chunk(token_ids, 0, [0, 1], len(token_ids))])
    expected = compute_reference_logits(config, tensors, token_ids)
    assert np.linalg.norm(logits - expected) / np.linalg.norm(expected) < 0.1


def test_llama3_pre_tokenizer_keeps_newlines_together(tiny_weights):
    token_ids = genai.Tokenizer(tiny_weights.path).encode("x\n\ny", add_special_tokens=False).input_ids
    assert token_ids.size == 3


@pytest.mark.parametrize(
    ("architecture", "weight_type", "is_rewritten"),
    [("qwen3", "F16", True), ("qwen2", "BF16", True), ("smollm3", "Q4_0", False)],
)
def test_gguf_file_agrees_with_the_plain_reader(tmp_path, architecture, weight_type, is_rewritten):
    write_checkpoint(tmp_path / "model", "llama")
    write_gguf(tmp_path / "model", tmp_path / "llama.gguf")
    copy_gguf(tmp_path / "llama.gguf", path := tmp_path / "other.gguf", architecture, weight_type)
    weights = prepare(str(path))
    assert (weights.path / MODEL_FILE).exists() == weights.supports_prompt_lookup == is_rewritten
    completions = {}
    for index, variant in enumerate([weights, replace(weights, gguf_path=path, supports_prompt_lookup=False)]):
        scheduler = BatchScheduler(variant, completions.__setitem__)
        request = Request([{"role": "user", "content": "Hi"}], 8, 0, 0, schema='{"const": "qwerty"}', logprobs=True)
        scheduler.add_request(index, request)
        while not scheduler.is_idle:
            scheduler.run_step()
    assert completions[0].text == completions[1].text == '"qwerty"'
    logprobs, expected = ([logprob for _, logprob in completions[index].logprobs] for index in range(2))
    assert logprobs == pytest.approx(expected, abs=0.3)


def test_convolution_does_not_saturate_on_large_adjacent_weights():
    weights = np.ones((16, 64), np.float32)
    source = ops.parameter([1, 1, 8, 64], np.float32)
    product = layers._build_convolution(layers._quantize_activations(source), weights)
    outputs = ov.Core().compile_model(ov.Model([product], [source]), "CPU")(np.ones((1, 1, 8, 64), np.float32))[0]
    assert outputs == pytest.approx(64, rel=0.02)

"""Randomly initialized models that are small enough to convert and run in a test, without any download."""

import json

import gguf
import numpy as np
from gguf.vocab import bytes_to_unicode
from safetensors.numpy import save_file

from claimcut.local.model_families import find_family

HIDDEN_SIZE, HEAD_SIZE, LAYER_COUNT = 128, 64, 4
MERGES = [["Ċ", "Ċ"], ["a", "b"]]
TOKENS = [*bytes_to_unicode().values(), *map("".join, MERGES)]
ADDED_TOKENS = {"<|start|>": True, "<|end|>": True, "<think>": False, "</think>": False}
VOCABULARY_SIZE = len(TOKENS) + len(ADDED_TOKENS)
END_TOKEN_ID = len(TOKENS) + 1
TEMPLATE = (
    "{% for message in messages %}<|start|>{{ message.role }} {{ message.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant {% if not enable_thinking %}<think></think>{% endif %}{% endif %}"
)
LAYER_SHAPES = {
    "self_attn.q_proj": (HIDDEN_SIZE, HIDDEN_SIZE),
    "self_attn.k_proj": (HEAD_SIZE, HIDDEN_SIZE),
    "self_attn.v_proj": (HEAD_SIZE, HIDDEN_SIZE),
    "self_attn.o_proj": (HIDDEN_SIZE, HIDDEN_SIZE),
    "mlp.gate_proj": (256, HIDDEN_SIZE),
    "mlp.up_proj": (256, HIDDEN_SIZE),
    "mlp.down_proj": (HIDDEN_SIZE, 256),
    "input_layernorm": (HIDDEN_SIZE,),
    "post_attention_layernorm": (HIDDEN_SIZE,),
}


def write_checkpoint(directory, model_type, **config_overrides):
    """Write a safetensors checkpoint with tied embeddings. Return its config and tensors."""
    config = {
        "model_type": model_type,
        "num_hidden_layers": LAYER_COUNT,
        "hidden_size": HIDDEN_SIZE,
        "intermediate_size": 256,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "max_position_embeddings": 1024,
        "rope_theta": 100.0,
        "rms_norm_eps": 1e-5,
        "vocab_size": VOCABULARY_SIZE,
        "bos_token_id": END_TOKEN_ID,
        "eos_token_id": END_TOKEN_ID,
    } | config_overrides
    family = find_family(model_type)
    tokenizer = {
        "pre_tokenizer": {"pretokenizers": [{"type": step} for step in (family.pre_tokenizer_steps if family else ())]},
        "model": {"vocab": {token: index for index, token in enumerate(TOKENS)}, "merges": MERGES},
        "added_tokens": [
            {"id": index, "content": token, "special": is_special}
            for index, (token, is_special) in enumerate(ADDED_TOKENS.items(), len(TOKENS))
        ],
    }
    shapes = {"embed_tokens": (VOCABULARY_SIZE, HIDDEN_SIZE), "norm": (HIDDEN_SIZE,)}
    shapes |= {f"layers.{index}.{name}": shape for index in range(LAYER_COUNT) for name, shape in LAYER_SHAPES.items()}
    random = np.random.default_rng(0)
    tensors = {
        f"model.{name}.weight": random.normal(1 if len(shape) == 1 else 0, 0.1, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    directory.mkdir()
    (directory / "config.json").write_text(json.dumps(config))
    (directory / "tokenizer.json").write_text(json.dumps(tokenizer))
    (directory / "chat_template.jinja").write_text(TEMPLATE)
    save_file(tensors, directory / "model.safetensors")
    return config, tensors


def copy_gguf(source, target, architecture, weight_type):
    """Copy a Llama GGUF file under another architecture and weight type. Qwen3 gets its query and key norms."""
    reader, writer = gguf.GGUFReader(source), gguf.GGUFWriter(target, architecture)
    for name, field in reader.fields.items():
        if not name.startswith(("GGUF.", "general.architecture")):
            key = name.replace("llama.", f"{architecture}.")
            writer.add_key_value(key, field.contents(), field.types[0], sub_type=field.types[-1])
    for tensor in reader.tensors:
        weights = gguf.dequantize(tensor.data, tensor.tensor_type)
        if weights.ndim == 1:
            writer.add_tensor(tensor.name, weights)
        else:
            quantized_type = gguf.GGMLQuantizationType[weight_type]
            writer.add_tensor(tensor.name, gguf.quantize(weights, quantized_type), raw_dtype=quantized_type)
    for index in range(LAYER_COUNT if architecture == "qwen3" else 0):
        for name in ("attn_q_norm", "attn_k_norm"):
            writer.add_tensor(f"blk.{index}.{name}.weight", np.ones(HEAD_SIZE, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

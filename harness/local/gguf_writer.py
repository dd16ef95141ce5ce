"""Write a safetensors checkpoint as an 8-bit GGUF file, which the engine can read without torch."""

from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (registers bfloat16 with NumPy)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tqdm import tqdm

from claimcut.local.checkpoint import TENSOR_PATTERN, Checkpoint, read_checkpoint

WEIGHT_TYPE = gguf.GGMLQuantizationType.Q8_0


def write_gguf(checkpoint_directory: Path, output_path: Path) -> None:
    checkpoint = read_checkpoint(checkpoint_directory, str(checkpoint_directory))
    config = checkpoint.config
    writer = gguf.GGUFWriter(output_path, checkpoint.family.gguf_architecture)
    _add_hyperparameters(writer, config)
    _add_tokenizer(writer, checkpoint)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_counts = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    multipliers = _get_multipliers(config)
    for shard in sorted(checkpoint_directory.glob(TENSOR_PATTERN)):
        with safe_open(shard, "numpy") as tensors:
            for key in tqdm(tensors.keys(), desc=f"Quantizing {shard.name}", unit="tensor"):
                name = names.get_name(key, try_suffixes=(".weight",)) or key
                module = key.split(".")[-2]
                weights = tensors.get_tensor(key).astype(np.float32)
                weights *= multipliers.get(module, 1)
                if module in head_counts:
                    weights = _interleave_rotary_pairs(weights, head_counts[module])
                if weights.ndim == 1:
                    writer.add_tensor(name, weights)
                else:
                    writer.add_tensor(name, gguf.quantize(weights, WEIGHT_TYPE), raw_dtype=WEIGHT_TYPE)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _get_multipliers(config: dict[str, Any]) -> dict[str, float]:
    """Return the factor for each module's weights that replaces Granite's multipliers. Other families get 1."""
    default_attention_scale = (config["hidden_size"] // config["num_attention_heads"]) ** -0.5
    embedding_multiplier = config.get("embedding_multiplier", 1)
    residual_multiplier = config.get("residual_multiplier", 1)
    return {
        "embed_tokens": embedding_multiplier,
        "q_proj": config.get("attention_multiplier", default_attention_scale) / default_attention_scale,
        "o_proj": residual_multiplier,
        "down_proj": residual_multiplier,
        # The output layer may share the scaled embeddings, so the final norm cancels that factor.
        "lm_head": embedding_multiplier,
        "norm": 1 / (embedding_multiplier * config.get("logits_scaling", 1)),
    }


def _interleave_rotary_pairs(weights: NDArray[np.float32], head_count: int) -> NDArray[np.float32]:
    """GGUF stores each head's rotary pairs adjacently; checkpoints store them in two halves."""
    return weights.reshape(head_count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _add_hyperparameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Checkpoint) -> None:
    config, model = checkpoint.config, checkpoint.tokenizer["model"]
    tokens = {index: (text, gguf.TokenType.NORMAL) for text, index in model["vocab"].items()}
    for token in checkpoint.tokenizer["added_tokens"]:
        token_type = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        tokens[token["id"]] = (token["content"], token_type)
    rows = [tokens.get(index, (f"[PAD{index}]", gguf.TokenType.UNUSED)) for index in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(checkpoint.family.gguf_pre_tokenizer)
    writer.add_token_list([text for text, _ in rows])
    writer.add_token_types([token_type for _, token_type in rows])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in model["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(checkpoint.chat_template)

"""Read and validate the metadata of a safetensors checkpoint."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claimcut.errors import InputError
from claimcut.local.model_families import ModelFamily, describe_supported_sources, find_family

METADATA_PATTERNS = ["*config.json", "tokenizer.json", "chat_template.jinja"]
TENSOR_PATTERN = "model*.safetensors"
UNSUPPORTED_CONFIG_KEYS = ("rope_scaling", "attention_bias", "mlp_bias", "use_sliding_window", "quantization_config")


@dataclass(frozen=True)
class Checkpoint:
    directory: Path
    family: ModelFamily
    config: dict[str, Any]
    tokenizer: dict[str, Any]
    chat_template: str


def read_checkpoint(directory: Path, model_name: str) -> Checkpoint:
    """Read the files in `METADATA_PATTERNS`; the tensors need not be present.

    Raises:
        InputError: `write_gguf` would fail, or would produce a model that runs but computes something else.
    """
    try:
        return _read_checkpoint(directory)
    except (FileNotFoundError, KeyError, ValueError) as error:
        reason = f"its metadata has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{model_name} cannot be converted: {reason}. {describe_supported_sources()}") from error


def _read_checkpoint(directory: Path) -> Checkpoint:
    config = json.loads((directory / "config.json").read_bytes())
    config |= config.get("rope_parameters") or {}  # Where transformers 5 saves rope_theta.
    family = find_family(config["model_type"])
    if family is None:
        raise ValueError(f"model_type={config['model_type']!r} is not supported")
    for key in UNSUPPORTED_CONFIG_KEYS:
        if config.get(key):
            raise ValueError(f"{key}={config[key]!r} is not supported")
    head_size = config["hidden_size"] // config["num_attention_heads"]
    required_values = {"head_dim": head_size, "rope_type": "default", "no_rope_layer_interval": 4, "hidden_act": "silu"}
    for key, expected in required_values.items():
        if config.get(key, expected) != expected:
            raise ValueError(f"{key}={config[key]!r} is not supported")
    if "rope_theta" not in config:
        raise KeyError("rope_theta")

    tokenizer = json.loads((directory / "tokenizer.json").read_bytes())
    pre_tokenizer = tokenizer["pre_tokenizer"] or {"type": None}
    steps = tuple(step["type"] for step in pre_tokenizer.get("pretokenizers", [pre_tokenizer]))
    if steps != family.pre_tokenizer_steps:
        raise ValueError(f"its pre-tokenizer is {steps}, and that of {family.name} is {family.pre_tokenizer_steps}")

    if (template_path := directory / "chat_template.jinja").exists():
        chat_template = template_path.read_text(encoding="utf-8")
    else:
        chat_template = json.loads((directory / "tokenizer_config.json").read_bytes())["chat_template"]
    return Checkpoint(directory, family, config, tokenizer, chat_template)

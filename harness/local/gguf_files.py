"""Read a GGUF file's metadata, and decide how the engine loads it."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import openvino_genai as genai

from claimcut.errors import InputError
from claimcut.local.model_families import describe_supported_sources

READER_PROPERTIES = {"GGUF_READER": "FRONTEND"}
# Layers with fewer bits would grow in the rewrite, and decoding speed is bound by their size.
REWRITABLE_TYPES = {"Q8_0", "F16", "BF16", "F32"}


@dataclass(frozen=True)
class GGUFMetadata:
    context_length: int
    pre_tokenizer: str | None
    is_byte_level: bool
    is_rewritable: bool
    """The model is a dense transformer whose layers have at least 8 bits."""


def read_gguf_metadata(path: Path) -> GGUFMetadata:
    """Raise `InputError` if the file is incomplete, has no chat template, or has an unsupported architecture."""
    try:
        reader = gguf.GGUFReader(path)
        architecture = reader.fields["general.architecture"].contents()
        context_length = reader.fields[f"{architecture}.context_length"].contents()
        tokenizer_model = reader.fields["tokenizer.ggml.model"].contents()
    except (ValueError, KeyError, IndexError) as error:
        raise InputError(f"{path} is not a complete GGUF model file: {error}") from error
    check_architecture(architecture, str(path))
    if "tokenizer.chat_template" not in reader.fields:
        raise InputError(f"{path} has no tokenizer.chat_template. Use the model's chat or instruct variant.")
    layers = [tensor for tensor in reader.tensors if tensor.name.startswith("blk.") and len(tensor.shape) > 1]
    has_experts_or_recurrence = any(re.search(r"_exps|\.ssm_|\.shortconv", tensor.name) for tensor in layers)
    has_rewritable_types = {tensor.tensor_type.name for tensor in layers} <= REWRITABLE_TYPES
    pre_tokenizer = field.contents() if (field := reader.get_field("tokenizer.ggml.pre")) else None
    return GGUFMetadata(
        context_length, pre_tokenizer, tokenizer_model == "gpt2", has_rewritable_types and not has_experts_or_recurrence
    )


def check_architecture(architecture: str, model_name: str) -> None:
    if architecture not in list_architectures():
        raise InputError(
            f"{model_name} has general.architecture={architecture!r}, and OpenVINO reads only "
            f"{', '.join(list_architectures())}. {describe_supported_sources()}"
        )


@cache
def list_architectures() -> list[str]:
    """Return the architectures that the installed reader supports. It lists them only when it rejects a file."""
    with TemporaryDirectory() as directory:
        path = Path(directory) / "empty.gguf"
        writer = gguf.GGUFWriter(path, "unknown")
        writer.add_block_count(1)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        try:
            genai.ContinuousBatchingPipeline(str(path), genai.SchedulerConfig(), "CPU", READER_PROPERTIES)
        except RuntimeError as error:
            if match := re.search(r"Supported: (.+?)\. ", str(error)):
                return match[1].split(", ")
            raise
    raise AssertionError("OpenVINO loaded a GGUF file without tensors.")

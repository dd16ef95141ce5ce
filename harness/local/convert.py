"""Convert a safetensors checkpoint or a GGUF file to OpenVINO's format, without torch."""

import json
import shutil
from pathlib import Path

import openvino_genai as genai

from claimcut.local.checkpoint import read_checkpoint
from claimcut.local.gguf_files import READER_PROPERTIES, read_gguf_metadata
from claimcut.local.gguf_writer import write_gguf
from claimcut.local.layers import rewrite_layers
from claimcut.local.tokenizer import convert_tokenizer

MODEL_FILE = "openvino_model.xml"


def convert_model(source: Path, output_directory: Path) -> None:
    """Convert `source`, a checkpoint directory or a GGUF file.

    `output_directory` receives config.json and the tokenizer, and `MODEL_FILE` if the layers can be rewritten.
    """
    temporary_directory = output_directory / "temporary"
    temporary_directory.mkdir()
    # With `enable_save_ov_model`, the engine writes its files into the directory of the GGUF file that it loads.
    gguf_path = temporary_directory / "model.gguf"
    pre_tokenizer: str | None
    if source.is_dir():
        checkpoint = read_checkpoint(source, str(source))
        config = checkpoint.config | {"supports_prompt_lookup": True}
        pre_tokenizer, is_rewritable = checkpoint.family.gguf_pre_tokenizer, True
        write_gguf(source, gguf_path)
    else:
        metadata = read_gguf_metadata(source)
        config = {
            "max_position_embeddings": metadata.context_length,
            "supports_prompt_lookup": metadata.is_rewritable and metadata.is_byte_level,
        }
        pre_tokenizer, is_rewritable = metadata.pre_tokenizer, metadata.is_rewritable
        gguf_path.symlink_to(source.resolve())
    (output_directory / "config.json").write_text(json.dumps(config))
    convert_tokenizer(gguf_path, pre_tokenizer, output_directory)
    if is_rewritable:
        properties = {"enable_save_ov_model": True, **READER_PROPERTIES}
        genai.ContinuousBatchingPipeline(str(gguf_path), genai.SchedulerConfig(), "CPU", properties)
        gguf_path.unlink()
        rewrite_layers(temporary_directory / MODEL_FILE, output_directory / MODEL_FILE)
    shutil.rmtree(temporary_directory)

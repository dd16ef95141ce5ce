"""Convert a GGUF file's tokenizer, and correct the pre-tokenizers that the engine does not implement."""

from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import openvino_genai as genai
import openvino_tokenizers  # noqa: F401  (registers the tokenizer operations with OpenVINO)

TOKENIZER_FILE, DETOKENIZER_FILE = "openvino_tokenizer.xml", "openvino_detokenizer.xml"
_LLAMA3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# By `tokenizer.ggml.pre`. For these names the engine silently uses a generic pattern, which yields other tokens.
SPLIT_PATTERNS = {
    "gpt-2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    **dict.fromkeys(("llama-bpe", "llama3", "llama-v3", "smaug-bpe", "dbrx", "lfm2"), _LLAMA3_PATTERN),
}


def convert_tokenizer(gguf_path: Path, pre_tokenizer: str | None, output_directory: Path) -> None:
    """Write the tokenizer and the detokenizer to `output_directory`. Intermediate files appear beside `gguf_path`."""
    genai.Tokenizer(str(gguf_path), enable_save_ov_model=True)
    for filename in (TOKENIZER_FILE, DETOKENIZER_FILE):
        model = ov.Core().read_model(gguf_path.with_name(filename))
        splits = [node for node in model.get_ordered_ops() if node.get_type_name() == "RegexSplit"]
        if splits and pre_tokenizer in SPLIT_PATTERNS:
            # The last split takes the place of the whole chain. Its last input is the pattern.
            pattern = ops.constant(np.frombuffer(SPLIT_PATTERNS[pre_tokenizer].encode(), np.uint8).copy())
            splits[-1].set_arguments([*splits[0].input_values()[:-1], pattern.output(0)])
        ov.save_model(model, output_directory / filename, compress_to_fp16=False)

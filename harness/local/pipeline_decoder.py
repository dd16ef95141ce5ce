"""Batched decoding on OpenVINO GenAI's own pipeline, for every model that `LookupDecoder` does not support."""

import itertools
from pathlib import Path

import numpy as np
import openvino as ov
import openvino_genai as genai
from openvino_genai.py_openvino_genai import GenerationHandle

from claimcut.local.generation import Generation, Status
from claimcut.local.gguf_files import READER_PROPERTIES
from claimcut.local.paged_model import CPU_PROPERTIES, KV_CACHE_GB

MAX_TOKENS_PER_STEP = 512
GGUF_PROPERTIES = {**READER_PROPERTIES, "DYNAMIC_QUANTIZATION_GROUP_SIZE": 32}


class PipelineDecoder:
    """`path` is a directory in OpenVINO's format or a GGUF file."""

    def __init__(self, path: Path, tokenizer: genai.Tokenizer) -> None:
        config = genai.SchedulerConfig()
        config.enable_prefix_caching = True
        config.cache_size = KV_CACHE_GB
        config.max_num_batched_tokens = MAX_TOKENS_PER_STEP
        properties = CPU_PROPERTIES | GGUF_PROPERTIES if path.is_file() else CPU_PROPERTIES
        self._pipeline = genai.ContinuousBatchingPipeline(path, tokenizer, config, "CPU", **properties)
        self._request_ids = itertools.count()
        self._handles: dict[Generation, GenerationHandle] = {}

    def start_generation(self, generation: Generation) -> None:
        prompt = ov.Tensor(np.array([generation.prompt_ids], np.int64))
        config = self._build_config(generation)
        self._handles[generation] = self._pipeline.add_request(next(self._request_ids), prompt, config)

    def cancel_generation(self, generation: Generation) -> None:
        self._handles.pop(generation).cancel()

    def run_step(self) -> None:
        self._pipeline.step()
        for generation, handle in list(self._handles.items()):
            generation.is_prefilled = handle.can_read()
            status = handle.get_status()
            if status == genai.GenerationStatus.RUNNING:
                continue
            del self._handles[generation]
            if status == genai.GenerationStatus.IGNORED:
                generation.status = Status.OVERFLOWED
            else:
                (output,) = handle.read_all()
                generation.output_ids, generation.logprobs = output.generated_ids, output.generated_log_probs
                is_truncated = output.finish_reason == genai.GenerationFinishReason.LENGTH
                generation.status = Status.TRUNCATED if is_truncated else Status.STOPPED

    def _build_config(self, generation: Generation) -> genai.GenerationConfig:
        config = genai.GenerationConfig()
        config.max_new_tokens = generation.max_tokens
        config.stop_token_ids = self._pipeline.get_config().stop_token_ids | generation.stop_token_ids
        config.stop_strings = set(generation.stop_strings)
        config.include_stop_str_in_output = True
        config.logprobs = generation.needs_logprobs
        config.do_sample = generation.temperature > 0
        if config.do_sample:
            config.temperature = generation.temperature
            config.rng_seed = generation.seed
            config.top_p = generation.top_p or config.top_p
            config.top_k = generation.top_k or config.top_k
        if generation.pattern:
            config.structured_output_config = genai.StructuredOutputConfig(regex=generation.pattern)
        return config

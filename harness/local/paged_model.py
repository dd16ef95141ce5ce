"""One forward pass of a converted model over several sequences, with paged attention."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
from openvino._offline_transformations import paged_attention_transformation

from claimcut.local.kv_cache import BLOCK_SIZE
from claimcut.local.layers import GROUP_SIZE, FloatArray

KV_CACHE_GB = 2
# Pinned threads wait for each other whenever another program uses one of their cores.
CPU_PROPERTIES = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": GROUP_SIZE, "ENABLE_CPU_PINNING": False}


@dataclass(frozen=True)
class Chunk:
    """Consecutive tokens of one sequence."""

    token_ids: list[int]
    start: int
    """The position of the first token. The cache must hold all earlier positions."""
    block_indices: list[int]
    output_count: int
    """How many of the last tokens need logits."""


class PagedModel:
    def __init__(self, model_path: Path) -> None:
        core = ov.Core()
        model = core.read_model(model_path)
        paged_attention_transformation(model)
        _add_output_selection(model)
        compiled = core.compile_model(model, "CPU", CPU_PROPERTIES)
        self._request = compiled.create_infer_request()
        ports = [port for port in compiled.inputs if port.any_name.startswith(("key_cache", "value_cache"))]
        shapes = [[dimension.get_length() for dimension in list(port.partial_shape)[1:]] for port in ports]
        block_bytes = sum(math.prod(shape) * port.element_type.size for port, shape in zip(ports, shapes, strict=True))
        self.block_count: int = KV_CACHE_GB * 2**30 // block_bytes
        self._caches = []
        for port, shape in zip(ports, shapes, strict=True):
            tensor = ov.Tensor(port.element_type, [self.block_count, *shape])
            self._request.set_tensor(port, tensor)
            self._caches.append(tensor.data)

    def copy_block(self, source_index: int, target_index: int) -> None:
        for cache in self._caches:
            cache[target_index] = cache[source_index]

    def compute_logits(self, chunks: list[Chunk]) -> list[FloatArray]:
        """Store the chunks' keys and values, and return an array of `output_count` rows of logits for each."""
        ends = [chunk.start + len(chunk.token_ids) for chunk in chunks]
        tables = [chunk.block_indices[: -(-end // BLOCK_SIZE)] for chunk, end in zip(chunks, ends, strict=True)]
        offsets = np.cumsum([0, *(len(chunk.token_ids) for chunk in chunks)], dtype=np.int32)
        rows = [
            row for chunk, end in zip(chunks, offsets[1:], strict=True) for row in range(end - chunk.output_count, end)
        ]
        inputs = {
            "input_ids": np.concatenate([chunk.token_ids for chunk in chunks], dtype=np.int64),
            "position_ids": np.concatenate([np.arange(c.start, end) for c, end in zip(chunks, ends, strict=True)]),
            "past_lens": np.array([chunk.start for chunk in chunks], np.int32),
            "subsequence_begins": offsets,
            "block_indices": np.concatenate(tables, dtype=np.int32),
            "block_indices_begins": np.cumsum([0, *map(len, tables)], dtype=np.int32),
            "max_context_len": np.array(max(ends), np.int32),
            "output_rows": np.array(rows or [0], np.int64),
        }
        logits = self._request.infer(inputs)[0]
        return np.split(logits.reshape(-1, logits.shape[-1]), np.cumsum([chunk.output_count for chunk in chunks]))[:-1]


def _add_output_selection(model: ov.Model) -> None:
    """Add the input `output_rows`, and apply the output layer only to those tokens."""
    output_layer = [node for node in model.get_ordered_ops() if node.get_type_name() == "MatMul"][-1]
    hidden_size = output_layer.input_value(1).get_partial_shape()[1].get_length()
    output_rows = ops.parameter([-1], np.int64, name="output_rows")
    output_rows.output(0).set_names({"output_rows"})
    selected = ops.gather(ops.reshape(output_layer.input_value(0), [-1, 1, hidden_size], False), output_rows, 0)
    output_layer.input(0).replace_source_output(selected.output(0))
    model.add_parameters([output_rows])
    model.validate_nodes_and_infer_types()

"""Rewrite a model's linear layers into the form that this CPU runs fastest."""

from enum import StrEnum
from functools import cache
from pathlib import Path

import ml_dtypes
import numpy as np
import openvino as ov
import openvino.opset13 as ops
from numpy.typing import NDArray
from tqdm import tqdm

FORMAT_VERSION = 3
"""Part of the cache directory's name. Increment it when a conversion's output changes."""
GROUP_SIZE = 128
ROTATION_BLOCK_SIZE = 64

FloatArray = NDArray[np.float32]


class LayerFormat(StrEnum):
    GROUPED_INT8 = "int8g128"
    ROTATED_INT7 = "int7rot"


@cache
def get_layer_format() -> LayerFormat:
    """Return `ROTATED_INT7` for AVX2 without VNNI, where the engine multiplies grouped weights as floats."""
    source = ops.parameter([1, 1, 8, ROTATION_BLOCK_SIZE], np.float32)
    product = _build_convolution(_quantize_activations(source), np.eye(ROTATION_BLOCK_SIZE, dtype=np.float32))
    nodes = ov.Core().compile_model(ov.Model([product], [source]), "CPU").get_runtime_model().get_ops()
    kernels = [node.get_rt_info()["primitiveType"].astype(str).lower() for node in nodes]
    return LayerFormat.ROTATED_INT7 if "jit_avx2_1x1_i8" in kernels else LayerFormat.GROUPED_INT8


def rewrite_layers(source_path: Path, output_path: Path) -> None:
    """Rewrite the model at `source_path`, which the engine saved after reading a GGUF file."""
    model = ov.Core().read_model(source_path)
    layers = [node for node in model.get_ordered_ops() if _is_linear_layer(node)]
    rotate_activations = cache(_rotate_activations)  # Several layers share one input.
    uses_convolutions = get_layer_format() is LayerFormat.ROTATED_INT7
    for layer in tqdm(layers, desc="Rewriting layers", unit="layer"):
        input_size = layer.input_value(1).get_partial_shape()[1].get_length()
        # The output layer stays a MatMul: the engine looks for it, to compute logits only for the sampled positions.
        if uses_convolutions and layer is not layers[-1] and input_size % ROTATION_BLOCK_SIZE == 0:
            _replace_with_convolution(layer, *rotate_activations(layer.input_value(0), input_size))
        elif input_size % GROUP_SIZE == 0:
            _regroup_weights(layer)
    ov.save_model(model, output_path, compress_to_fp16=False)


def _is_linear_layer(node: ov.Node) -> bool:
    if node.get_type_name() != "MatMul" or node.get_attributes() != {"transpose_a": False, "transpose_b": True}:
        return False
    return len(node.input_value(1).get_partial_shape()) == 2 and _is_stored_weight(node.input_value(1).get_node())


def _is_stored_weight(node: ov.Node) -> bool:
    """Return whether `_evaluate_weights` can compute `node`."""
    if node.get_type_name() == "Constant":
        return bool(node.get_element_type().bitwidth >= 8)
    is_known_operation = node.get_type_name() in ("Convert", "Subtract", "Multiply", "Reshape")
    return is_known_operation and all(_is_stored_weight(value.get_node()) for value in node.input_values())


def _evaluate_weights(node: ov.Node) -> FloatArray:
    """Compute the reader's dequantization subgraph, such as reshape((convert(bytes) - zero_point) * scale)."""
    inputs = [_evaluate_weights(value.get_node()) for value in node.input_values()]
    match node.get_type_name():
        case "Constant":
            is_bfloat16 = node.get_element_type() == ov.Type.bf16
            return np.asarray(node.data.view(ml_dtypes.bfloat16) if is_bfloat16 else node.data, np.float32)
        case "Subtract":
            return inputs[0] - inputs[1]
        case "Multiply":
            return inputs[0] * inputs[1]
        case "Reshape":
            return inputs[0].reshape(node.get_output_shape(0))
        case _:  # Convert
            return inputs[0]


def _regroup_weights(layer: ov.Node) -> None:
    """Share each scale among `GROUP_SIZE` weights instead of GGUF's 32, which enables the faster integer kernels."""
    weights = _evaluate_weights(layer.input_value(1).get_node())
    groups = weights.reshape(len(weights), -1, GROUP_SIZE)
    scales = (np.abs(groups).max(axis=-1, keepdims=True) / 127).astype(np.float16).clip(1e-7)
    integers = ops.constant(np.rint(groups / scales).clip(-127, 127).astype(np.int8))
    dequantized = ops.reshape(ops.convert(integers, np.float16) * ops.constant(scales), [len(weights), -1], False)
    layer.input(1).replace_source_output(ops.convert(dequantized, np.float32).output(0))


def _replace_with_convolution(layer: ov.Node, quantized: ov.Node, token_scales: ov.Node) -> None:
    """The engine's only fast integer kernel for AVX2 is the 1x1 convolution, so tokens become an image's width."""
    weights = _evaluate_weights(layer.input_value(1).get_node())
    rotated = (weights.reshape(-1, ROTATION_BLOCK_SIZE) @ _get_rotation_matrix()).reshape(weights.shape)
    product = ops.transpose(_build_convolution(quantized, rotated), [0, 2, 3, 1]) * token_scales
    leading_dimensions = ops.slice(ops.shape_of(layer.input_value(0)), [0], [-1], [1])
    shape = ops.concat([leading_dimensions, np.array([len(weights)])], 0)
    layer.output(0).replace(ops.reshape(product, shape, False).output(0))


def _rotate_activations(source: ov.Output, input_size: int) -> tuple[ov.Node, ov.Node]:
    """Return the 8-bit activations and each token's scale. The rotation spreads outliers; the weights invert it."""
    blocks = ops.reshape(source, [-1, ROTATION_BLOCK_SIZE], False)
    rotated = ops.matmul(blocks, ops.constant(_get_rotation_matrix()), False, True)
    tokens = ops.reshape(rotated, [1, 1, -1, input_size], False)
    token_scales = ops.maximum(ops.reduce_max(ops.abs(tokens), [-1], True), np.float32(1e-12))
    return _quantize_activations(tokens / token_scales), token_scales


def _quantize_activations(tokens: ov.Node) -> ov.Node:
    low, high = np.float32(-128 / 127), np.float32(1)
    return ops.transpose(ops.fake_quantize(tokens, low, high, low, high, 256), [0, 3, 1, 2])


def _build_convolution(quantized: ov.Node, weights: FloatArray) -> ov.Node:
    """Quantize each row of `weights` to the largest integers with which the kernel cannot saturate.

    The kernel multiplies unsigned bytes by adjacent pairs of weights and sums each pair in 16 bits. So a pair's
    positive weights, and its negative ones, may total at most 128: about 7.5 bits for each weight.
    """
    peaks = np.maximum(np.abs(weights[:, 0::2] + weights[:, 1::2]).max(axis=1), np.abs(weights).max(axis=1))
    scales = peaks.clip(1e-9).reshape(-1, 1, 1, 1) / np.float32(127)
    integers = ops.constant(np.rint(weights.reshape(*weights.shape, 1, 1) / scales).astype(np.int8))
    dequantized = ops.convert(integers, np.float32) * ops.constant(scales)
    return ops.convolution(quantized, dequantized, [1, 1], [0, 0], [0, 0], [1, 1])


@cache
def _get_rotation_matrix() -> FloatArray:
    from scipy.linalg import hadamard

    return np.float32(ROTATION_BLOCK_SIZE**-0.5) * np.asarray(hadamard(ROTATION_BLOCK_SIZE), np.float32)

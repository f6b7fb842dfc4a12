"""A linear layer in 16-bit integers. Twin: `torch.nn.functional.linear`.

Each row of inputs and of weights is scaled to a norm just under the square root of 2**31. By the
Cauchy-Schwarz inequality no sum can then overflow. The rounding error is about that of float16.
The tiles' size depends on the processor, but the result does not.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from vllm_rcd.kernels.cpu.primitives import (
    TILE_COLUMNS,
    TILE_ROWS,
    compiled,
    multiply_tile,
    prefetch,
)

_MAX_NORM, _MAX_INT16 = 46_000, 32_767
_CACHE_LINE = 32  # in weights


class Matrix(NamedTuple):
    """Quantised weights, cut into strips of TILE_COLUMNS outputs, in the order they are read."""

    strips: np.ndarray  # [outputs / TILE_COLUMNS, inputs / 2, TILE_COLUMNS, 2] int16
    scales: np.ndarray  # [outputs]
    bias: np.ndarray  # [outputs]


@compiled
def linear(x: np.ndarray, matrix: Matrix) -> np.ndarray:
    """Return the layer's result [rows, padded outputs] for `x` [rows, inputs] float32."""
    strips, scales, bias = matrix
    tiles, size = (len(x) + TILE_ROWS - 1) // TILE_ROWS, x.shape[1] * TILE_COLUMNS
    rounded, x_scales = _quantise(x, tiles * TILE_ROWS)
    out = np.empty((tiles * TILE_ROWS, len(scales)), np.float32)
    # The model's step has emptied the caches, so each tile prefetches a part of the next strip.
    share = (size // _CACHE_LINE + tiles - 1) // max(tiles, 1)
    for strip in range(len(strips)):
        for tile in range(tiles):
            for line in range(tile * share, (tile + 1) * share):
                prefetch(strips, (strip + 1) * size + line * _CACHE_LINE)
            multiply_tile(rounded, x_scales, strips, scales, bias, out, tile * TILE_ROWS, strip)
    return out[: len(x)]


def pack(weight: Tensor, bias: Tensor | None = None) -> Matrix:
    """Quantise `weight` [outputs, an even number of inputs], padded to whole strips."""
    padding = -len(weight) % TILE_COLUMNS
    rounded, scales = _quantise(weight.float().contiguous().numpy(), len(weight) + padding)
    strips = (
        torch.from_numpy(rounded).view(-1, TILE_COLUMNS, weight.shape[1] // 2, 2).transpose(1, 2)
    )
    bias = torch.zeros(len(weight)) if bias is None else bias.float()
    # Torch aligns its memory to a cache line; NumPy may not.
    strips = strips.clone(memory_format=torch.contiguous_format)
    return Matrix(strips.numpy(), scales, F.pad(bias, (0, padding)).numpy())


def outline(outputs: int, inputs: int) -> list[Tensor]:
    """Return meta tensors as large as the result of `pack`, for estimating memory."""
    outputs += -outputs % TILE_COLUMNS
    strips = torch.empty(outputs, inputs, dtype=torch.int16, device="meta")
    return [strips, torch.empty(2, outputs, device="meta")]


@compiled
def _quantise(x: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `x` as int16, padded with zeros to `rows` rows, and the scale of each row."""
    rounded, scales = np.empty((rows, x.shape[1]), np.int16), np.zeros(rows, np.float32)
    bits = x.view(np.int32)
    for row in range(len(x)):
        squares, largest = np.float32(1e-30), np.int32(0)
        for at in range(x.shape[1]):
            squares += x[row, at] * x[row, at]
            # Without the sign bit, the bits of floats have the same order as the floats.
            largest = max(largest, np.int32(bits[row, at] & 0x7FFFFFFF))
        scales[row] = max(
            np.sqrt(squares) / _MAX_NORM, np.int32(largest).view(np.float32) / _MAX_INT16
        )
        factor = np.float32(1) / scales[row]
        for at in range(x.shape[1]):
            rounded[row, at] = np.int32(np.rint(x[row, at] * factor))
    for row in range(len(x), rows):
        for at in range(x.shape[1]):
            rounded[row, at] = 0
    return rounded, scales

"""A linear layer in 16-bit integers. Twin: `torch.nn.functional.linear`.

Inputs and weights are scaled, row by row, to a length just under the root of 2**31. By
Cauchy-Schwarz no sum can then overflow, and rounding costs about as much as float16 does.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from vllm_rcd.kernels.cpu.compiling import compiled
from vllm_rcd.kernels.cpu.intrinsics import ACROSS, DOWN, multiply_tile, prefetch

_LENGTH, _LARGEST = 46_000, 32_767
_LINE = 32  # weights in a cache line


class Matrix(NamedTuple):
    strips: np.ndarray  # [outputs / ACROSS, inputs / 2, ACROSS, 2] int16, in the order of reading
    scales: np.ndarray  # [outputs]
    bias: np.ndarray  # [outputs]


def pack(weight: Tensor, bias: Tensor | None = None) -> Matrix:
    """`weight` [outputs, an even number of inputs]. The outputs are padded to whole strips."""
    spare = -len(weight) % ACROSS
    rounded, scales = round_rows(weight.float().contiguous().numpy(), len(weight) + spare)
    strips = torch.from_numpy(rounded).view(-1, ACROSS, weight.shape[1] // 2, 2).transpose(1, 2)
    bias = torch.zeros(len(weight)) if bias is None else bias.float()
    # Torch's memory starts on a cache line; NumPy's need not.
    strips = strips.clone(memory_format=torch.contiguous_format)
    return Matrix(strips.numpy(), scales, F.pad(bias, (0, spare)).numpy())


def outline(outputs: int, inputs: int) -> list[Tensor]:
    """As large as what `pack` gives, but with no memory."""
    outputs += -outputs % ACROSS
    strips = torch.empty(outputs, inputs, dtype=torch.int16, device="meta")
    return [strips, torch.empty(2, outputs, device="meta")]


@compiled
def round_rows(x: np.ndarray, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """`x` as int16 and a scale for each row, with zeros after it up to `rows`."""
    rounded, scales = np.empty((rows, x.shape[1]), np.int16), np.zeros(rows, np.float32)
    bits = x.view(np.int32)
    for row in range(len(x)):
        squares, largest = np.float32(1e-30), np.int32(0)
        for at in range(x.shape[1]):
            squares += x[row, at] * x[row, at]
            largest = max(largest, np.int32(bits[row, at] & 0x7FFFFFFF))  # they order as floats do
        scales[row] = max(np.sqrt(squares) / _LENGTH, np.int32(largest).view(np.float32) / _LARGEST)
        factor = np.float32(1) / scales[row]
        for at in range(x.shape[1]):
            rounded[row, at] = np.int32(np.rint(x[row, at] * factor))
    for row in range(len(x), rows):
        for at in range(x.shape[1]):
            rounded[row, at] = 0
    return rounded, scales


@compiled
def linear(x: np.ndarray, matrix: Matrix) -> np.ndarray:
    """`x` [rows, inputs] float32 to [rows, padded outputs]."""
    strips, scales, bias = matrix
    tiles, size = (len(x) + DOWN - 1) // DOWN, x.shape[1] * ACROSS
    rounded, x_scales = round_rows(x, tiles * DOWN)
    out = np.empty((tiles * DOWN, len(scales)), np.float32)
    # The model's step has emptied the caches, so each tile fetches its share of the next strip.
    share = (size // _LINE + tiles - 1) // max(tiles, 1)
    for strip in range(len(strips)):
        for tile in range(tiles):
            for line in range(tile * share, (tile + 1) * share):
                prefetch(strips, (strip + 1) * size + line * _LINE)
            multiply_tile(rounded, x_scales, strips, scales, bias, out, tile * DOWN, strip)
    return out[: len(x)]

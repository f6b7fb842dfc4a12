"""A linear layer whose number of rows is read on the device. Twin: `torch.nn.functional.linear`."""

import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.kernels.chain import CHAINED, await_inputs
from vllm_rcd.shaping.values import padded

_PROCESSORS = 132  # an H100's
# Programs loop over tiles, so the launch does not grow with the buffers' size. These make whole
# waves whether a processor holds 2, 3, 4 or 6 of them.
PROGRAMS = 12 * _PROCESSORS


def linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    out: Tensor,
    count: Tensor,
    expected: int,
    *,
    residual: Tensor | None = None,
    gelu: bool = False,
    scale: float = 1.0,
) -> None:
    """Fill the first `count` [1] rows of `out`; `expected`, a guess at that, picks the tiles."""
    outputs, inputs = weight.shape
    down, across, deep, stages = _tiling(expected, outputs, inputs)
    tiles = triton.cdiv(2 * expected, down) * triton.cdiv(outputs, across)
    stored = min(padded(outputs), out.shape[1])  # an odd end would be written entry by entry
    _linear[(min(tiles, PROGRAMS),)](
        x, weight, bias, residual, out, count, scale,
        OUTPUTS=outputs, INPUTS=inputs, X_STRIDE=x.stride(0), OUT_STRIDE=out.stride(0), GELU=gelu,
        DOWN=down, ACROSS=across, DEEP=deep, STORED=stored, num_stages=stages, **CHAINED,
    )  # fmt: skip


def _tiling(rows: int, outputs: int, inputs: int) -> tuple[int, int, int, int]:
    """Down, across, deep and stages: the fastest of those timed on an H100, with cold caches."""
    if outputs * inputs >= 1 << 22:  # each tile down reads these large weights again
        return (16 if rows <= 16 else 32, 64, 128, 3) if rows <= 32 else (128, 128, 64, 3)
    if rows * outputs > 1 << 21:
        return 64, 128, 64, 3
    if rows > 1024:
        return 64, 64, 64, 4
    # The card is mostly idle: narrow tiles spread the work, and deep ones ask for much at once.
    return (64, 32, 128, 3) if rows > 128 else (16, 16, 128, 4)


@triton.jit
def _gelu(x: tl.tensor) -> tl.tensor:
    """A fit to within 3e-5, far less than float16's rounding, in half the work of `erf`."""
    square = tl.minimum(x * x, 36.0)
    return x / (1 + tl.exp2(-x * (2.30112134 + square * (0.106775724 - square * 0.00101426308))))


@triton.jit(do_not_specialize_on_alignment=["count"])
def _linear(
    x: tl.tensor, weight: tl.tensor, bias: tl.tensor, residual: tl.tensor, out: tl.tensor,
    count: tl.tensor, scale: tl.tensor, OUTPUTS: tl.constexpr, INPUTS: tl.constexpr,
    X_STRIDE: tl.constexpr, OUT_STRIDE: tl.constexpr, GELU: tl.constexpr, DOWN: tl.constexpr,
    ACROSS: tl.constexpr, DEEP: tl.constexpr, STORED: tl.constexpr,
) -> None:  # fmt: skip
    await_inputs()
    total = tl.load(count)
    tiles_down = (total + DOWN - 1) // DOWN
    tiles = tiles_down * ((OUTPUTS + ACROSS - 1) // ACROSS)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        # Neighbouring programs share a strip of the weights, which is then read only once.
        rows = ((tile % tiles_down) * DOWN + tl.arange(0, DOWN)).to(tl.int64)[:, None]
        columns = ((tile // tiles_down) * ACROSS + tl.arange(0, ACROSS)).to(tl.int64)[None, :]
        result = tl.zeros([DOWN, ACROSS], tl.float32)
        if bias is not None:  # asked for first, so that it arrives with the weights
            shift = tl.load(bias + columns, mask=columns < OUTPUTS, other=0.0)
        for start in range(0, INPUTS, DEEP):
            deep = start + tl.arange(0, DEEP)
            left_mask, right_mask = rows < total, columns < OUTPUTS
            if INPUTS % DEEP:
                left_mask &= deep[None, :] < INPUTS
                right_mask &= deep[:, None] < INPUTS
            left = tl.load(x + rows * X_STRIDE + deep[None, :], mask=left_mask, other=0.0)
            right = tl.load(weight + columns * INPUTS + deep[:, None], mask=right_mask, other=0.0)
            result = tl.dot(left, right, result)
        inside = (rows < total) & (columns < STORED)
        if bias is not None:
            result += shift
        if GELU:
            result = _gelu(result)
        if residual is not None:
            result += tl.load(residual + rows * OUT_STRIDE + columns, mask=inside, other=0.0)
        tl.store(out + rows * OUT_STRIDE + columns, result * scale, mask=inside)

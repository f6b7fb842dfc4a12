"""A linear layer whose number of rows is read on the device. Twin: `torch.nn.functional.linear`."""

import triton
import triton.language as tl
from torch import Tensor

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
    # Each tile down reads the weights again, which only small ones can afford.
    down = 16 if expected <= (128 if weight.numel() < 1 << 22 else 16) else 64
    across = 128 if expected * outputs > 1 << 19 else 32 if down == 16 else 64
    deep, stages = 64, 3
    if triton.cdiv(expected, down) * triton.cdiv(outputs, across) < _PROCESSORS and down == 16:
        # The weights are cold and the card is idle: ask for as much at once as can be.
        across, deep, stages = 16, 128, 4
    tiles = triton.cdiv(2 * expected, down) * triton.cdiv(outputs, across)
    _linear[(min(tiles, PROGRAMS),)](
        x, weight, bias, residual, out, count, scale,
        OUTPUTS=outputs, INPUTS=inputs, X_STRIDE=x.stride(0), OUT_STRIDE=out.stride(0), GELU=gelu,
        DOWN=down, ACROSS=across, DEEP=deep, num_stages=stages,
    )  # fmt: skip


@triton.jit(do_not_specialize_on_alignment=["count"])
def _linear(
    x: tl.tensor, weight: tl.tensor, bias: tl.tensor, residual: tl.tensor, out: tl.tensor,
    count: tl.tensor, scale: tl.tensor, OUTPUTS: tl.constexpr, INPUTS: tl.constexpr,
    X_STRIDE: tl.constexpr, OUT_STRIDE: tl.constexpr, GELU: tl.constexpr, DOWN: tl.constexpr,
    ACROSS: tl.constexpr, DEEP: tl.constexpr,
) -> None:  # fmt: skip
    total = tl.load(count)
    tiles_down = (total + DOWN - 1) // DOWN
    tiles = tiles_down * ((OUTPUTS + ACROSS - 1) // ACROSS)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        # Neighbouring programs share a strip of the weights, which is then read only once.
        rows = ((tile % tiles_down) * DOWN + tl.arange(0, DOWN)).to(tl.int64)[:, None]
        columns = ((tile // tiles_down) * ACROSS + tl.arange(0, ACROSS)).to(tl.int64)[None, :]
        result = tl.zeros([DOWN, ACROSS], tl.float32)
        for start in range(0, INPUTS, DEEP):
            deep = start + tl.arange(0, DEEP)
            mask = (rows < total) & (deep[None, :] < INPUTS)
            left = tl.load(x + rows * X_STRIDE + deep[None, :], mask=mask, other=0.0)
            mask = (columns < OUTPUTS) & (deep[:, None] < INPUTS)
            right = tl.load(weight + columns * INPUTS + deep[:, None], mask=mask, other=0.0)
            result = tl.dot(left, right, result)
        inside = (rows < total) & (columns < OUTPUTS)
        if bias is not None:
            result += tl.load(bias + columns, mask=columns < OUTPUTS, other=0.0)
        if GELU:
            result = 0.5 * result * (1 + tl.erf(result * 0.7071067811865476))
        if residual is not None:
            result += tl.load(residual + rows * OUT_STRIDE + columns, mask=inside, other=0.0)
        tl.store(out + rows * OUT_STRIDE + columns, result * scale, mask=inside)

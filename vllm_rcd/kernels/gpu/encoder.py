"""BERT's kernels in order, and their buffers. Twin: `embedding.encoder.Encoder`."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.shaping import padded
from vllm_rcd.windows.embedding import Affine, Encoder

# Lets a kernel be launched while the one before it still runs, on cards that can.
#
# The embedder is some fifty small kernels in a row, and the gaps between them add up.

_SUPPORTED = (
    hasattr(tl.extra.cuda, "gdc_wait")
    and torch.version.cuda is not None
    and torch.cuda.is_available()
    and not triton.knobs.runtime.interpret
    and all(torch.cuda.get_device_capability(n) >= (9, 0) for n in range(torch.cuda.device_count()))
)
_EARLY = tl.constexpr(_SUPPORTED)
# The launch options of a kernel that calls `await_inputs`, and of no other.
CHAINED = {"launch_pdl": True} if _SUPPORTED else {}


@triton.jit
def await_inputs() -> None:
    """Before this, a kernel may read weights and nothing else, and may write nothing."""
    if _EARLY:
        tl.extra.cuda.gdc_wait()
        tl.extra.cuda.gdc_launch_dependents()


# A linear layer whose number of rows is read on the device. Twin: `torch.nn.functional.linear`.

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


# The stages of BERT between its linear layers, on rows packed end to end.
#
# `counts` [rows] holds each row's pieces, and `ends` [rows] their running sum.
# Twin: `embedding.encoder.Encoder`.


@triton.jit
def _normalised(
    x: tl.tensor, EPSILON: tl.constexpr, WIDTH: tl.constexpr, PADDED: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    x = tl.where(tl.arange(0, PADDED)[None, :] < WIDTH, x - tl.sum(x, 1)[:, None] / WIDTH, 0.0)
    return x * tl.rsqrt(tl.sum(x * x, 1)[:, None] / WIDTH + EPSILON)


@triton.jit
def look_up(
    pieces: tl.tensor, counts: tl.tensor, ends: tl.tensor, words: tl.tensor, positions: tl.tensor,
    weight: tl.tensor, bias: tl.tensor, out: tl.tensor, LIMIT: tl.constexpr, EPSILON: tl.constexpr,
    WIDTH: tl.constexpr, PADDED: tl.constexpr,
) -> None:  # fmt: skip
    row, columns = tl.program_id(0), tl.arange(0, PADDED)[None, :]
    gain = tl.load(weight + columns, mask=columns < WIDTH)
    shift = tl.load(bias + columns, mask=columns < WIDTH)
    await_inputs()
    count = tl.load(counts + row)
    out += (tl.load(ends + row) - count) * WIDTH
    for start in range(tl.program_id(1) * 4, count, tl.num_programs(1) * 4):
        places = start + tl.arange(0, 4)[:, None]
        inside = (places < count) & (columns < WIDTH)
        piece = tl.load(pieces + row * LIMIT + places, mask=places < count, other=0)
        x = tl.load(words + piece * WIDTH + columns, mask=inside, other=0.0).to(tl.float32)
        x += tl.load(positions + places * WIDTH + columns, mask=inside, other=0.0)
        x = _normalised(x, EPSILON, WIDTH, PADDED) * gain + shift
        tl.store(out + places * WIDTH + columns, x, mask=inside)


@triton.jit(do_not_specialize_on_alignment=["count"])
def layer_norm(
    source: tl.tensor, weight: tl.tensor, bias: tl.tensor, out: tl.tensor, count: tl.tensor,
    EPSILON: tl.constexpr, WIDTH: tl.constexpr, PADDED: tl.constexpr,
) -> None:  # fmt: skip
    columns = tl.arange(0, PADDED)[None, :]
    gain = tl.load(weight + columns, mask=columns < WIDTH)
    shift = tl.load(bias + columns, mask=columns < WIDTH)
    await_inputs()
    total = tl.load(count)
    for start in range(tl.program_id(0) * 4, total, tl.num_programs(0) * 4):
        places = start + tl.arange(0, 4)[:, None]
        inside = (places < total) & (columns < WIDTH)
        x = tl.load(source + places * WIDTH + columns, mask=inside, other=0.0).to(tl.float32)
        x = _normalised(x, EPSILON, WIDTH, PADDED) * gain + shift
        tl.store(out + places * WIDTH + columns, x, mask=inside)


@triton.jit
def attend(
    qkv: tl.tensor, counts: tl.tensor, ends: tl.tensor, out: tl.tensor, STRIDE: tl.constexpr,
    WIDTH: tl.constexpr, HEAD: tl.constexpr, PADDED_HEAD: tl.constexpr, SCALE: tl.constexpr,
) -> None:  # fmt: skip
    await_inputs()
    row = tl.program_id(0)
    count = tl.load(counts + row)
    first = tl.load(ends + row) - count
    real = tl.arange(0, PADDED_HEAD)[None, :] < HEAD
    columns = tl.program_id(1) * HEAD + tl.arange(0, PADDED_HEAD)[None, :]
    qkv += first * STRIDE
    for start in range(tl.program_id(2) * 16, count, tl.num_programs(2) * 16):
        asking = start + tl.arange(0, 16)[:, None]
        q = tl.load(qkv + asking * STRIDE + columns, mask=(asking < count) & real, other=0.0)
        peak = tl.full([16, 1], float("-inf"), tl.float32)
        mass = tl.zeros([16, 1], tl.float32)
        result = tl.zeros([16, PADDED_HEAD], tl.float32)
        for other in range(0, count, 16):
            seen = other + tl.arange(0, 16)
            at = qkv + seen[:, None] * STRIDE + columns
            k = tl.load(at + WIDTH, mask=(seen[:, None] < count) & real, other=0.0)
            v = tl.load(at + 2 * WIDTH, mask=(seen[:, None] < count) & real, other=0.0)
            scores = tl.where(seen[None, :] < count, tl.dot(q, tl.trans(k)) * SCALE, float("-inf"))
            higher = tl.maximum(peak, tl.max(scores, 1)[:, None])
            shares, fade = tl.exp(scores - higher), tl.exp(peak - higher)
            result = result * fade + tl.dot(shares.to(v.dtype), v)
            mass = mass * fade + tl.sum(shares, 1)[:, None]
            peak = higher
        mask = (asking < count) & real
        tl.store(out + (first + asking) * WIDTH + columns, result / mass, mask=mask)


@triton.jit
def pool(
    x: tl.tensor, counts: tl.tensor, ends: tl.tensor, ranks: tl.tensor, out: tl.tensor,
    FIRST_ONLY: tl.constexpr, WIDTH: tl.constexpr, PADDED: tl.constexpr,
) -> None:  # fmt: skip
    await_inputs()
    row = tl.program_id(0)
    count = tl.load(counts + row)
    if count > 0:
        x += (tl.load(ends + row) - count) * WIDTH
        if FIRST_ONLY:
            count = tl.minimum(count, 1)
        columns = tl.arange(0, PADDED)
        total = tl.zeros([PADDED], tl.float32)
        for start in range(0, count, 16):
            places = start + tl.arange(0, 16)[:, None]
            inside = (places < count) & (columns[None, :] < WIDTH)
            block = tl.load(x + places * WIDTH + columns[None, :], mask=inside, other=0.0)
            total += tl.sum(block.to(tl.float32), 0)
        unit = total * tl.rsqrt(tl.sum(total * total))
        tl.store(out + (tl.load(ranks + row) - 1) * WIDTH + columns, unit, mask=columns < WIDTH)


class KernelEncoder:
    def __init__(
        self, encoder: Encoder, rows: int, limit: int, usual: int, device: torch.device
    ) -> None:
        """For up to `rows` rows of up to `limit` pieces, tuned for `usual` pieces a row."""
        self.encoder, self.usual = encoder, usual
        words, width = encoder.words.new_empty(0, device=device), encoder.words.shape[1]
        widest = max(3 * width, len(encoder.layers[0].up.weight))
        self.x, self.y, self.attended = (words.new_zeros(rows * limit, width) for _ in range(3))
        self.wide = words.new_zeros(rows * limit, widest)
        self.queries = words.new_zeros(rows, width)
        self._options = {"WIDTH": width, "PADDED": triton.next_power_of_2(width)} | CHAINED

    def __call__(self, pieces: Tensor, counts: Tensor, ends: Tensor, ranks: Tensor) -> Tensor:
        """Unit vectors for the rows that have pieces, each at its place `ranks` [rows] less 1."""
        encoder, x, y, attended, wide = self.encoder, self.x, self.y, self.attended, self.wide
        rows, total = len(counts), ends[-1:]
        expected = rows * self.usual
        head = x.shape[1] // encoder.heads

        def norm_into_x(norm: Affine) -> None:
            programs = min(triton.cdiv(expected, 4), PROGRAMS)
            layer_norm[(programs,)](y, *norm, x, total, encoder.epsilon, **self._options)

        look_up[(rows, 4)](
            pieces, counts, ends, encoder.words, encoder.positions, *encoder.norm, x,
            LIMIT=pieces.stride(0), EPSILON=encoder.epsilon, **self._options,
        )  # fmt: skip
        for layer in encoder.layers:
            linear(x, *layer.qkv, wide, total, expected)
            attend[(rows, encoder.heads, 2 if rows <= 32 else 1)](
                wide, counts, ends, attended, STRIDE=wide.stride(0), WIDTH=x.shape[1], HEAD=head,
                PADDED_HEAD=max(16, triton.next_power_of_2(head)), SCALE=head**-0.5, num_warps=1,
                **CHAINED,
            )  # fmt: skip
            linear(attended, *layer.out, y, total, expected, residual=x)
            norm_into_x(layer.out_norm)
            linear(x, *layer.up, wide, total, expected, gelu=True)
            linear(wide, *layer.down, y, total, expected, residual=x)
            norm_into_x(layer.down_norm)
        first_only = encoder.first_only
        pool[(rows,)](x, counts, ends, ranks, self.queries, first_only, **self._options)
        return self.queries

"""BERT on rows packed without padding. Twin: `windows.embedding.Encoder`.

In every kernel, `counts` [rows] holds each row's number of pieces and `ends` [rows] their running
sum. `linear` also serves the search and the output head.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.shaping import padded
from vllm_rcd.windows.embedding import Affine, Encoder

_MULTIPROCESSORS = 132  # in an H100
# Programs loop over tiles, so a launch does not grow with the size of the buffers. This number
# gives full waves whether a multiprocessor holds 2, 3, 4 or 6 programs.
PROGRAMS = 12 * _MULTIPROCESSORS

# The embedder is about fifty small kernels in a row, and the gaps between them add up. From Hopper
# on, programmatic dependent launch (PDL) starts a kernel while the previous one is still running.
_HAS_PDL = (
    hasattr(tl.extra.cuda, "gdc_wait")
    and torch.version.cuda is not None
    and torch.cuda.is_available()
    and not triton.knobs.runtime.interpret
    and all(torch.cuda.get_device_capability(n) >= (9, 0) for n in range(torch.cuda.device_count()))
)
_USE_PDL = tl.constexpr(_HAS_PDL)
# Pass these launch options to every kernel that calls `await_inputs`, and to no other.
_PDL_OPTIONS = {"launch_pdl": True} if _HAS_PDL else {}


class KernelEncoder:
    """Holds the buffers, and launches BERT's kernels in order."""

    def __init__(
        self, encoder: Encoder, rows: int, limit: int, typical: int, device: torch.device
    ) -> None:
        """Allocate for `rows` rows of `limit` pieces. Tiles are chosen for `typical` pieces."""
        self.encoder, self.typical = encoder, typical
        words, width = encoder.words.new_empty(0, device=device), encoder.words.shape[1]
        widest = max(3 * width, len(encoder.layers[0].up.weight))
        self.x, self.y, self.attended = (words.new_zeros(rows * limit, width) for _ in range(3))
        self.wide = words.new_zeros(rows * limit, widest)
        self.queries = words.new_zeros(rows, width)
        self._options = {"WIDTH": width, "PADDED": triton.next_power_of_2(width)} | _PDL_OPTIONS

    def __call__(self, pieces: Tensor, counts: Tensor, ends: Tensor, ranks: Tensor) -> Tensor:
        """Return unit vectors for the rows that have pieces. Row i's is at `ranks[i] - 1`."""
        encoder, x, y, attended, wide = self.encoder, self.x, self.y, self.attended, self.wide
        rows, total = len(counts), ends[-1:]
        expected = rows * self.typical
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
                **_PDL_OPTIONS,
            )  # fmt: skip
            linear(attended, *layer.out, y, total, expected, residual=x)
            norm_into_x(layer.out_norm)
            linear(x, *layer.up, wide, total, expected, gelu=True)
            linear(wide, *layer.down, y, total, expected, residual=x)
            norm_into_x(layer.down_norm)
        first_only = encoder.first_only
        pool[(rows,)](x, counts, ends, ranks, self.queries, first_only, **self._options)
        return self.queries


@triton.jit
def await_inputs() -> None:
    """Wait for the previous kernel. Before this, a kernel may only read weights, and not write."""
    if _USE_PDL:
        tl.extra.cuda.gdc_wait()
        tl.extra.cuda.gdc_launch_dependents()


# Linear layers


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
    """Fill the first `count` [1] rows of `out`. Twin: `torch.nn.functional.linear`.

    `count` is read on the device. `expected` is the host's estimate of it, and chooses the tiles.
    """
    outputs, inputs = weight.shape
    block_m, block_n, block_k, stages = _tiling(expected, outputs, inputs)
    tiles = triton.cdiv(2 * expected, block_m) * triton.cdiv(outputs, block_n)
    stored = min(padded(outputs), out.shape[1])  # an unaligned end is slow to write
    _linear[(min(tiles, PROGRAMS),)](
        x, weight, bias, residual, out, count, scale,
        OUTPUTS=outputs, INPUTS=inputs, X_STRIDE=x.stride(0), OUT_STRIDE=out.stride(0), GELU=gelu,
        BLOCK_M=block_m, BLOCK_N=block_n, BLOCK_K=block_k, STORED=stored, num_stages=stages,
        **_PDL_OPTIONS,
    )  # fmt: skip


def _tiling(rows: int, outputs: int, inputs: int) -> tuple[int, int, int, int]:
    """Return BLOCK_M, BLOCK_N, BLOCK_K and the stages: the fastest on an H100 with cold caches."""
    if outputs * inputs >= 1 << 22:  # large weights, which each row of tiles reads again
        return (16 if rows <= 16 else 32, 64, 128, 3) if rows <= 32 else (128, 128, 64, 3)
    if rows * outputs > 1 << 21:
        return 64, 128, 64, 3
    if rows > 1024:
        return 64, 64, 64, 4
    # The GPU is mostly idle: a small BLOCK_N spreads the work, and a large BLOCK_K batches loads.
    return (64, 32, 128, 3) if rows > 128 else (16, 16, 128, 4)


@triton.jit(do_not_specialize_on_alignment=["count"])
def _linear(
    x: tl.tensor, weight: tl.tensor, bias: tl.tensor, residual: tl.tensor, out: tl.tensor,
    count: tl.tensor, scale: tl.tensor, OUTPUTS: tl.constexpr, INPUTS: tl.constexpr,
    X_STRIDE: tl.constexpr, OUT_STRIDE: tl.constexpr, GELU: tl.constexpr, BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr, STORED: tl.constexpr,
) -> None:  # fmt: skip
    await_inputs()
    total = tl.load(count)
    tiles_m = (total + BLOCK_M - 1) // BLOCK_M
    tiles = tiles_m * ((OUTPUTS + BLOCK_N - 1) // BLOCK_N)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        # Neighbouring programs share a strip of the weights, which is then read only once.
        rows = ((tile % tiles_m) * BLOCK_M + tl.arange(0, BLOCK_M)).to(tl.int64)[:, None]
        columns = ((tile // tiles_m) * BLOCK_N + tl.arange(0, BLOCK_N)).to(tl.int64)[None, :]
        result = tl.zeros([BLOCK_M, BLOCK_N], tl.float32)
        if bias is not None:  # load it early, so that it arrives with the weights
            shift = tl.load(bias + columns, mask=columns < OUTPUTS, other=0.0)
        for start in range(0, INPUTS, BLOCK_K):
            inner = start + tl.arange(0, BLOCK_K)
            left_mask, right_mask = rows < total, columns < OUTPUTS
            if INPUTS % BLOCK_K:
                left_mask &= inner[None, :] < INPUTS
                right_mask &= inner[:, None] < INPUTS
            left = tl.load(x + rows * X_STRIDE + inner[None, :], mask=left_mask, other=0.0)
            right = tl.load(weight + columns * INPUTS + inner[:, None], mask=right_mask, other=0.0)
            result = tl.dot(left, right, result)
        inside = (rows < total) & (columns < STORED)
        if bias is not None:
            result += shift
        if GELU:
            result = _gelu(result)
        if residual is not None:
            result += tl.load(residual + rows * OUT_STRIDE + columns, mask=inside, other=0.0)
        tl.store(out + rows * OUT_STRIDE + columns, result * scale, mask=inside)


@triton.jit
def _gelu(x: tl.tensor) -> tl.tensor:
    """Approximate GELU to within 3e-5, far below float16's rounding, at half the cost of `erf`."""
    square = tl.minimum(x * x, 36.0)
    return x / (1 + tl.exp2(-x * (2.30112134 + square * (0.106775724 - square * 0.00101426308))))


# The other layers


@triton.jit
def look_up(
    pieces: tl.tensor, counts: tl.tensor, ends: tl.tensor, words: tl.tensor, positions: tl.tensor,
    weight: tl.tensor, bias: tl.tensor, out: tl.tensor, LIMIT: tl.constexpr, EPSILON: tl.constexpr,
    WIDTH: tl.constexpr, PADDED: tl.constexpr,
) -> None:  # fmt: skip
    """Write the normalised sum of each piece's word and position embeddings to `out`."""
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
def _normalised(
    x: tl.tensor, EPSILON: tl.constexpr, WIDTH: tl.constexpr, PADDED: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    x = tl.where(tl.arange(0, PADDED)[None, :] < WIDTH, x - tl.sum(x, 1)[:, None] / WIDTH, 0.0)
    return x * tl.rsqrt(tl.sum(x * x, 1)[:, None] / WIDTH + EPSILON)


@triton.jit
def attend(
    qkv: tl.tensor, counts: tl.tensor, ends: tl.tensor, out: tl.tensor, STRIDE: tl.constexpr,
    WIDTH: tl.constexpr, HEAD: tl.constexpr, PADDED_HEAD: tl.constexpr, SCALE: tl.constexpr,
) -> None:  # fmt: skip
    """Compute one head's self-attention within one row, with an online softmax."""
    await_inputs()
    row = tl.program_id(0)
    count = tl.load(counts + row)
    first = tl.load(ends + row) - count
    in_head = tl.arange(0, PADDED_HEAD)[None, :] < HEAD
    columns = tl.program_id(1) * HEAD + tl.arange(0, PADDED_HEAD)[None, :]
    qkv += first * STRIDE
    for start in range(tl.program_id(2) * 16, count, tl.num_programs(2) * 16):
        queries = start + tl.arange(0, 16)[:, None]
        q = tl.load(qkv + queries * STRIDE + columns, mask=(queries < count) & in_head, other=0.0)
        peak = tl.full([16, 1], float("-inf"), tl.float32)
        total = tl.zeros([16, 1], tl.float32)
        result = tl.zeros([16, PADDED_HEAD], tl.float32)
        for other in range(0, count, 16):
            keys = other + tl.arange(0, 16)
            at = qkv + keys[:, None] * STRIDE + columns
            k = tl.load(at + WIDTH, mask=(keys[:, None] < count) & in_head, other=0.0)
            v = tl.load(at + 2 * WIDTH, mask=(keys[:, None] < count) & in_head, other=0.0)
            scores = tl.where(keys[None, :] < count, tl.dot(q, tl.trans(k)) * SCALE, float("-inf"))
            new_peak = tl.maximum(peak, tl.max(scores, 1)[:, None])
            weights, rescale = tl.exp(scores - new_peak), tl.exp(peak - new_peak)
            result = result * rescale + tl.dot(weights.to(v.dtype), v)
            total = total * rescale + tl.sum(weights, 1)[:, None]
            peak = new_peak
        mask = (queries < count) & in_head
        tl.store(out + (first + queries) * WIDTH + columns, result / total, mask=mask)


@triton.jit
def pool(
    x: tl.tensor, counts: tl.tensor, ends: tl.tensor, ranks: tl.tensor, out: tl.tensor,
    FIRST_ONLY: tl.constexpr, WIDTH: tl.constexpr, PADDED: tl.constexpr,
) -> None:  # fmt: skip
    """Write each row's mean (or its [CLS] vector), scaled to length 1, to `out[rank - 1]`."""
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

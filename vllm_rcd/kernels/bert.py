"""The stages of BERT between its linear layers, on rows packed end to end.

`counts` [rows] holds each row's pieces, and `ends` [rows] their running sum.
Twin: `embedding.encoder.Encoder`.
"""

import triton
import triton.language as tl

from vllm_rcd.kernels.chain import await_inputs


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

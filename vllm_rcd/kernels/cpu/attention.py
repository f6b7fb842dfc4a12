"""Attention within each row. Twin: `embedding.encoder.Encoder._attend`."""

import numpy as np

from vllm_rcd.kernels.cpu.compiling import compiled
from vllm_rcd.kernels.cpu.intrinsics import LANES, sum_rows

f32 = np.float32


@compiled
def attend(qkv: np.ndarray, starts: np.ndarray, heads: int, out: np.ndarray) -> None:
    """`qkv` [pieces, 3 * width] to `out` [pieces, width], for rows that begin at `starts`."""
    width = out.shape[1]
    size = width // heads
    scale = f32(1 / np.sqrt(size))
    for row in range(len(starts) - 1):
        first, count = starts[row], starts[row + 1] - starts[row]
        padded = (count + LANES - 1) // LANES * LANES
        keys, scores = np.zeros((width, padded), f32), np.empty((heads * count, padded), f32)
        for seen in range(count):
            for at in range(width):
                keys[at, seen] = qkv[first + seen, width + at] * scale
        for head in range(heads):
            for place in range(count):
                query, line = (first + place, head * size), head * count + place
                for at in range(0, padded, LANES):
                    sum_rows(qkv, query, size, keys, (head * size, at), scores, (line, at))
        _softmax(scores, count)
        for head in range(heads):
            for place in range(count):
                shares = head * count + place, 0
                for at in range(head * size, (head + 1) * size, LANES):
                    values = first, 2 * width + at
                    sum_rows(scores, shares, count, qkv, values, out, (first + place, at))


@compiled
def _softmax(scores: np.ndarray, count: int) -> None:
    """Over the first `count` of each line."""
    for line in range(len(scores)):
        peak = scores[line, 0]
        for at in range(count):
            peak = max(peak, scores[line, at])
        for at in range(count):
            scores[line, at] -= peak
    flat = scores.reshape(-1)
    for at in range(len(flat)):
        # exp(x) as exp(x / 64) ** 64, since a call to `exp` would keep the loop from vectors.
        x = max(flat[at], f32(-30)) * f32(1 / 64)
        x = f32(1) + x * (f32(1) + x * (f32(1 / 2) + x * (f32(1 / 6) + x * f32(1 / 24))))
        for _ in range(6):
            x *= x
        flat[at] = x
    for line in range(len(scores)):
        mass = f32(0)
        for at in range(count):
            mass += scores[line, at]
        factor = f32(1) / mass
        for at in range(count):
            scores[line, at] *= factor

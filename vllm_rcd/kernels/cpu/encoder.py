"""BERT on rows that are packed without padding. Twin: `windows.embedding.Encoder`.

The loops go element by element, because that compiles much faster than array expressions and makes
no temporary copies.
"""

from typing import NamedTuple

import numpy as np
import torch

from vllm_rcd.kernels.cpu.linear import Matrix, linear, pack
from vllm_rcd.kernels.cpu.primitives import LANES, compiled, sum_rows
from vllm_rcd.windows.embedding import Affine, Encoder

f32 = np.float32
# erf(x) = 1 - 1 / p(x)**16 to within 3e-7: Abramowitz and Stegun, formula 7.1.28.
_ERF = (0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1.0)


class Bert(NamedTuple):
    """The weights. Each matrix has a first axis for the layers, so one kernel serves any depth."""

    words: np.ndarray
    positions: np.ndarray
    norms: np.ndarray  # [1 + 2 * layers, 2, width] weight and bias, in the order of use
    qkv: Matrix
    out: Matrix
    up: Matrix
    down: Matrix
    heads: int
    epsilon: float
    first_only: bool


def pack_encoder(encoder: Encoder) -> Bert:
    """Return the encoder's weights in the form that `encode` takes."""

    def stacked(affines: tuple[Affine, ...]) -> Matrix:
        parts = zip(*(pack(*affine) for affine in affines), strict=True)
        return Matrix(*(torch.stack([*map(torch.from_numpy, part)]).numpy() for part in parts))

    qkv, out, _, up, down, _ = zip(*encoder.layers, strict=True)
    norms = [norm for layer in encoder.layers for norm in (layer.out_norm, layer.down_norm)]
    return Bert(
        encoder.words.numpy(),
        encoder.positions.numpy(),
        torch.stack([torch.stack(norm) for norm in (encoder.norm, *norms)]).numpy(),
        stacked(qkv), stacked(out), stacked(up), stacked(down),
        encoder.heads, encoder.epsilon, encoder.first_only,
    )  # fmt: skip


@compiled
def encode(bert: Bert, pieces: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return unit vectors [rows, width] for the first `counts` [rows] of each row's `pieces`."""
    width, starts = bert.words.shape[1], np.zeros(len(counts) + 1, np.int64)
    for row in range(len(counts)):
        starts[row + 1] = starts[row] + counts[row]
    x, y = np.empty((starts[-1], width), f32), np.empty((starts[-1], width), f32)
    for row in range(len(counts)):
        for place in range(counts[row]):
            word, own, other = pieces[row, place], x[starts[row] + place], y[starts[row] + place]
            for at in range(width):
                own[at], other[at] = bert.words[word, at], bert.positions[place, at]
    _add_and_norm(x, y, bert.norms[0], bert.epsilon)
    for layer in range(len(bert.qkv.bias)):
        _attend(_linear(x, bert.qkv, layer), starts, bert.heads, y)
        _add_and_norm(x, _linear(y, bert.out, layer), bert.norms[2 * layer + 1], bert.epsilon)
        wide = _gelu(_linear(x, bert.up, layer))
        _add_and_norm(x, _linear(wide, bert.down, layer), bert.norms[2 * layer + 2], bert.epsilon)
    return _pool(x, starts, bert.first_only)


@compiled
def _linear(x: np.ndarray, matrices: Matrix, layer: int) -> np.ndarray:
    return linear(x, Matrix(matrices.strips[layer], matrices.scales[layer], matrices.bias[layer]))


@compiled
def _attend(qkv: np.ndarray, starts: np.ndarray, heads: int, out: np.ndarray) -> None:
    """Write the self-attention of `qkv` [pieces, 3 * width] to `out` [pieces, width].

    Row i has the pieces from `starts[i]` up to `starts[i + 1]`.
    """
    width = out.shape[1]
    size = width // heads
    scale = f32(1 / np.sqrt(size))
    for row in range(len(starts) - 1):
        first, count = starts[row], starts[row + 1] - starts[row]
        padded = (count + LANES - 1) // LANES * LANES
        keys, scores = np.zeros((width, padded), f32), np.empty((heads * count, padded), f32)
        for key in range(count):
            for at in range(width):
                keys[at, key] = qkv[first + key, width + at] * scale
        for head in range(heads):
            for place in range(count):
                query, line = (first + place, head * size), head * count + place
                for at in range(0, padded, LANES):
                    sum_rows(qkv, query, size, keys, (head * size, at), scores, (line, at))
        _softmax(scores, count)
        for head in range(heads):
            for place in range(count):
                weights = head * count + place, 0
                for at in range(head * size, (head + 1) * size, LANES):
                    values = first, 2 * width + at
                    sum_rows(scores, weights, count, qkv, values, out, (first + place, at))


@compiled
def _softmax(scores: np.ndarray, count: int) -> None:
    """Replace the first `count` scores of each line with their softmax."""
    for line in range(len(scores)):
        peak = scores[line, 0]
        for at in range(count):
            peak = max(peak, scores[line, at])
        for at in range(count):
            scores[line, at] -= peak
    flat = scores.reshape(-1)
    for at in range(len(flat)):
        # Compute exp(x) as exp(x / 64) ** 64, because calling `exp` prevents vectorisation.
        x = max(flat[at], f32(-30)) * f32(1 / 64)
        x = f32(1) + x * (f32(1) + x * (f32(1 / 2) + x * (f32(1 / 6) + x * f32(1 / 24))))
        for _ in range(6):
            x *= x
        flat[at] = x
    for line in range(len(scores)):
        total = f32(0)
        for at in range(count):
            total += scores[line, at]
        factor = f32(1) / total
        for at in range(count):
            scores[line, at] *= factor


@compiled
def _add_and_norm(x: np.ndarray, added: np.ndarray, norm: np.ndarray, epsilon: float) -> None:
    """Replace `x` with the layer norm of `x + added`."""
    width = x.shape[1]
    for row in range(len(x)):
        own, total, squares = x[row], f32(0), f32(0)
        for at in range(width):
            own[at] += added[row, at]
            total += own[at]
        mean = f32(total / width)
        for at in range(width):
            squares += (own[at] - mean) * (own[at] - mean)
        factor = f32(1 / np.sqrt(squares / width + epsilon))
        for at in range(width):
            own[at] = (own[at] - mean) * factor * norm[0, at] + norm[1, at]


@compiled
def _gelu(x: np.ndarray) -> np.ndarray:
    flat = x.reshape(-1)
    for at in range(len(flat)):
        size = abs(flat[at])
        z, p = min(size * f32(0.5**0.5), f32(6)), f32(0)
        for term in range(len(_ERF)):
            p = p * z + f32(_ERF[term])
        for _ in range(4):
            p *= p
        flat[at] = f32(0.5) * (flat[at] + size - size / p)
    return x


@compiled
def _pool(x: np.ndarray, starts: np.ndarray, first_only: bool) -> np.ndarray:
    vectors = np.zeros((len(starts) - 1, x.shape[1]), f32)
    for row in range(len(vectors)):
        squares = f32(0)
        for piece in range(starts[row], starts[row] + 1 if first_only else starts[row + 1]):
            for at in range(x.shape[1]):
                vectors[row, at] += x[piece, at]
        for at in range(x.shape[1]):
            squares += vectors[row, at] * vectors[row, at]
        for at in range(x.shape[1]):
            vectors[row, at] /= np.sqrt(squares)
    return vectors

"""BERT on rows packed end to end. Twin: `embedding.encoder.Encoder`.

Loops go element by element: they compile far sooner than array expressions, and copy nothing.
"""

from typing import NamedTuple

import numpy as np
import torch

from vllm_rcd.kernels.cpu.linear import LANES, Matrix, compiled, linear, pack, sum_rows
from vllm_rcd.windows.embedding import Affine, Encoder

# Attention within each row. Twin: `embedding.encoder.Encoder._attend`.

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


# erf(x) = 1 - 1 / p(x)**16 to within 3e-7: Abramowitz and Stegun, formula 7.1.28.
_ERF = (0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1.0)
bert_f32 = np.float32


class Bert(NamedTuple):
    """A matrix's arrays have a first axis for the layers, so any depth shares one compilation."""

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
    """The first `counts` [rows] of `pieces` [rows, most] to unit vectors [rows, width]."""
    width, starts = bert.words.shape[1], np.zeros(len(counts) + 1, np.int64)
    for row in range(len(counts)):
        starts[row + 1] = starts[row] + counts[row]
    x, y = np.empty((starts[-1], width), bert_f32), np.empty((starts[-1], width), bert_f32)
    for row in range(len(counts)):
        for place in range(counts[row]):
            word, own, other = pieces[row, place], x[starts[row] + place], y[starts[row] + place]
            for at in range(width):
                own[at], other[at] = bert.words[word, at], bert.positions[place, at]
    _add_and_norm(x, y, bert.norms[0], bert.epsilon)
    for layer in range(len(bert.qkv.bias)):
        attend(_linear(x, bert.qkv, layer), starts, bert.heads, y)
        _add_and_norm(x, _linear(y, bert.out, layer), bert.norms[2 * layer + 1], bert.epsilon)
        wide = _gelu(_linear(x, bert.up, layer))
        _add_and_norm(x, _linear(wide, bert.down, layer), bert.norms[2 * layer + 2], bert.epsilon)
    return _pool(x, starts, bert.first_only)


@compiled
def _linear(x: np.ndarray, matrices: Matrix, layer: int) -> np.ndarray:
    return linear(x, Matrix(matrices.strips[layer], matrices.scales[layer], matrices.bias[layer]))


@compiled
def _add_and_norm(x: np.ndarray, added: np.ndarray, norm: np.ndarray, epsilon: float) -> None:
    width = x.shape[1]
    for row in range(len(x)):
        own, total, squares = x[row], bert_f32(0), bert_f32(0)
        for at in range(width):
            own[at] += added[row, at]
            total += own[at]
        mean = bert_f32(total / width)
        for at in range(width):
            squares += (own[at] - mean) * (own[at] - mean)
        factor = bert_f32(1 / np.sqrt(squares / width + epsilon))
        for at in range(width):
            own[at] = (own[at] - mean) * factor * norm[0, at] + norm[1, at]


@compiled
def _gelu(x: np.ndarray) -> np.ndarray:
    flat = x.reshape(-1)
    for at in range(len(flat)):
        size = abs(flat[at])
        z, p = min(size * bert_f32(0.5**0.5), bert_f32(6)), bert_f32(0)
        for term in range(len(_ERF)):
            p = p * z + bert_f32(_ERF[term])
        for _ in range(4):
            p *= p
        flat[at] = bert_f32(0.5) * (flat[at] + size - size / p)
    return x


@compiled
def _pool(x: np.ndarray, starts: np.ndarray, first_only: bool) -> np.ndarray:
    vectors = np.zeros((len(starts) - 1, x.shape[1]), bert_f32)
    for row in range(len(vectors)):
        squares = bert_f32(0)
        for piece in range(starts[row], starts[row] + 1 if first_only else starts[row + 1]):
            for at in range(x.shape[1]):
                vectors[row, at] += x[piece, at]
        for at in range(x.shape[1]):
            squares += vectors[row, at] * vectors[row, at]
        for at in range(x.shape[1]):
            vectors[row, at] /= np.sqrt(squares)
    return vectors

"""BERT's kernels in order, and their buffers. Twin: `embedding.encoder.Encoder`."""

import torch
import triton
from torch import Tensor

from vllm_rcd.embedding.encoder import Affine, Encoder
from vllm_rcd.kernels import bert
from vllm_rcd.kernels.chain import CHAINED
from vllm_rcd.kernels.linear import PROGRAMS, linear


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
            bert.layer_norm[(programs,)](y, *norm, x, total, encoder.epsilon, **self._options)

        bert.look_up[(rows, 4)](
            pieces, counts, ends, encoder.words, encoder.positions, *encoder.norm, x,
            LIMIT=pieces.stride(0), EPSILON=encoder.epsilon, **self._options,
        )  # fmt: skip
        for layer in encoder.layers:
            linear(x, *layer.qkv, wide, total, expected)
            bert.attend[(rows, encoder.heads, 2 if rows <= 32 else 1)](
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
        bert.pool[(rows,)](x, counts, ends, ranks, self.queries, first_only, **self._options)
        return self.queries

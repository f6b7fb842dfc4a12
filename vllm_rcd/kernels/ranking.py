"""Where each row's results go when they are packed end to end. Twin: `torch.cumsum`."""

import triton
import triton.language as tl
from torch import Tensor


def rank(counts: Tensor, ranks: Tensor, ends: Tensor | None = None, above: int = 0) -> None:
    """Up to each row: `ranks` gets how many counts are `above` this, and `ends` their sum."""
    _rank[(1,)](counts, ranks, ends, ABOVE=above, ROWS=len(counts), num_warps=1)


@triton.jit
def _rank(
    counts: tl.tensor, ranks: tl.tensor, ends: tl.tensor, ABOVE: tl.constexpr, ROWS: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.arange(0, ROWS)
    count = tl.load(counts + rows)
    tl.store(ranks + rows, tl.cumsum((count > ABOVE).to(tl.int32), 0))
    if ends is not None:
        tl.store(ends + rows, tl.cumsum(count, 0))

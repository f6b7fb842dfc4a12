"""Count the rows that asked for each store, and the hits. Twin: `shaping.tally.Tally.add`."""

import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.shaping.settings import Settings
from vllm_rcd.shaping.tally import Tally


def add_up(tally: Tally, settings: Settings, counts: Tensor) -> None:
    """`counts` [rows] holds each row's neighbours."""
    _add_up[(len(tally.totals),)](
        tally.first_keys, settings.span, settings.first_key, counts, tally.totals,
        ROWS=len(counts), num_warps=1,
    )  # fmt: skip


@triton.jit
def _add_up(
    starts: tl.tensor, spans: tl.tensor, first_keys: tl.tensor, counts: tl.tensor,
    totals: tl.tensor, ROWS: tl.constexpr,
) -> None:  # fmt: skip
    store, rows = tl.program_id(0), tl.arange(0, ROWS)
    asked = (tl.load(first_keys + rows) == tl.load(starts + store)) & (tl.load(spans + rows) > 0)
    hit = asked & (tl.load(counts + rows) > 0)
    both = tl.arange(0, 2)
    added = tl.where(both == 0, tl.sum(asked.to(tl.int32)), tl.sum(hit.to(tl.int32)))
    before = tl.load(totals + 2 * store + both)
    tl.debug_barrier()  # in place: every thread must have read before any writes
    tl.store(totals + 2 * store + both, before + added)

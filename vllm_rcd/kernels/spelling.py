"""Tokens to bytes. Twin: `windows.spelling.join_bytes`."""

import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.windows.spelling import INVALID_BYTE, Spelling

_INVALID_BYTE = tl.constexpr(INVALID_BYTE)


def join_bytes(
    spelling: Spelling, windows: Tensor, spans: Tensor, text: Tensor, lengths: Tensor, lanes: int
) -> None:
    """Spell each row's last `spans` tokens into `text` [rows, bytes] and `lengths` [rows]."""
    rows, window = windows.shape
    _join_bytes[(triton.cdiv(rows, lanes),)](
        windows, spans, spelling.starts, spelling.data, spelling.loose, spelling.utf8,
        text, lengths, rows,
        VOCAB=spelling.vocab, WINDOW=window, WIDTH=text.stride(0), LANES=lanes, BLOCK=16,
    )  # fmt: skip


@triton.jit
def _token(
    windows: tl.tensor, rows: tl.tensor, spans: tl.tensor, place: tl.tensor, VOCAB: tl.constexpr,
    WINDOW: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    token = tl.load(windows + rows * WINDOW + place, mask=place >= WINDOW - spans, other=-1)
    return tl.where((token >= 0) & (token < VOCAB), token, VOCAB)


@triton.jit(do_not_specialize=["count"])
def _join_bytes(
    windows: tl.tensor, spans: tl.tensor, starts: tl.tensor, data: tl.tensor, loose: tl.tensor,
    utf8: tl.tensor, text: tl.tensor, lengths: tl.tensor, count: tl.tensor, VOCAB: tl.constexpr,
    WINDOW: tl.constexpr, WIDTH: tl.constexpr, LANES: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.program_id(0) * LANES + tl.arange(0, LANES)
    span = tl.load(spans + rows, mask=rows < count, other=0)

    broken = tl.zeros([LANES], tl.int64)  # a bit for each place in the window
    if loose is not None:
        run = tl.zeros([LANES], tl.int64)
        state = tl.zeros([LANES], tl.int32)
        for place in range(WINDOW):
            token = _token(windows, rows, span, place, VOCAB, WINDOW)
            start = tl.load(starts + token)
            is_loose = tl.load(loose + token) != 0
            closes = ~is_loose & (tl.load(starts + token + 1) > start)
            broken |= tl.where(closes & (state != 0), run, 0)
            run = tl.where(closes, 0, run | (is_loose.to(tl.int64) << place))
            following = tl.load(utf8 + state * 256 + tl.load(data + start).to(tl.int32))
            state = tl.where(is_loose, following, tl.where(closes, 0, state))
        broken |= tl.where(state != 0, run, 0)

    length = tl.zeros([LANES], tl.int32)
    for place in range(WINDOW):
        token = _token(windows, rows, span, place, VOCAB, WINDOW)
        start = tl.load(starts + token)
        size = tl.load(starts + token + 1) - start
        for offset in range(0, tl.max(size), BLOCK):
            at = offset + tl.arange(0, BLOCK)[None, :]
            inside = at < size[:, None]
            byte = tl.load(data + start[:, None] + at, mask=inside).to(tl.int32)
            byte = tl.where(((broken >> place) & 1)[:, None] != 0, _INVALID_BYTE, byte)
            tl.store(text + (rows * WIDTH + length)[:, None] + at, byte, mask=inside)
        length += size
    tl.store(lengths + rows, length, mask=rows < count)

"""Bytes to symbols. Twin: `windows.alphabet.normalise`."""

import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.windows.alphabet import CODE_POINTS, DROPPED, LITERAL_BYTES, Alphabet

_CODE_POINTS = tl.constexpr(CODE_POINTS)
_DROPPED = tl.constexpr(DROPPED)
_REACH = tl.constexpr(LITERAL_BYTES)
_KEEP = tl.constexpr((1 << 8 * LITERAL_BYTES) - 1)


def normalise(
    alphabet: Alphabet, text: Tensor, lengths: Tensor, symbols: Tensor, lanes: int
) -> None:
    """Fill the first `lengths` of `symbols` [rows, bytes] from `text` [rows, bytes]."""
    _normalise[(triton.cdiv(len(lengths), lanes),)](
        text, lengths, alphabet.symbols, alphabet.literals, symbols, len(lengths),
        LITERALS=len(alphabet.literals), WIDTH=text.stride(0), LANES=lanes, BLOCK=64,
    )  # fmt: skip


@triton.jit
def _code_point(ahead: tl.tensor) -> tl.tensor:
    """The character in the low bytes of `ahead`, or 0 where none starts."""
    lead = ahead & 0xFF
    code = tl.where(lead < 0x80, lead, 0)
    tail = tl.zeros_like(lead)
    whole = lead >= 0xC0
    for size in tl.static_range(2, 5):
        byte = (ahead >> (8 * (size - 1))) & 0xFF
        tail = (tail << 6) | (byte & 0x3F)
        whole &= (byte >> 6) == 2
        longer = ((lead & (0x7F >> size)) << (6 * (size - 1))) | tail
        leads = (lead >> (7 - size)) == (2 << size) - 2
        shortest = longer >= (0x80 if size == 2 else 0x800 if size == 3 else 0x10000)
        code = tl.where(leads & whole & shortest & (longer < _CODE_POINTS), longer, code)
    return code


@triton.jit(do_not_specialize=["count"])
def _normalise(
    text: tl.tensor, lengths: tl.tensor, table: tl.tensor, literals: tl.tensor, symbols: tl.tensor,
    count: tl.tensor, LITERALS: tl.constexpr, WIDTH: tl.constexpr, LANES: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.program_id(0) * LANES + tl.arange(0, LANES)[:, None]
    length = tl.load(lengths + rows, mask=rows < count, other=0)
    for offset in range(0, tl.max(length), BLOCK):
        at = offset + tl.arange(0, BLOCK)[None, :]
        symbol = tl.zeros([LANES, BLOCK], tl.int32)
        literal = tl.full([LANES, BLOCK], -1, tl.int32)
        ahead = tl.zeros([LANES, BLOCK], tl.int64)
        # Slide backwards: `ahead` holds the bytes from `back` places before this one onwards.
        for back in tl.static_range(1 - _REACH, _REACH):
            inside = (at >= back) & (at - back < length)
            byte = tl.load(text + rows * WIDTH + at - back, mask=inside, other=0)
            ahead = ((ahead << 8) | byte.to(tl.int64)) & _KEEP
            if back >= 0:
                if back < 4:
                    symbol += tl.load(table + _code_point(ahead) * 4 + back)
                for which in tl.static_range(LITERALS):
                    size = tl.load(literals + 3 * which + 1)
                    spare = 64 - 8 * size
                    found = (ahead << spare) == (tl.load(literals + 3 * which) << spare)
                    own = tl.load(literals + 3 * which + 2).to(tl.int32) if back == 0 else _DROPPED
                    literal = tl.where(found & (back < size), own, literal)
        symbol = tl.where(literal >= 0, literal, symbol)
        tl.store(symbols + rows * WIDTH + at, symbol, mask=at < length)

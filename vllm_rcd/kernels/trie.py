"""Symbols to word pieces, one lane a row. Twin: `windows.trie.split_words`."""

import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.windows.alphabet import DROPPED, SPACE
from vllm_rcd.windows.retokeniser import Retokeniser
from vllm_rcd.windows.trie import BUCKET, FIELD_BITS, MULTIPLIER

_DROPPED, _SPACE = tl.constexpr(DROPPED), tl.constexpr(SPACE)
_BUCKET, _BITS, _MULTIPLIER = map(tl.constexpr, (BUCKET, FIELD_BITS, MULTIPLIER))
_FIELD = tl.constexpr((1 << FIELD_BITS) - 1)


def split_words(
    tables: Retokeniser,
    symbols: Tensor,
    lengths: Tensor,
    spans: Tensor,
    pieces: Tensor,
    counts: Tensor,
    lanes: int,
) -> None:
    """Fill `pieces` [rows, limit] and `counts` [rows]; a row whose span is 0 gets no piece."""
    trie = tables.trie
    _split_words[(triton.cdiv(len(lengths), lanes),)](
        symbols, lengths, spans, trie.edges, pieces, counts, len(lengths),
        BUCKETS=len(trie.edges), ROOT=trie.pieces, UNKNOWN=trie.unknown,
        LONGEST_WORD=trie.longest_word, OPENING=tables.opening, CLOSING=tables.closing,
        LIMIT=pieces.stride(0), WIDTH=symbols.stride(0), LANES=lanes, num_warps=1,
    )  # fmt: skip


@triton.jit
def _child(
    edges: tl.tensor, node: tl.tensor, symbol: tl.tensor, BUCKETS: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    node = node.to(tl.int64)
    bucket = (node * _MULTIPLIER + symbol) % BUCKETS
    edge = tl.load(edges + bucket[:, None] * _BUCKET + tl.arange(0, _BUCKET)[None, :])
    found = (edge >> _BITS) == ((node << _BITS) | symbol)[:, None]
    return tl.max(tl.where(found, edge & _FIELD, -1).to(tl.int32), 1)


@triton.jit(do_not_specialize=["total"])
def _split_words(
    symbols: tl.tensor, lengths: tl.tensor, spans: tl.tensor, edges: tl.tensor, pieces: tl.tensor,
    counts: tl.tensor, total: tl.tensor, BUCKETS: tl.constexpr, ROOT: tl.constexpr,
    UNKNOWN: tl.constexpr, LONGEST_WORD: tl.constexpr, OPENING: tl.constexpr, CLOSING: tl.constexpr,
    LIMIT: tl.constexpr, WIDTH: tl.constexpr, LANES: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.program_id(0) * LANES + tl.arange(0, LANES)
    wanted = tl.load(spans + rows, mask=rows < total, other=0) > 0
    length = tl.load(lengths + rows, mask=wanted, other=-1)
    pieces += rows * LIMIT

    zero = tl.zeros([LANES], tl.int32)
    at, count = zero, zero + 1
    # The piece being read: where the walk stands, and the longest match that it has passed.
    node, best, best_end = zero + ROOT, zero - 1, zero
    # The word being read: its letters so far, how far it has been read, and its first piece.
    letters, furthest, first = zero, zero, zero + 1
    alone, unknown = zero != 0, zero != 0

    while tl.max(length - at) >= 0:
        symbol = tl.load(symbols + rows * WIDTH + at, mask=at < length, other=_SPACE)
        live = (at <= length) & (symbol != _DROPPED)
        odd = (symbol & 1) == 1
        border = (symbol == _SPACE) | ((letters > 0) & (odd | alone))
        child = _child(edges, node, symbol, BUCKETS)

        # Each round does one thing: walk on, emit a piece, give the word up, or close it.
        walks = live & ~border & (unknown | (child >= 0))
        emits = live & ~walks & (best >= 0)
        closes = live & border & ~emits
        fails = live & ~walks & ~emits & ~closes
        unknown |= fails | (closes & (node > ROOT + 1)) | (letters > LONGEST_WORD)

        replaces = closes & unknown
        place = tl.where(replaces, first, count)
        piece = tl.where(replaces, UNKNOWN, best)
        tl.store(pieces + place, piece, mask=(emits | replaces) & (place < LIMIT - 1))
        count = tl.where(emits | replaces, place + 1, count)

        new = walks & (at >= furthest)
        letters = tl.where(closes, 0, letters + new.to(tl.int32))
        furthest = tl.where(new, at + 1, furthest)
        alone = tl.where(new, odd, alone)
        first = tl.where(closes, count, first)
        moves = ~live | walks | (closes & (symbol == _SPACE))
        at = tl.where(emits, best_end, at + moves.to(tl.int32))

        follows = walks & ~unknown
        matches = follows & (child < ROOT)
        best = tl.where(matches, child, tl.where(emits | unknown, -1, best))
        best_end = tl.where(matches, at, best_end)
        node = tl.where(follows, child, tl.where(closes, ROOT, tl.where(emits, ROOT + 1, node)))
        unknown &= ~closes

    count = tl.minimum(count, LIMIT - 1)
    tl.debug_barrier()  # CLOSING may overwrite a piece that another thread stored
    tl.store(pieces, OPENING, mask=wanted)
    tl.store(pieces + count, CLOSING, mask=wanted)
    tl.store(counts + rows, tl.where(wanted, count + 1, 0), mask=rows < total)

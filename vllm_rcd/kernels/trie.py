"""Symbols to word pieces, a row in several parts at once. Twin: `windows.trie.split_words`."""

import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.windows.alphabet import DROPPED, SPACE
from vllm_rcd.windows.retokeniser import Retokeniser
from vllm_rcd.windows.trie import BUCKET, FIELD_BITS, MULTIPLIER

_DROPPED, _SPACE = tl.constexpr(DROPPED), tl.constexpr(SPACE)
_BUCKET, _BITS, _MULTIPLIER = map(tl.constexpr, (BUCKET, FIELD_BITS, MULTIPLIER))
_FIELD = tl.constexpr((1 << FIELD_BITS) - 1)
_SIGHT = tl.constexpr(16)  # symbols at a time, in looking for a space


def split_words(
    tables: Retokeniser,
    symbols: Tensor,
    lengths: Tensor,
    spans: Tensor,
    pieces: Tensor,
    counts: Tensor,
    lanes: int,
    parts: int,
) -> None:
    """Fill `pieces` [rows, limit] and `counts` [rows], and use `symbols` up.

    A row whose span is 0 gets no piece. Each letter waits for a load, so a row is cut at spaces
    into `parts`, which are walked side by side.
    """
    trie = tables.trie
    _split_words[(triton.cdiv(len(lengths), lanes),)](
        symbols, lengths, spans, trie.edges, pieces, counts, len(lengths),
        BUCKETS=len(trie.edges), ROOT=trie.pieces, UNKNOWN=trie.unknown,
        LONGEST_WORD=trie.longest_word, OPENING=tables.opening, CLOSING=tables.closing,
        LIMIT=pieces.stride(0), WIDTH=symbols.stride(0), LANES=lanes, PARTS=parts,
        num_warps=min(lanes, 4),
    )  # fmt: skip


@triton.jit
def _child(
    edges: tl.tensor, node: tl.tensor, symbol: tl.tensor, BUCKETS: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    node = node.to(tl.int64)
    bucket = (node * _MULTIPLIER + symbol) % BUCKETS
    edge = tl.load(edges + bucket[:, :, None] * _BUCKET + tl.arange(0, _BUCKET)[None, None, :])
    found = (edge >> _BITS) == ((node << _BITS) | symbol)[:, :, None]
    return tl.max(tl.where(found, edge & _FIELD, -1).to(tl.int32), 2)


@triton.jit
def _cut(symbols: tl.tensor, length: tl.tensor, at: tl.tensor) -> tl.tensor:
    """The first place from `at` on that is the row's start, its end, or a space."""
    found = tl.where(at > 0, length, 0)
    while tl.max(found - at) > 0:
        places = at[:, :, None] + tl.arange(0, _SIGHT)[None, None, :]
        symbol = tl.load(symbols[:, :, None] + places, mask=places < found[:, :, None], other=0)
        found = tl.min(tl.where(symbol == _SPACE, places, found[:, :, None]), 2)
        at += _SIGHT
    return found


@triton.jit(do_not_specialize=["total"])
def _split_words(
    symbols: tl.tensor, lengths: tl.tensor, spans: tl.tensor, edges: tl.tensor, pieces: tl.tensor,
    counts: tl.tensor, total: tl.tensor, BUCKETS: tl.constexpr, ROOT: tl.constexpr,
    UNKNOWN: tl.constexpr, LONGEST_WORD: tl.constexpr, OPENING: tl.constexpr, CLOSING: tl.constexpr,
    LIMIT: tl.constexpr, WIDTH: tl.constexpr, LANES: tl.constexpr, PARTS: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.program_id(0) * LANES + tl.arange(0, LANES)[:, None]
    wanted = tl.load(spans + rows, mask=rows < total, other=0) > 0
    length = tl.load(lengths + rows, mask=wanted, other=0)
    symbols += rows * WIDTH
    pieces += rows * LIMIT
    share, parts = (length + PARTS - 1) // PARTS, tl.arange(0, PARTS)[None, :]
    start = _cut(symbols, length, share * parts)  # [LANES, PARTS], as all that follows
    end = _cut(symbols, length, share * (parts + 1))
    tl.debug_barrier()  # every cut must be found before a symbol is overwritten
    INSIDE: tl.constexpr = ROOT + 1  # the root of pieces that go on with a word

    # A piece takes a symbol or more, so a part writes its pieces over what it has read.
    zero = tl.zeros([LANES, PARTS], tl.int32)
    at, written = start, start
    # The piece being read: where the walk stands, and the longest match that it has passed.
    node, best, best_end = zero + ROOT, zero - 1, zero
    # The word being read: its letters so far, how far it has been read, and its first piece.
    letters, furthest, first = zero, start, start
    alone, unknown = zero != 0, zero != 0

    while tl.max(end - at) >= 0:
        symbol = tl.load(symbols + at, mask=at < end, other=_SPACE)
        live = (at <= end) & (symbol != _DROPPED)
        solitary = (symbol & 1) == 1  # a word by itself, as punctuation is
        border = (symbol == _SPACE) | ((letters > 0) & (solitary | alone))
        child = _child(edges, node, symbol, BUCKETS)

        # Each round does one thing: walk on, emit a piece, give the word up, or close it.
        walks = live & ~border & (unknown | (child >= 0))
        emits = live & ~walks & (best >= 0)
        closes = live & border & ~emits
        fails = live & ~walks & ~emits & ~closes
        unknown |= fails | (closes & (node > INSIDE)) | (letters > LONGEST_WORD)

        replaces = closes & unknown
        place = tl.where(replaces, first, written)
        piece = tl.where(replaces, UNKNOWN, best)
        tl.store(symbols + place, piece, mask=emits | replaces)
        written = tl.where(emits | replaces, place + 1, written)

        new = walks & (at >= furthest)
        letters = tl.where(closes, 0, letters + new.to(tl.int32))
        furthest = tl.where(new, at + 1, furthest)
        alone = tl.where(new, solitary, alone)
        first = tl.where(closes, written, first)
        moves = ~live | walks | (closes & (symbol == _SPACE))
        at = tl.where(emits, best_end, at + moves.to(tl.int32))

        follows = walks & ~unknown
        matches = follows & (child < ROOT)
        best = tl.where(matches, child, tl.where(emits | unknown, -1, best))
        best_end = tl.where(matches, at, best_end)
        node = tl.where(follows, child, tl.where(closes, ROOT, tl.where(emits, INSIDE, node)))
        unknown &= ~closes

    tl.debug_barrier()  # the pieces are read back by other threads
    found = written - start
    before = tl.cumsum(found, 1) - found + 1  # OPENING comes first
    for piece_number in range(tl.max(found)):
        kept = (piece_number < found) & (before + piece_number < LIMIT - 1)
        own = tl.load(symbols + start + piece_number, mask=kept)
        tl.store(pieces + before + piece_number, own, mask=kept)
    count = tl.minimum(tl.sum(found, 1)[:, None] + 1, LIMIT - 1)
    tl.store(pieces, OPENING, mask=wanted)
    tl.store(pieces + count, CLOSING, mask=wanted)
    tl.store(counts + rows, tl.where(wanted, count + 1, 0), mask=rows < total)

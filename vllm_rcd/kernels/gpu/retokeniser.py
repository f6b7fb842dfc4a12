"""Turn windows into word pieces, in three kernels. Twin: `windows.retokeniser.Retokeniser`."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from vllm_rcd.windows.retokeniser import (
    BUCKET,
    CODE_POINTS,
    DROPPED,
    FIELD_BITS,
    LITERAL_BYTES,
    MULTIPLIER,
    SPACE,
    Alphabet,
    Retokeniser,
)
from vllm_rcd.windows.spelling import INVALID_BYTE, Spelling

# A kernel can read a global only if it is a constexpr.
_INVALID_BYTE, _CODE_POINTS = tl.constexpr(INVALID_BYTE), tl.constexpr(CODE_POINTS)
_DROPPED, _SPACE = tl.constexpr(DROPPED), tl.constexpr(SPACE)
_LITERAL_BYTES = tl.constexpr(LITERAL_BYTES)
_LITERAL_MASK = tl.constexpr((1 << 8 * LITERAL_BYTES) - 1)
_BUCKET, _BITS, _MULTIPLIER = map(tl.constexpr, (BUCKET, FIELD_BITS, MULTIPLIER))
_FIELD_MASK = tl.constexpr((1 << FIELD_BITS) - 1)
_SCAN = tl.constexpr(16)  # symbols read at a time when looking for a space


class KernelRetokeniser:
    """Holds the buffers, and launches the three kernels."""

    def __init__(
        self,
        tables: Retokeniser,
        rows: int,
        window: int,
        device: torch.device,
        lanes: int = 4,
        parts: int = 16,
    ) -> None:
        """Each program takes `lanes` rows, and splits each row into `parts` parallel parts."""
        self.tables, self.lanes, self.parts = tables, lanes, parts
        width = window * tables.spelling.longest
        self.limit = min(tables.limit, width + 2)
        self.text = torch.zeros(rows, width, dtype=torch.uint8, device=device)
        self.symbols = torch.zeros(rows, width, dtype=torch.int32, device=device)
        self.pieces = torch.zeros(rows, self.limit, dtype=torch.int32, device=device)
        self.lengths = torch.zeros(rows, dtype=torch.int32, device=device)  # bytes
        self.counts = torch.zeros(rows, dtype=torch.int32, device=device)  # pieces

    def __call__(self, windows: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """Return the pieces [rows, limit] and their counts for the last `spans` of `windows`."""
        rows, tables = len(windows), self.tables
        lengths, pieces, counts = self.lengths[:rows], self.pieces[:rows], self.counts[:rows]
        join_bytes(tables.spelling, windows, spans, self.text, lengths, self.lanes)
        normalise(tables.alphabet, self.text, lengths, self.symbols, self.lanes)
        split_words(tables, self.symbols, lengths, spans, pieces, counts, self.lanes, self.parts)
        return pieces, counts


# Tokens to bytes. Twin: `windows.spelling.join_bytes`.


def join_bytes(
    spelling: Spelling, windows: Tensor, spans: Tensor, text: Tensor, lengths: Tensor, lanes: int
) -> None:
    """Decode each row's last `spans` tokens into `text` [rows, bytes] and `lengths` [rows]."""
    rows, window = windows.shape
    _join_bytes[(triton.cdiv(rows, lanes),)](
        windows, spans, spelling.starts, spelling.data, spelling.fallback, spelling.utf8,
        text, lengths, rows,
        VOCAB=spelling.vocab, WINDOW=window, WIDTH=text.stride(0), LANES=lanes, BLOCK=16,
    )  # fmt: skip


@triton.jit(do_not_specialize=["count"])
def _join_bytes(
    windows: tl.tensor, spans: tl.tensor, starts: tl.tensor, data: tl.tensor, fallback: tl.tensor,
    utf8: tl.tensor, text: tl.tensor, lengths: tl.tensor, count: tl.tensor, VOCAB: tl.constexpr,
    WINDOW: tl.constexpr, WIDTH: tl.constexpr, LANES: tl.constexpr, BLOCK: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.program_id(0) * LANES + tl.arange(0, LANES)
    span = tl.load(spans + rows, mask=rows < count, other=0)

    broken = tl.zeros([LANES], tl.int64)  # a bit for each token in an invalid byte-fallback run
    if fallback is not None:
        run = tl.zeros([LANES], tl.int64)
        state = tl.zeros([LANES], tl.int32)
        for place in range(WINDOW):
            token = _token(windows, rows, span, place, VOCAB, WINDOW)
            start = tl.load(starts + token)
            is_fallback = tl.load(fallback + token) != 0
            closes = ~is_fallback & (tl.load(starts + token + 1) > start)
            broken |= tl.where(closes & (state != 0), run, 0)
            run = tl.where(closes, 0, run | (is_fallback.to(tl.int64) << place))
            next_state = tl.load(utf8 + state * 256 + tl.load(data + start).to(tl.int32))
            state = tl.where(is_fallback, next_state, tl.where(closes, 0, state))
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


@triton.jit
def _token(
    windows: tl.tensor, rows: tl.tensor, spans: tl.tensor, place: tl.tensor, VOCAB: tl.constexpr,
    WINDOW: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """Return each row's token at `place`, or VOCAB if it is unknown or outside the span."""
    token = tl.load(windows + rows * WINDOW + place, mask=place >= WINDOW - spans, other=-1)
    return tl.where((token >= 0) & (token < VOCAB), token, VOCAB)


# Bytes to symbols. Twin: `windows.retokeniser.normalise`.


def normalise(
    alphabet: Alphabet, text: Tensor, lengths: Tensor, symbols: Tensor, lanes: int
) -> None:
    """Fill the first `lengths` of `symbols` [rows, bytes] from `text` [rows, bytes]."""
    _normalise[(triton.cdiv(len(lengths), lanes),)](
        text, lengths, alphabet.symbols, alphabet.literals, symbols, len(lengths),
        LITERALS=len(alphabet.literals), WIDTH=text.stride(0), LANES=lanes, BLOCK=64,
    )  # fmt: skip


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
        # Slide backwards: `ahead` holds the bytes that start `back` positions before `at`.
        for back in tl.static_range(1 - _LITERAL_BYTES, _LITERAL_BYTES):
            inside = (at >= back) & (at - back < length)
            byte = tl.load(text + rows * WIDTH + at - back, mask=inside, other=0)
            ahead = ((ahead << 8) | byte.to(tl.int64)) & _LITERAL_MASK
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


@triton.jit
def _code_point(ahead: tl.tensor) -> tl.tensor:
    """Return the code point in the low bytes of `ahead`, or 0 if none starts there."""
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


# Symbols to word pieces. Twin: `windows.retokeniser.split_words`.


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
    """Fill `pieces` [rows, limit] and `counts` [rows]. This overwrites `symbols`.

    A row whose span is 0 gets no pieces. Each step down the trie waits for a memory load, so a row
    is cut at spaces into `parts`, which are walked in parallel.
    """
    trie = tables.trie
    _split_words[(triton.cdiv(len(lengths), lanes),)](
        symbols, lengths, spans, trie.edges, pieces, counts, len(lengths),
        BUCKETS=len(trie.edges), ROOT=trie.pieces, UNKNOWN=trie.unknown,
        LONGEST_WORD=trie.longest_word, CLS_ID=tables.cls_id, SEP_ID=tables.sep_id,
        LIMIT=pieces.stride(0), WIDTH=symbols.stride(0), LANES=lanes, PARTS=parts,
        num_warps=min(lanes, 4),
    )  # fmt: skip


@triton.jit(do_not_specialize=["total"])
def _split_words(
    symbols: tl.tensor, lengths: tl.tensor, spans: tl.tensor, edges: tl.tensor, pieces: tl.tensor,
    counts: tl.tensor, total: tl.tensor, BUCKETS: tl.constexpr, ROOT: tl.constexpr,
    UNKNOWN: tl.constexpr, LONGEST_WORD: tl.constexpr, CLS_ID: tl.constexpr, SEP_ID: tl.constexpr,
    LIMIT: tl.constexpr, WIDTH: tl.constexpr, LANES: tl.constexpr, PARTS: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.program_id(0) * LANES + tl.arange(0, LANES)[:, None]
    wanted = tl.load(spans + rows, mask=rows < total, other=0) > 0
    length = tl.load(lengths + rows, mask=wanted, other=0)
    symbols += rows * WIDTH
    pieces += rows * LIMIT
    share, parts = (length + PARTS - 1) // PARTS, tl.arange(0, PARTS)[None, :]
    start = _next_boundary(symbols, length, share * parts)  # [LANES, PARTS], as is all below
    end = _next_boundary(symbols, length, share * (parts + 1))
    tl.debug_barrier()  # find every boundary before any symbol is overwritten
    INSIDE: tl.constexpr = ROOT + 1  # the root for pieces that continue a word

    # A piece covers at least one symbol, so a part can write its pieces over what it has read.
    zero = tl.zeros([LANES, PARTS], tl.int32)
    at, written = start, start
    # The current piece: the trie node, and the longest match so far with its end.
    node, best, best_end = zero + ROOT, zero - 1, zero
    # The current word: its number of letters, how far it has been read, and its first piece.
    letters, furthest, first = zero, start, start
    alone, unknown = zero != 0, zero != 0

    while tl.max(end - at) >= 0:
        symbol = tl.load(symbols + at, mask=at < end, other=_SPACE)
        live = (at <= end) & (symbol != _DROPPED)
        solitary = (symbol & 1) == 1  # a word by itself, as punctuation is
        border = (symbol == _SPACE) | ((letters > 0) & (solitary | alone))
        child = _child(edges, node, symbol, BUCKETS)

        # Each round does one thing: walk on, emit a piece, mark the word unknown, or end it.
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
    before = tl.cumsum(found, 1) - found + 1  # [CLS] comes first
    for piece_number in range(tl.max(found)):
        kept = (piece_number < found) & (before + piece_number < LIMIT - 1)
        own = tl.load(symbols + start + piece_number, mask=kept)
        tl.store(pieces + before + piece_number, own, mask=kept)
    count = tl.minimum(tl.sum(found, 1)[:, None] + 1, LIMIT - 1)
    tl.store(pieces, CLS_ID, mask=wanted)
    tl.store(pieces + count, SEP_ID, mask=wanted)
    tl.store(counts + rows, tl.where(wanted, count + 1, 0), mask=rows < total)


@triton.jit
def _next_boundary(symbols: tl.tensor, length: tl.tensor, at: tl.tensor) -> tl.tensor:
    """Return the first position from `at` on that is the row's start, its end, or a space."""
    found = tl.where(at > 0, length, 0)
    while tl.max(found - at) > 0:
        places = at[:, :, None] + tl.arange(0, _SCAN)[None, None, :]
        symbol = tl.load(symbols[:, :, None] + places, mask=places < found[:, :, None], other=0)
        found = tl.min(tl.where(symbol == _SPACE, places, found[:, :, None]), 2)
        at += _SCAN
    return found


@triton.jit
def _child(
    edges: tl.tensor, node: tl.tensor, symbol: tl.tensor, BUCKETS: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """Return the child of each trie node along its symbol, or -1."""
    node = node.to(tl.int64)
    bucket = (node * _MULTIPLIER + symbol) % BUCKETS
    edge = tl.load(edges + bucket[:, :, None] * _BUCKET + tl.arange(0, _BUCKET)[None, None, :])
    found = (edge >> _BITS) == ((node << _BITS) | symbol)[:, :, None]
    return tl.max(tl.where(found, edge & _FIELD_MASK, -1).to(tl.int32), 2)

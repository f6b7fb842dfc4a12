"""Turn windows into word pieces, row by row. Twin: `windows.retokeniser.Retokeniser`."""

from typing import NamedTuple

import numpy as np

from vllm_rcd.kernels.cpu.primitives import compiled
from vllm_rcd.windows.retokeniser import (
    BUCKET,
    CODE_POINTS,
    DROPPED,
    FIELD_BITS,
    LITERAL_BYTES,
    MULTIPLIER,
    SPACE,
    Retokeniser,
)
from vllm_rcd.windows.spelling import INVALID_BYTE


class Tables(NamedTuple):
    """A retokeniser's tensors, as NumPy arrays that share their memory."""

    starts: np.ndarray
    data: np.ndarray
    fallback: np.ndarray  # this and `utf8` are empty for a byte-level tokenizer
    utf8: np.ndarray
    symbols: np.ndarray
    literals: np.ndarray
    edges: np.ndarray
    longest_token: int
    root: int
    unknown: int
    longest_word: int
    cls_id: int
    sep_id: int
    limit: int


def read_tables(source: Retokeniser) -> Tables:
    spelling, alphabet, trie = source.spelling, source.alphabet, source.trie
    return Tables(
        spelling.starts.numpy(),
        spelling.data.numpy(),
        np.zeros(0, np.int8) if spelling.fallback is None else spelling.fallback.numpy(),
        np.zeros((0, 0), np.int32) if spelling.utf8 is None else spelling.utf8.numpy(),
        alphabet.symbols.numpy(), alphabet.literals.numpy(), trie.edges.numpy(),
        spelling.longest, trie.pieces, trie.unknown, trie.longest_word,
        source.cls_id, source.sep_id, source.limit,
    )  # fmt: skip


@compiled
def retokenise(
    tables: Tables, windows: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the padded pieces and their counts for the last `spans` [rows] of `windows`."""
    rows, window = windows.shape
    width = window * tables.longest_token
    text, symbols = np.empty(width + LITERAL_BYTES, np.int64), np.empty(width, np.int64)
    pieces, counts = np.empty((rows, width + 2), np.int64), np.empty(rows, np.int64)
    for row in range(rows):
        length = _join_bytes(tables, windows[row, window - spans[row] :], text)
        length = _normalise(tables, text, length, symbols)
        counts[row] = min(_split_words(tables, symbols[:length], pieces[row]) + 1, tables.limit)
        pieces[row, 0], pieces[row, counts[row] - 1] = tables.cls_id, tables.sep_id
    return pieces, counts


@compiled
def _join_bytes(tables: Tables, tokens: np.ndarray, text: np.ndarray) -> int:
    """Write the bytes of `tokens` to `text`, followed by zeros, and return their number."""
    length = run = state = 0  # the latest byte-fallback run's start, and its UTF-8 state
    for token in tokens:
        if 0 <= token < len(tables.starts) - 2 and tables.starts[token] < tables.starts[token + 1]:
            is_fallback = len(tables.fallback) > 0 and tables.fallback[token] != 0
            if state and not is_fallback:
                text[run:length] = INVALID_BYTE
            for at in range(tables.starts[token], tables.starts[token + 1]):
                text[length] = tables.data[at]
                length += 1
            state = tables.utf8[state, text[length - 1]] if is_fallback else 0
            run = run if is_fallback else length
    if state:
        text[run:length] = INVALID_BYTE
    text[length : length + LITERAL_BYTES] = 0
    return length


@compiled
def _normalise(tables: Tables, text: np.ndarray, length: int, symbols: np.ndarray) -> int:
    """Write the symbols of `text` to `symbols`, and return their number."""
    count = at = 0
    while at < length:
        ahead, size = 0, 0
        for place in range(LITERAL_BYTES):
            ahead |= text[at + place] << 8 * place
        for literal in tables.literals:
            if ahead & (1 << 8 * literal[1]) - 1 == literal[0]:
                size, symbols[count] = literal[1], literal[2]
                count += 1
        if not size:
            for symbol in tables.symbols[_code_point(text, at)]:
                if symbol != DROPPED:
                    symbols[count] = symbol
                    count += 1
        at += max(size, 1)
    return count


@compiled
def _code_point(text: np.ndarray, at: int) -> int:
    """Return the code point that starts at `at`, or 0 (which is dropped) if none does."""
    lead, tail = text[at], 0
    if lead < 0x80:
        return lead
    for size, least in ((2, 0x80), (3, 0x800), (4, 0x10000)):
        if text[at + size - 1] >> 6 != 2:
            break
        tail = tail << 6 | text[at + size - 1] & 0x3F
        code = (lead & 0x7F >> size) << 6 * (size - 1) | tail
        if lead >> 7 - size == (2 << size) - 2 and least <= code < CODE_POINTS:
            return code
    return 0


@compiled
def _split_words(tables: Tables, symbols: np.ndarray, pieces: np.ndarray) -> int:
    """Fill `pieces` from index 1 on, and return the next free index."""
    count, end = 1, 0
    while end < len(symbols):
        start, first = end, count
        end += 1
        if symbols[start] == SPACE:
            continue
        while end < len(symbols) and not (symbols[start] | symbols[end]) & 1:
            end += 1
        at = start if end - start <= tables.longest_word else -1
        while 0 <= at < end:
            pieces[count], at = _longest_match(tables, symbols, at, end, tables.root + (at > start))
            count += 1
        if at < 0:
            pieces[first], count = tables.unknown, first + 1
    return count


@compiled
def _longest_match(
    tables: Tables, symbols: np.ndarray, start: int, end: int, node: int
) -> tuple[int, int]:
    """Return the longest piece at `start` and the index where it ends, or -1 for both."""
    best = -1, -1
    for at in range(start, end):
        edges = tables.edges[(node * MULTIPLIER + symbols[at]) % len(tables.edges)]
        wanted, node = node << FIELD_BITS | symbols[at], -1
        for place in range(BUCKET):
            if edges[place] >> FIELD_BITS == wanted:
                node = edges[place] & (1 << FIELD_BITS) - 1
        if node < 0:
            break
        if node < tables.root:
            best = node, at + 1
    return best

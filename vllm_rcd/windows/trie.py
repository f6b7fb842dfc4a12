"""Symbols to word pieces: WordPiece's longest match first, as a walk down a hashed trie."""

from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from vllm_rcd.windows.alphabet import DROPPED, SPACE, Alphabet

# An edge is one int64, (parent, symbol, child), in a bucket that a single load brings in whole.
BUCKET = 8
FIELD_BITS = 21
MULTIPLIER = 1_000_003


@dataclass(frozen=True)
class Trie:
    """A node below `pieces` is that piece. Words start at node `pieces` and go on from the next."""

    edges: Tensor  # [buckets, BUCKET], -1 where empty
    pieces: int
    unknown: int
    longest_word: int


def read_trie(tokenizer: Tokenizer, alphabet: Alphabet) -> Trie:
    model, vocab = tokenizer.model, tokenizer.get_vocab()
    pieces = max(vocab.values()) + 1
    literals = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
    nodes: dict[tuple[int, ...], int] = {}  # a path starts with its root
    for text, id_ in vocab.items():
        letters = text.removeprefix(model.continuing_subword_prefix) or text
        spelt = [text] if text in literals else letters
        nodes[(pieces + (letters != text), *(alphabet.symbol_of[part] for part in spelt))] = id_
    stems = {path[:end] for path in nodes for end in range(2, len(path))} - nodes.keys()
    nodes |= {path: id_ for id_, path in enumerate(sorted(stems), start=pieces + 2)}
    parents = np.array([nodes.get(path[:-1], path[0]) for path in nodes])
    symbols = np.array([path[-1] for path in nodes])
    edges = _hash_table(parents, symbols, np.array(list(nodes.values())))
    return Trie(
        torch.from_numpy(edges).to(alphabet.symbols.device),
        pieces,
        vocab[model.unk_token],
        model.max_input_chars_per_word,
    )


def _hash_table(parents: np.ndarray, symbols: np.ndarray, children: np.ndarray) -> np.ndarray:
    size = len(parents) | 1
    while np.bincount(buckets := (parents * MULTIPLIER + symbols) % size).max() > BUCKET:
        size = size * 9 // 8 + 2 | 1
    order = buckets.argsort(kind="stable")
    buckets = buckets[order]
    table = np.full((size, BUCKET), -1, np.int64)
    edges = (parents << FIELD_BITS | symbols) << FIELD_BITS | children
    table[buckets, np.arange(len(order)) - buckets.searchsorted(buckets)] = edges[order]
    return table


def split_words(trie: Trie, symbols: Tensor) -> tuple[Tensor, Tensor]:
    """`symbols` [rows, bytes] to every row's pieces in one line, and the row of each."""
    rows, places = (symbols != DROPPED).nonzero().T
    line = symbols[rows, places].long()  # [symbols]
    alone = line % 2 == 1
    opens = alone | alone.roll(1) | (rows != rows.roll(1))
    opens[:1] = True
    rows, line, opens = (values[line != SPACE] for values in (rows, line, opens))
    words = opens.cumsum(0) - 1
    pieces, lengths = _longest_matches(trie, line, opens)

    # From each word's start, hop from match to match; a word that gets stuck is unknown.
    taken = torch.zeros_like(opens)
    unknown = words.bincount() > trie.longest_word  # [words]
    at = opens.nonzero()[:, 0]
    while len(at):
        taken[at] = True
        unknown[words[at[lengths[at] == 0]]] = True
        at = (at + lengths[at])[lengths[at] > 0]
        at = at[_within_word(opens, at)]
    taken = torch.where(unknown[words], opens, taken)
    return pieces.masked_fill(unknown[words], trie.unknown)[taken], rows[taken]


def _longest_matches(trie: Trie, line: Tensor, opens: Tensor) -> tuple[Tensor, Tensor]:
    """The longest piece that starts at each symbol, and its length, or 0."""
    pieces, lengths = torch.zeros_like(line), torch.zeros_like(line)
    starts = torch.arange(len(line), device=line.device)
    nodes = trie.pieces + (~opens).long()
    depth = 0
    while len(starts):
        nodes = _children(trie, nodes, line[starts + depth])
        depth += 1
        starts, nodes = starts[nodes >= 0], nodes[nodes >= 0]
        whole = nodes < trie.pieces
        pieces[starts[whole]], lengths[starts[whole]] = nodes[whole], depth
        going = _within_word(opens, starts + depth)
        starts, nodes = starts[going], nodes[going]
    return pieces, lengths


def _within_word(opens: Tensor, at: Tensor) -> Tensor:
    return ~opens[at % len(opens)]  # past the end wraps to the first symbol, which opens a word


def _children(trie: Trie, nodes: Tensor, symbols: Tensor) -> Tensor:
    edges = trie.edges[(nodes * MULTIPLIER + symbols) % len(trie.edges)]  # [nodes, BUCKET]
    found = edges >> FIELD_BITS == (nodes << FIELD_BITS | symbols)[:, None]
    return torch.where(found, edges & (1 << FIELD_BITS) - 1, -1).amax(1)

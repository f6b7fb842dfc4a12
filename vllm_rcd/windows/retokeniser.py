"""Turn the model's tokens into a BERT embedder's word pieces, with tensor operations.

A table from tokens to pieces would not work, because pieces cross token boundaries. So there are
three stages:

1. `spelling.join_bytes` decodes the tokens to bytes.
2. `normalise` turns the bytes into *symbols*: normalised characters, as small numbers. No character
   normalises to more symbols than it has bytes, so the symbols fit in a tensor of the same shape.
3. `split_words` runs WordPiece (longest match first) by walking a trie, kept in a hash table.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer
from torch import Tensor

from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.spelling import Spelling, join_bytes, read_spelling

# The reserved symbols. An odd-numbered symbol, such as punctuation, is a word by itself.
DROPPED, SPACE, UNKNOWN = 0, 1, 2
CODE_POINTS = 0x110000
LITERAL_BYTES = 7  # the most that fit in a positive int64
_SEPARATOR = "|"
_NORMALISER_OPTIONS = ("clean_text", "handle_chinese_chars", "strip_accents", "lowercase")

# A trie edge is one int64 with three fields: parent, symbol and child. Its hash chooses a bucket,
# which is small enough for one memory load.
BUCKET = 8
FIELD_BITS = 21
MULTIPLIER = 1_000_003


@dataclass(frozen=True)
class Alphabet:
    """The tables that turn bytes into symbols."""

    symbols: Tensor  # [code points, 4] the symbols of each character, padded with DROPPED
    # A literal is a text such as "[SEP]", which is one piece and is matched before normalising.
    literals: Tensor  # [literals, 3] the bytes (little-endian), their number, the symbol
    symbol_of: dict[str, int]  # for the vocabulary's characters and the literals


@dataclass(frozen=True)
class Trie:
    """The WordPiece vocabulary as a trie of symbols.

    A node whose number is below `pieces` is that piece. Node `pieces` is the root for the start of
    a word, and the next node is the root for pieces that continue a word.
    """

    edges: Tensor  # [buckets, BUCKET], -1 where empty
    pieces: int
    unknown: int  # the id of [UNK]
    longest_word: int  # a word with more characters becomes [UNK]


@dataclass(frozen=True)
class Retokeniser:
    """The tables of the three stages. Call it to run them in plain torch."""

    spelling: Spelling
    alphabet: Alphabet
    trie: Trie
    cls_id: int
    sep_id: int
    limit: int  # the most pieces that the embedder takes, including [CLS] and [SEP]

    def __call__(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Return the padded pieces [rows, longest row] of `windows`, and their counts [rows]."""
        symbols = normalise(self.alphabet, join_bytes(self.spelling, windows))
        line, rows = split_words(self.trie, symbols)
        found = rows.bincount(minlength=len(windows))
        counts = (found + 2).clamp(max=self.limit)
        places = torch.arange(len(rows), device=rows.device) - (found.cumsum(0) - found)[rows] + 1
        fits = places < self.limit - 1
        pieces = line.new_full((len(windows), int(counts.max())), self.sep_id)
        pieces[:, 0] = self.cls_id
        pieces[rows[fits], places[fits]] = line[fits]
        return pieces, counts


def read_retokeniser(source: Any, target: Any, limit: int, device: torch.device) -> Retokeniser:
    """Build the tables from two Transformers tokenizers, or raise NeedsHost.

    `source` is the model's tokenizer, and `target` is the embedder's.
    """
    if not all(hasattr(tokenizer, "backend_tokenizer") for tokenizer in (source, target)):
        raise NeedsHost("a tokenizer is not built on the `tokenizers` library")
    backend = target.backend_tokenizer
    parts = [type(part).__name__ for part in (backend.normalizer, backend.pre_tokenizer)]
    parts.append(type(backend.model).__name__)
    if parts != ["BertNormalizer", "BertPreTokenizer", "WordPiece"]:
        raise NeedsHost(f"the embedder's tokenizer is {parts[-1]}, not BERT's WordPiece")
    if target("")["input_ids"] != [target.cls_token_id, target.sep_token_id]:
        raise NeedsHost("the embedder's tokenizer does not put a text between [CLS] and [SEP]")
    spelling = read_spelling(source.backend_tokenizer, device)
    alphabet = read_alphabet(backend, device)
    trie = read_trie(backend, alphabet)
    return Retokeniser(spelling, alphabet, trie, target.cls_token_id, target.sep_token_id, limit)


# Bytes to symbols


def normalise(alphabet: Alphabet, text: Tensor) -> Tensor:
    """Return the symbols [rows, bytes] of `text` [rows, bytes]. Invalid UTF-8 is dropped."""
    ahead = F.pad(text, (0, LITERAL_BYTES - 1)).unfold(1, LITERAL_BYTES, 1)  # [rows, bytes, 7]
    spread = alphabet.symbols[_code_points(ahead)]  # [rows, bytes, 4]
    symbols = torch.stack([_shift_right(spread[..., place], place) for place in range(4)]).sum(0)

    packed = (ahead << 8 * torch.arange(LITERAL_BYTES, device=text.device)).sum(2, keepdim=True)
    values, lengths, codes = alphabet.literals.T
    found = (packed & ((1 << 8 * lengths) - 1)) == values  # [rows, bytes, literals]
    if found.any():
        reach = (found * lengths).sum(2)
        for place in range(1, LITERAL_BYTES):
            symbols.masked_fill_(_shift_right(reach, place) > place, DROPPED)
        symbols = torch.where(reach > 0, (found * codes).sum(2), symbols)
    return symbols


def _code_points(ahead: Tensor) -> Tensor:
    """Return the code point that starts at each byte, or 0 (which is dropped) if none does."""
    lead = ahead[..., 0]
    codes = lead * (lead < 0x80)
    tail, whole = torch.zeros_like(lead), torch.ones_like(lead, dtype=torch.bool)
    for size, least in ((2, 0x80), (3, 0x800), (4, 0x10000)):
        byte = ahead[..., size - 1]
        tail, whole = tail << 6 | byte & 0x3F, whole & (byte >> 6 == 2)
        code = (lead & 0x7F >> size) << 6 * (size - 1) | tail
        leads = lead >> 7 - size == (2 << size) - 2
        codes += code * (leads & whole & (code >= least) & (code < CODE_POINTS))
    return codes


def _shift_right(values: Tensor, places: int) -> Tensor:
    return F.pad(values, (places, 0))[:, : values.shape[1]]


def read_alphabet(tokenizer: Tokenizer, device: torch.device) -> Alphabet:
    """Build the tables by running the real normaliser, whose Unicode may differ from Python's."""
    letters = sorted({char for piece in tokenizer.get_vocab(False) for char in piece})
    options = {name: getattr(tokenizer.normalizer, name) for name in _NORMALISER_OPTIONS}
    codes, places, outputs, alone, spaces = _tabulate_unicode(**options)
    symbols = np.full(CODE_POINTS, UNKNOWN, np.int32)
    symbols[[ord(letter) for letter in letters]] = UNKNOWN + 2 * np.arange(1, len(letters) + 1)
    symbols[alone] += 1
    symbols[spaces] = SPACE
    table = np.full((CODE_POINTS, 4), DROPPED, np.int32)
    table[codes, places] = symbols[outputs]

    symbol_of = {letter: int(symbols[ord(letter)]) for letter in letters}
    literals = []
    for number, text in enumerate(_literals(tokenizer), start=len(letters) + 1):
        symbol_of[text] = UNKNOWN + 2 * number + 1
        literals.append([int.from_bytes(text.encode(), "little"), len(text), symbol_of[text]])
    return Alphabet(
        torch.from_numpy(table).to(device), torch.tensor(literals, device=device), symbol_of
    )


@lru_cache(maxsize=2)
def _tabulate_unicode(**options: Any) -> tuple[np.ndarray, ...]:
    """Return what `_normalise_every_character` and `_word_breaks` find. This is slow, so cached."""
    codes, places, outputs = _normalise_every_character(BertNormalizer(**options))
    return codes, places, outputs, *_word_breaks(np.unique(outputs))


def _normalise_every_character(normaliser: BertNormalizer) -> tuple[np.ndarray, ...]:
    """Return three arrays: normalising `codes[i]` gives `outputs[i]` at index `places[i]`."""
    if normaliser.normalize_str("\0\ufffd"):
        raise NeedsHost("the embedder's tokenizer keeps broken characters")
    codes = np.r_[:0xD800, 0xE000:CODE_POINTS]
    codes = codes[codes != ord(_SEPARATOR)]
    text = normaliser.normalize_str(_SEPARATOR + _SEPARATOR.join(map(chr, codes.tolist())))
    outputs = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    cuts = outputs == ord(_SEPARATOR)
    owners = cuts.cumsum()[~cuts] - 1
    places = np.flatnonzero(~cuts) - np.flatnonzero(cuts)[owners] - 1
    if cuts.sum() != len(codes) or (places > np.digitize(codes[owners], [128, 2048, 65536])).any():
        raise NeedsHost("the embedder's tokenizer expands characters")
    own = ord(_SEPARATOR)
    return np.r_[codes[owners], own], np.r_[places, 0], np.r_[outputs[~cuts], own]


def _word_breaks(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return those of `codes` that are a word by themselves, and those that are spaces.

    They are found by putting each between two letters and running the real pre-tokenizer.
    """
    text = "a" + "a".join(map(chr, codes.tolist())) + "a"
    kept = np.zeros(len(text), bool)
    alone = []
    for word, (start, end) in BertPreTokenizer().pre_tokenize_str(text):
        kept[start:end] = True
        if len(word) == 1 and start % 2:
            alone.append(ord(word))
    return np.array(alone), codes[~kept[1::2]]


def _literals(tokenizer: Tokenizer) -> Iterable[str]:
    """Yield the tokenizer's added tokens. Raise NeedsHost if one is not like "[SEP]"."""
    for token in tokenizer.get_added_tokens_decoder().values():
        text = token.content
        # With brackets only at the ends, two literals cannot overlap.
        plain = text.isascii() and text[0] + text[-1] == "[]" and text[1:-1].isalnum()
        if not plain or len(text) > LITERAL_BYTES or token.normalized or token.single_word:
            raise NeedsHost(f"the embedder's tokenizer has the added token {text!r}")
        yield text


# Symbols to word pieces


def split_words(trie: Trie, symbols: Tensor) -> tuple[Tensor, Tensor]:
    """Return the pieces of all rows of `symbols` in one flat tensor, and the row of each piece."""
    rows, places = (symbols != DROPPED).nonzero().T
    line = symbols[rows, places].long()  # [symbols]
    alone = line % 2 == 1
    starts_word = alone | alone.roll(1) | (rows != rows.roll(1))
    starts_word[:1] = True
    rows, line, starts_word = (values[line != SPACE] for values in (rows, line, starts_word))
    words = starts_word.cumsum(0) - 1
    pieces, lengths = _longest_matches(trie, line, starts_word)

    # Follow the matches from each word's start. If one is missing, the word is unknown.
    taken = torch.zeros_like(starts_word)
    unknown = words.bincount() > trie.longest_word  # [words]
    at = starts_word.nonzero()[:, 0]
    while len(at):
        taken[at] = True
        unknown[words[at[lengths[at] == 0]]] = True
        at = (at + lengths[at])[lengths[at] > 0]
        at = at[_within_word(starts_word, at)]
    taken = torch.where(unknown[words], starts_word, taken)
    return pieces.masked_fill(unknown[words], trie.unknown)[taken], rows[taken]


def _longest_matches(trie: Trie, line: Tensor, starts_word: Tensor) -> tuple[Tensor, Tensor]:
    """Return the longest piece that starts at each symbol, and its length (0 if there is none)."""
    pieces, lengths = torch.zeros_like(line), torch.zeros_like(line)
    starts = torch.arange(len(line), device=line.device)
    nodes = trie.pieces + (~starts_word).long()
    depth = 0
    while len(starts):
        nodes = _children(trie, nodes, line[starts + depth])
        depth += 1
        starts, nodes = starts[nodes >= 0], nodes[nodes >= 0]
        whole = nodes < trie.pieces
        pieces[starts[whole]], lengths[starts[whole]] = nodes[whole], depth
        going = _within_word(starts_word, starts + depth)
        starts, nodes = starts[going], nodes[going]
    return pieces, lengths


def _within_word(starts_word: Tensor, at: Tensor) -> Tensor:
    """Return whether each position `at` continues a word."""
    # The position past the end wraps round to the first symbol, which starts a word.
    return ~starts_word[at % len(starts_word)]


def _children(trie: Trie, nodes: Tensor, symbols: Tensor) -> Tensor:
    """Return the child of each node along its symbol, or -1."""
    edges = trie.edges[(nodes * MULTIPLIER + symbols) % len(trie.edges)]  # [nodes, BUCKET]
    found = edges >> FIELD_BITS == (nodes << FIELD_BITS | symbols)[:, None]
    return torch.where(found, edges & (1 << FIELD_BITS) - 1, -1).amax(1)


def read_trie(tokenizer: Tokenizer, alphabet: Alphabet) -> Trie:
    model, vocab = tokenizer.model, tokenizer.get_vocab()
    pieces = max(vocab.values()) + 1
    literals = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
    nodes: dict[tuple[int, ...], int] = {}  # a path starts with its root
    for text, id_ in vocab.items():
        letters = text.removeprefix(model.continuing_subword_prefix) or text
        parts = [text] if text in literals else letters
        nodes[(pieces + (letters != text), *(alphabet.symbol_of[part] for part in parts))] = id_
    prefixes = {path[:end] for path in nodes for end in range(2, len(path))} - nodes.keys()
    nodes |= {path: id_ for id_, path in enumerate(sorted(prefixes), start=pieces + 2)}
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
    """Return the edges as [buckets, BUCKET], with enough buckets that none overflows."""
    size = len(parents) | 1
    while np.bincount(buckets := (parents * MULTIPLIER + symbols) % size).max() > BUCKET:
        size = size * 9 // 8 + 2 | 1
    order = buckets.argsort(kind="stable")
    buckets = buckets[order]
    table = np.full((size, BUCKET), -1, np.int64)
    edges = (parents << FIELD_BITS | symbols) << FIELD_BITS | children
    table[buckets, np.arange(len(order)) - buckets.searchsorted(buckets)] = edges[order]
    return table

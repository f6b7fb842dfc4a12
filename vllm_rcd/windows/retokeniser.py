"""The three tables together: decoding and re-tokenising as tensor work."""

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

# Bytes to symbols: what a BERT tokenizer does before it looks for word pieces.
#
# A symbol is a normalised character, as a small number. No character normalises to more symbols
# than it has bytes, so each symbol can stay at the place of one of those bytes.

# An odd symbol is a word on its own, as punctuation is.
DROPPED, SPACE, UNKNOWN = 0, 1, 2
CODE_POINTS = 0x110000
LITERAL_BYTES = 7  # as many as pack into a positive int64
_SEPARATOR = "|"
_OPTIONS = ("clean_text", "handle_chinese_chars", "strip_accents", "lowercase")


@dataclass(frozen=True)
class Alphabet:
    symbols: Tensor  # [code points, 4] what each normalises to, then DROPPED
    # Text such as "[SEP]" is a piece of its own, and is found before normalising.
    literals: Tensor  # [literals, 3] bytes packed little end first, their number, the symbol
    symbol_of: dict[str, int]  # for the vocabulary's characters and the literals


def read_alphabet(tokenizer: Tokenizer, device: torch.device) -> Alphabet:
    """Tabulate the real normaliser, so that its idea of Unicode holds, not Python's."""
    letters = sorted({char for piece in tokenizer.get_vocab(False) for char in piece})
    options = {name: getattr(tokenizer.normalizer, name) for name in _OPTIONS}
    codes, places, outputs, alone, spaces = _survey(**options)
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
def _survey(**options: Any) -> tuple[np.ndarray, ...]:
    codes, places, outputs = _normalise_every_character(BertNormalizer(**options))
    return codes, places, outputs, *_word_breaks(np.unique(outputs))


def _normalise_every_character(normaliser: BertNormalizer) -> tuple[np.ndarray, ...]:
    """Code point `codes[i]` gives `outputs[i]` at `places[i]` of what it normalises to."""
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
    """Which of `codes` stand alone and which are spaces, seen by putting each between letters."""
    text = "a" + "a".join(map(chr, codes.tolist())) + "a"
    kept = np.zeros(len(text), bool)
    alone = []
    for word, (start, end) in BertPreTokenizer().pre_tokenize_str(text):
        kept[start:end] = True
        if len(word) == 1 and start % 2:
            alone.append(ord(word))
    return np.array(alone), codes[~kept[1::2]]


def _literals(tokenizer: Tokenizer) -> Iterable[str]:
    for token in tokenizer.get_added_tokens_decoder().values():
        text = token.content
        # Brackets at the ends and nowhere else: then no two literals can overlap.
        plain = text.isascii() and text[0] + text[-1] == "[]" and text[1:-1].isalnum()
        if not plain or len(text) > LITERAL_BYTES or token.normalized or token.single_word:
            raise NeedsHost(f"the embedder's tokenizer has the added token {text!r}")
        yield text


def normalise(alphabet: Alphabet, text: Tensor) -> Tensor:
    """`text` [rows, bytes] to symbols [rows, bytes]. Broken UTF-8 is dropped."""
    ahead = F.pad(text, (0, LITERAL_BYTES - 1)).unfold(1, LITERAL_BYTES, 1)  # [rows, bytes, 7]
    spread = alphabet.symbols[_code_points(ahead)]  # [rows, bytes, 4]
    symbols = torch.stack([_delay(spread[..., place], place) for place in range(4)]).sum(0)

    packed = (ahead << 8 * torch.arange(LITERAL_BYTES, device=text.device)).sum(2, keepdim=True)
    values, lengths, codes = alphabet.literals.T
    found = (packed & ((1 << 8 * lengths) - 1)) == values  # [rows, bytes, literals]
    if found.any():
        reach = (found * lengths).sum(2)
        for place in range(1, LITERAL_BYTES):
            symbols.masked_fill_(_delay(reach, place) > place, DROPPED)
        symbols = torch.where(reach > 0, (found * codes).sum(2), symbols)
    return symbols


def _code_points(ahead: Tensor) -> Tensor:
    """The character that starts at each byte, or 0, which is dropped, where none does."""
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


def _delay(values: Tensor, places: int) -> Tensor:
    return F.pad(values, (places, 0))[:, : values.shape[1]]


# Symbols to word pieces: WordPiece's longest match first, as a walk down a hashed trie.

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


@dataclass(frozen=True)
class Retokeniser:
    spelling: Spelling
    alphabet: Alphabet
    trie: Trie
    opening: int  # [CLS]
    closing: int  # [SEP]
    limit: int  # the embedder's own, those two included

    def __call__(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """`windows` [rows, window] to pieces [rows, most] and how many of them count [rows]."""
        symbols = normalise(self.alphabet, join_bytes(self.spelling, windows))
        line, rows = split_words(self.trie, symbols)
        found = rows.bincount(minlength=len(windows))
        counts = (found + 2).clamp(max=self.limit)
        places = torch.arange(len(rows), device=rows.device) - (found.cumsum(0) - found)[rows] + 1
        fits = places < self.limit - 1
        pieces = line.new_full((len(windows), int(counts.max())), self.closing)
        pieces[:, 0] = self.opening
        pieces[rows[fits], places[fits]] = line[fits]
        return pieces, counts


def read_retokeniser(source: Any, target: Any, limit: int, device: torch.device) -> Retokeniser:
    """From two Transformers tokenizers, the model's and the embedder's. May raise NeedsHost."""
    if not all(hasattr(tokenizer, "backend_tokenizer") for tokenizer in (source, target)):
        raise NeedsHost("a tokenizer is not built on the `tokenizers` library")
    backend = target.backend_tokenizer
    parts = [type(part).__name__ for part in (backend.normalizer, backend.pre_tokenizer)]
    parts.append(type(backend.model).__name__)
    if parts != ["BertNormalizer", "BertPreTokenizer", "WordPiece"]:
        raise NeedsHost(f"the embedder's tokenizer is {parts[-1]}, not BERT's WordPiece")
    if target("")["input_ids"] != [target.cls_token_id, target.sep_token_id]:
        raise NeedsHost("the embedder's tokenizer does not frame a text as BERT's does")
    spelling = read_spelling(source.backend_tokenizer, device)
    alphabet = read_alphabet(backend, device)
    trie = read_trie(backend, alphabet)
    return Retokeniser(spelling, alphabet, trie, target.cls_token_id, target.sep_token_id, limit)

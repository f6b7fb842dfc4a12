"""Decode the model's tokens to bytes. A token's *spelling* is the bytes that it decodes to.

`window_texts` and `embed_on_host` use the real tokenizer and embedder. They define the result that
every faster path must reproduce. `join_bytes` decodes with tensor operations, from a `Spelling`.
"""

import json
import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from vllm_rcd.windows import NeedsHost

NO_TOKEN = -1  # pads a window that would start before the first token
INVALID_BYTE = 0xFF  # never occurs in UTF-8
_FALLBACK_TOKEN = re.compile(r"<0x([0-9A-Fa-f]{2})>")


def window_texts(tokenizer: Any, windows: Tensor) -> list[str]:
    """Decode `windows` [rows, window] on the host, skipping special tokens."""
    rows = [[token for token in row if token >= 0] for row in windows.tolist()]
    return [
        tokenizer.decode(row, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        for row in rows
    ]


def embed_on_host(tokenizer: Any, sentences: Any, windows: Tensor) -> Tensor:
    """Return unit vectors [rows, key size] for `windows`, from a SentenceTransformer."""
    texts = window_texts(tokenizer, windows)
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    vectors = sentences.encode(
        list(places),
        batch_size=256,
        convert_to_tensor=True,
        normalize_embeddings=True,
        show_progress_bar=False,
    )
    return vectors[[places[text] for text in texts]]


# Decoding with tensor operations


@dataclass(frozen=True)
class Spelling:
    """A table of each token's bytes. Special tokens have none, nor has the extra id `vocab`."""

    starts: Tensor  # [vocab + 2] where each token's bytes begin in `data`
    data: Tensor  # [bytes]
    longest: int  # the most bytes in one token
    # SentencePiece writes a rare character as byte-fallback tokens, such as <0xE2>. It decodes a
    # run of them only if the whole run is valid UTF-8. Both fields are None for byte-level BPE.
    fallback: Tensor | None  # [vocab + 1] 1 for a byte-fallback token
    utf8: Tensor | None  # [states, 256] automaton that validates UTF-8; state 0 is valid

    @property
    def vocab(self) -> int:
        return len(self.starts) - 2


def join_bytes(spelling: Spelling, windows: Tensor) -> Tensor:
    """Return the text [rows, bytes] of `windows` [rows, window], padded with zeros."""
    known = (windows >= 0) & (windows < spelling.vocab)
    tokens = torch.where(known, windows, spelling.vocab).long()
    starts = spelling.starts[tokens].long()  # [rows, window]
    lengths = spelling.starts[tokens + 1] - starts
    ends = lengths.cumsum(1)
    places = torch.arange(max(int(ends.max()), 1), device=ends.device).repeat(len(ends), 1)
    owner = torch.searchsorted(ends, places, right=True).clamp(max=ends.shape[1] - 1)
    inside = places < ends[:, -1:]
    text = spelling.data[(places + (starts + lengths - ends).gather(1, owner)) * inside].long()
    if spelling.fallback is not None and spelling.utf8 is not None:
        fallback = spelling.fallback[tokens].bool()
        broken = _in_broken_run(spelling.utf8, spelling.data[starts].long(), fallback, lengths > 0)
        text = text.masked_fill(broken.gather(1, owner), INVALID_BYTE)
    return text * inside


def _in_broken_run(
    utf8: Tensor, first_bytes: Tensor, fallback: Tensor, has_bytes: Tensor
) -> Tensor:
    """Return which tokens [rows, window] are in a byte-fallback run that is not valid UTF-8."""
    runs = (has_bytes & ~fallback).cumsum(1)  # each ordinary token starts a new run
    states = runs.new_zeros(len(runs), runs.shape[1] + 1)  # [rows, runs]
    for run, byte, is_fallback in zip(runs.T, first_bytes.T, fallback.T, strict=True):
        state = states.gather(1, run[:, None])[:, 0]
        states.scatter_(
            1, run[:, None], torch.where(is_fallback, utf8[state, byte], state)[:, None]
        )
    return fallback & (states.gather(1, runs) != 0)


# Reading a tokenizer


def read_spelling(tokenizer: Tokenizer, device: torch.device) -> Spelling:
    """Return the tokenizer's `Spelling` on `device`, or raise NeedsHost."""
    steps, names = _decoder_steps(tokenizer), [*_token_names(tokenizer), ""]
    for id_, token in tokenizer.get_added_tokens_decoder().items():
        if token.special:
            names[id_] = ""

    fallback = utf8 = None
    if steps == ["ByteLevel"]:
        spellings = _spell_byte_level(names)
    elif steps[:2] == ["Replace", "ByteFallback"] and set(steps[2:]) <= {"Fuse", "Strip"}:
        spellings = _spell_sentence_piece(names)
        is_fallback = [bool(_FALLBACK_TOKEN.fullmatch(name)) for name in names]
        fallback = torch.tensor(is_fallback, dtype=torch.int8, device=device)
        utf8 = _utf8_automaton().to(device)
    else:
        raise NeedsHost(f"the model's tokenizer decodes with {' + '.join(steps)}")
    starts = torch.tensor([0, *accumulate(map(len, spellings))], dtype=torch.int32, device=device)
    data = torch.frombuffer(bytearray(b"".join(spellings) + b"\0"), dtype=torch.uint8).to(device)
    return Spelling(starts, data, max(map(len, spellings)), fallback, utf8)


def token_bytes(tokenizer: Tokenizer) -> list[bytes]:
    """Return each token's bytes as in the middle of a text, special tokens included."""
    if not is_byte_level(tokenizer):
        return _spell_sentence_piece(_token_names(tokenizer))
    spellings = _spell_byte_level(_token_names(tokenizer))
    for id_, token in tokenizer.get_added_tokens_decoder().items():
        spellings[id_] = token.content.encode()
    return spellings


def is_byte_level(tokenizer: Tokenizer) -> bool:
    """Return True for byte-level BPE and False for SentencePiece. Otherwise raise NeedsHost."""
    steps = _decoder_steps(tokenizer)
    if not {"ByteLevel", "Metaspace", "ByteFallback"} & set(steps):
        raise NeedsHost(f"the model's tokenizer decodes with {' + '.join(steps)}")
    return "ByteLevel" in steps


def _decoder_steps(tokenizer: Tokenizer) -> list[str]:
    decoder = (
        json.loads(tokenizer.decoder.__getstate__()) if tokenizer.decoder else {"type": "none"}
    )
    return [step["type"] for step in decoder.get("decoders", [decoder])]


def _token_names(tokenizer: Tokenizer) -> list[str]:
    ids = tokenizer.get_vocab()
    names = [""] * (max(ids.values()) + 1)
    for name, id_ in ids.items():
        names[id_] = name
    return names


def _spell_sentence_piece(names: list[str]) -> list[bytes]:
    return [
        bytes.fromhex(match[1]) if match else name.replace("▁", " ").encode()
        for name, match in zip(names, map(_FALLBACK_TOKEN.fullmatch, names), strict=True)
    ]


def _spell_byte_level(names: list[str]) -> list[bytes]:
    """Undo GPT-2's encoding, which replaces unprintable bytes with characters from U+0100 on."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable}
    byte_of |= {chr(256 + place): byte for place, byte in enumerate(others)}
    return [
        bytes(byte_of[char] for char in name) if byte_of.keys() >= set(name) else name.encode()
        for name in names
    ]


def _utf8_automaton() -> Tensor:
    """Return the next state for each state and byte.

    State 0 is between characters. States 1 to 3 expect that many more bytes, states 4 to 7 expect a
    second byte from a narrower range, and state 8 means invalid.
    """
    table = torch.full((9, 256), 8, dtype=torch.int32)
    for state, first, last, following in [
        (0, 0x00, 0x7F, 0), (0, 0xC2, 0xDF, 1), (0, 0xE1, 0xEF, 2), (0, 0xF1, 0xF3, 3),
        (0, 0xE0, 0xE0, 4), (0, 0xED, 0xED, 5), (0, 0xF0, 0xF0, 6), (0, 0xF4, 0xF4, 7),
        (1, 0x80, 0xBF, 0), (2, 0x80, 0xBF, 1), (3, 0x80, 0xBF, 2),
        (4, 0xA0, 0xBF, 1), (5, 0x80, 0x9F, 1), (6, 0x90, 0xBF, 2), (7, 0x80, 0x8F, 2),
    ]:  # fmt: skip
        table[state, first : last + 1] = following
    return table

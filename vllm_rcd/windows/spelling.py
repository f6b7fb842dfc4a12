"""Tokens to bytes: what the model's tokenizer does when it decodes."""

import json
import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from vllm_rcd.windows import NeedsHost

# A window's text: the definition that every faster path has to agree with.

NO_TOKEN = -1  # fills a window that reaches back past the first token


def window_texts(tokenizer: Any, windows: Tensor) -> list[str]:
    """Decode `windows` [rows, window] on the host, special tokens skipped."""
    rows = [[token for token in row if token >= 0] for row in windows.tolist()]
    return [
        tokenizer.decode(row, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        for row in rows
    ]


def embed_on_host(tokenizer: Any, sentences: Any, windows: Tensor) -> Tensor:
    """Unit vectors [rows, key_size] for `windows`, from the SentenceTransformer `sentences`."""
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


INVALID_BYTE = 0xFF
_LOOSE_BYTE = re.compile(r"<0x([0-9A-Fa-f]{2})>")


@dataclass(frozen=True)
class Spelling:
    """Each token's bytes. Special tokens, and the extra id `vocab` for none at all, have none."""

    starts: Tensor  # [vocab + 2] where each token's bytes begin in `data`
    data: Tensor  # [bytes]
    longest: int
    # SentencePiece spells rare characters with loose bytes, such as <0xE2>, and decodes a run
    # of them as a whole or not at all. Both are None for byte-level tokenizers.
    loose: Tensor | None  # [vocab + 1] 1 for such a token
    utf8: Tensor | None  # [states, 256] automaton; state 0 is between two characters

    @property
    def vocab(self) -> int:
        return len(self.starts) - 2


def is_byte_level(tokenizer: Tokenizer) -> bool:
    """False for SentencePiece; any other kind is turned down."""
    steps = _decoder_steps(tokenizer)
    if not {"ByteLevel", "Metaspace", "ByteFallback"} & set(steps):
        raise NeedsHost(f"the model's tokenizer decodes with {' + '.join(steps)}")
    return "ByteLevel" in steps


def token_bytes(tokenizer: Tokenizer) -> list[bytes]:
    """Each token's bytes in the middle of a text, with added and special tokens spelt out."""
    if not is_byte_level(tokenizer):
        return _sentence_piece(_names(tokenizer))
    spelt = _byte_level(_names(tokenizer))
    for id_, token in tokenizer.get_added_tokens_decoder().items():
        spelt[id_] = token.content.encode()
    return spelt


def read_spelling(tokenizer: Tokenizer, device: torch.device) -> Spelling:
    steps, names = _decoder_steps(tokenizer), [*_names(tokenizer), ""]
    for id_, token in tokenizer.get_added_tokens_decoder().items():
        if token.special:
            names[id_] = ""

    loose = utf8 = None
    if steps == ["ByteLevel"]:
        spelt = _byte_level(names)
    elif steps[:2] == ["Replace", "ByteFallback"] and set(steps[2:]) <= {"Fuse", "Strip"}:
        spelt = _sentence_piece(names)
        are_loose = [bool(_LOOSE_BYTE.fullmatch(name)) for name in names]
        loose = torch.tensor(are_loose, dtype=torch.int8, device=device)
        utf8 = _utf8_automaton().to(device)
    else:
        raise NeedsHost(f"the model's tokenizer decodes with {' + '.join(steps)}")
    starts = torch.tensor([0, *accumulate(map(len, spelt))], dtype=torch.int32, device=device)
    data = torch.frombuffer(bytearray(b"".join(spelt) + b"\0"), dtype=torch.uint8).to(device)
    return Spelling(starts, data, max(map(len, spelt)), loose, utf8)


def _decoder_steps(tokenizer: Tokenizer) -> list[str]:
    decoder = (
        json.loads(tokenizer.decoder.__getstate__()) if tokenizer.decoder else {"type": "none"}
    )
    return [step["type"] for step in decoder.get("decoders", [decoder])]


def _names(tokenizer: Tokenizer) -> list[str]:
    ids = tokenizer.get_vocab()
    names = [""] * (max(ids.values()) + 1)
    for name, id_ in ids.items():
        names[id_] = name
    return names


def _sentence_piece(names: list[str]) -> list[bytes]:
    return [
        bytes.fromhex(match[1]) if match else name.replace("▁", " ").encode()
        for name, match in zip(names, map(_LOOSE_BYTE.fullmatch, names), strict=True)
    ]


def _byte_level(names: list[str]) -> list[bytes]:
    """Printable bytes stand for themselves, the others for the characters from U+0100 on."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable}
    byte_of |= {chr(256 + place): byte for place, byte in enumerate(others)}
    return [
        bytes(byte_of[char] for char in name) if byte_of.keys() >= set(name) else name.encode()
        for name in names
    ]


def _utf8_automaton() -> Tensor:
    """States 1 to 3 await that many more bytes, 4 to 7 a narrowed second byte; 8 has failed."""
    table = torch.full((9, 256), 8, dtype=torch.int32)
    for state, first, last, following in [
        (0, 0x00, 0x7F, 0), (0, 0xC2, 0xDF, 1), (0, 0xE1, 0xEF, 2), (0, 0xF1, 0xF3, 3),
        (0, 0xE0, 0xE0, 4), (0, 0xED, 0xED, 5), (0, 0xF0, 0xF0, 6), (0, 0xF4, 0xF4, 7),
        (1, 0x80, 0xBF, 0), (2, 0x80, 0xBF, 1), (3, 0x80, 0xBF, 2),
        (4, 0xA0, 0xBF, 1), (5, 0x80, 0x9F, 1), (6, 0x90, 0xBF, 2), (7, 0x80, 0x8F, 2),
    ]:  # fmt: skip
        table[state, first : last + 1] = following
    return table


def join_bytes(spelling: Spelling, windows: Tensor) -> Tensor:
    """`windows` [rows, window] to their text [rows, bytes], padded with zeros."""
    known = (windows >= 0) & (windows < spelling.vocab)
    tokens = torch.where(known, windows, spelling.vocab).long()
    starts = spelling.starts[tokens].long()  # [rows, window]
    lengths = spelling.starts[tokens + 1] - starts
    ends = lengths.cumsum(1)
    places = torch.arange(max(int(ends.max()), 1), device=ends.device).repeat(len(ends), 1)
    owner = torch.searchsorted(ends, places, right=True).clamp(max=ends.shape[1] - 1)
    inside = places < ends[:, -1:]
    text = spelling.data[(places + (starts + lengths - ends).gather(1, owner)) * inside].long()
    if spelling.loose is not None and spelling.utf8 is not None:
        loose = spelling.loose[tokens].bool()
        broken = _in_broken_run(spelling.utf8, spelling.data[starts].long(), loose, lengths > 0)
        text = text.masked_fill(broken.gather(1, owner), INVALID_BYTE)
    return text * inside


def _in_broken_run(utf8: Tensor, first_bytes: Tensor, loose: Tensor, spelt: Tensor) -> Tensor:
    """Which loose bytes [rows, window] belong to a run that is not whole UTF-8."""
    runs = (spelt & ~loose).cumsum(1)  # each ordinary token starts a new run
    states = runs.new_zeros(len(runs), runs.shape[1] + 1)  # [rows, runs]
    for run, byte, counts in zip(runs.T, first_bytes.T, loose.T, strict=True):
        state = states.gather(1, run[:, None])[:, 0]
        states.scatter_(1, run[:, None], torch.where(counts, utf8[state, byte], state)[:, None])
    return loose & (states.gather(1, runs) != 0)

"""What a guard needs of a tokenizer: each token's bytes, and a phrase's tokens."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from rcd_io.errors import InputError
from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.spelling import is_byte_level, token_bytes


class Vocabulary:
    def __init__(self, tokenizer: Any, ends: Iterable[int | Iterable[int] | None] = ()) -> None:
        """`ends` holds the `eos_token_id` of each of the model's configurations."""
        # A copy, since its owner's calls leave padding and truncation switched on.
        self._tokenizer = Tokenizer.from_str(backend_of(tokenizer).to_str())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.spelt = token_bytes(self._tokenizer)
        self.folded = [spelt.lower() for spelt in self.spelt]
        self.lines = np.flatnonzero([b"\n" in spelt for spelt in self.spelt])
        groups = [end for end in (tokenizer.eos_token_id, *ends) if end is not None]
        self.ends = sorted({int(end) for group in groups for end in np.ravel(np.array(group))})
        self._ids = {spelt: token for token, spelt in enumerate(self.spelt)}
        self._longest = max(map(len, self.spelt))
        self.tokens = lru_cache(maxsize=4096)(self._tokens)

    def spell(self, tokens: Iterable[int]) -> bytes:
        return b"".join(map(self.spelt.__getitem__, tokens))

    def _tokens(self, phrase: bytes) -> tuple[int, ...]:
        """As the tokenizer writes it in the middle of a text; never more tokens than bytes."""
        # SentencePiece puts a space before a text, but not before a line of it.
        for lead in ("", "\n"):
            try:
                tokens = self._tokenizer.encode(
                    lead + phrase.decode(), add_special_tokens=False
                ).ids
            except Exception:  # its only kind, as for a character that it has no token for
                break
            spare = len(self.spell(tokens)) - len(phrase) if lead else 0
            while spare > 0:
                spare -= len(self.spelt[tokens.pop(0)])
            if self.spell(tokens) == phrase and len(tokens) <= len(phrase):
                return tuple(tokens)
        return self._longest_first(phrase)

    def _longest_first(self, phrase: bytes) -> tuple[int, ...]:
        """For text that the tokenizer would change. A byte that no token spells is left out."""
        tokens, start = [], 0
        while start < len(phrase):
            ends = range(min(len(phrase), start + self._longest), start, -1)
            end = next((end for end in ends if phrase[start:end] in self._ids), None)
            if end:
                tokens.append(self._ids[phrase[start:end]])
            start = end or start + 1
        return tuple(tokens)


def backend_of(tokenizer: Any) -> Tokenizer:
    wanted = "a guard needs a byte-level or SentencePiece tokenizer of the `tokenizers` library"
    if (backend := getattr(tokenizer, "backend_tokenizer", None)) is None:
        raise InputError(f"{wanted}, not {type(tokenizer).__name__}")
    try:
        is_byte_level(backend)
    except NeedsHost as reason:
        raise InputError(f"{wanted}, but {reason}") from None
    return backend

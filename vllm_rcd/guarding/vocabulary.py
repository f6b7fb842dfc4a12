"""A model's tokens as a guard sees them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from rcd_io.errors import InputError
from vllm_rcd.guarding.rules import EMPHASIS
from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.spelling import is_byte_level, token_bytes

_BETWEEN_WORDS = re.compile(rb"(?<=[!-~\x80-\xff])(?= )")


class Vocabulary:
    """What a guard needs from a tokenizer: each token's bytes, and each phrase's tokens."""

    def __init__(self, tokenizer: Any, ends: Iterable[int | Iterable[int] | None] = ()) -> None:
        """`ends` holds the `eos_token_id` of each of the model's configurations."""
        # Use a copy, because other callers leave padding and truncation switched on.
        self._tokenizer = Tokenizer.from_str(with_backend(tokenizer).backend_tokenizer.to_str())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.spellings = token_bytes(self._tokenizer)
        self.folded = [spelling.lower() for spelling in self.spellings]
        self.unemphasised = [each.translate(None, EMPHASIS) for each in self.folded]
        self.lines = np.flatnonzero([b"\n" in spelling for spelling in self.spellings])
        groups = [end for end in (tokenizer.eos_token_id, *ends) if end is not None]
        self.ends = sorted({int(end) for group in groups for end in np.ravel(np.array(group))})
        self._ids = {spelling: token for token, spelling in enumerate(self.spellings)}
        self._longest = max(map(len, self.spellings))
        self.tokens = lru_cache(maxsize=4096)(self._tokens)
        # The tokenizer is slow, and new phrases are mostly made of words that it has seen.
        self._by_word = not any(map(_BETWEEN_WORDS.search, self.spellings))
        self._word_tokens = lru_cache(maxsize=65_536)(self._encode)

    def spell(self, tokens: Iterable[int]) -> bytes:
        return b"".join(map(self.spellings.__getitem__, tokens))

    def spell_known(self, tokens: Iterable[int]) -> bytes:
        """Spell a prompt, which may hold padding and other ids that have no text."""
        spellings, size = self.spellings, len(self.spellings)
        return b"".join([spellings[token] for token in tokens if 0 <= token < size])

    def to_json(self) -> str:
        return self._tokenizer.to_str()

    def _tokens(self, phrase: bytes) -> tuple[int, ...]:
        """Return the phrase's tokens as in the middle of a text; never more tokens than bytes."""
        if not self._by_word:
            return self._encode(phrase)
        return tuple(chain.from_iterable(map(self._word_tokens, _BETWEEN_WORDS.split(phrase))))

    def _encode(self, phrase: bytes) -> tuple[int, ...]:
        if not phrase:
            return ()
        # SentencePiece adds a space at the start of a text, but not after a newline.
        for prefix in ("", "\n"):
            try:
                tokens = self._tokenizer.encode(
                    prefix + phrase.decode(), add_special_tokens=False
                ).ids
            except Exception:  # the library's only error type, as for a character with no token
                break
            extra = len(self.spell(tokens)) - len(phrase) if prefix else 0
            while extra > 0:
                extra -= len(self.spellings[tokens.pop(0)])
            if self.spell(tokens) == phrase and len(tokens) <= len(phrase):
                return tuple(tokens)
        return self._greedy_tokens(phrase)

    def _greedy_tokens(self, phrase: bytes) -> tuple[int, ...]:
        """Tokenise by longest match, for a phrase that the tokenizer would change.

        A byte that has no token is left out.
        """
        tokens, start = [], 0
        while start < len(phrase):
            ends = range(min(len(phrase), start + self._longest), start, -1)
            end = next((end for end in ends if phrase[start:end] in self._ids), None)
            if end:
                tokens.append(self._ids[phrase[start:end]])
            start = end or start + 1
        return tuple(tokens)


def with_backend(tokenizer: Any) -> Any:
    """Return `tokenizer` in the form that a guard can use, or raise InputError."""
    # Mistral's own class has no backend. With no config.json, another loads, with no template.
    file = getattr(tokenizer, "_tokenizer_path", None) or tokenizer.init_kwargs.get("vocab_file")
    if "tekken" in Path(file or "").name and not tokenizer.chat_template:
        from transformers.integrations.mistral import convert_tekken_tokenizer

        tokenizer = convert_tekken_tokenizer(str(file))  # the ids are the same
    wanted = "a guard needs a byte-level or SentencePiece tokenizer of the `tokenizers` library"
    if (backend := getattr(tokenizer, "backend_tokenizer", None)) is None:
        raise InputError(f"{wanted}, not {type(tokenizer).__name__}")
    try:
        is_byte_level(backend)
    except NeedsHost as reason:
        raise InputError(f"{wanted}, but {reason}") from None
    return tokenizer

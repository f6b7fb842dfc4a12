"""A request's rules in the model's tokens."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from rcd_io.errors import InputError
from vllm_rcd.guarding import rules as limits
from vllm_rcd.guarding.rules import Rules, Wording
from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.spelling import is_byte_level, token_bytes

# What a guard needs of a tokenizer: each token's bytes, and a phrase's tokens.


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


# One rule's wording in the model's tokens: where it acts, and on which.

NOTHING = -1
_TELLING_LETTERS = 4
_AHEAD = 8  # tokens that are sure to spell the next two characters
_WORD_GOES_ON = re.compile(r"['’]?[\w\ufffd]")


class Trigger(NamedTuple):
    """Where the text ends with `written`, the mass of `source` goes to `to[place]`."""

    written: bytes  # case folded
    source: int = NOTHING
    place: int = NOTHING  # with a source, this bars it


@dataclass(frozen=True, eq=False)
class Pattern:
    kind: str
    triggers: tuple[Trigger, ...]
    to: tuple[int, ...]
    after: tuple[bytes, ...]  # case folded
    unless_after: tuple[bytes, ...]
    written: tuple[bytes, ...]  # the triggers', each once; most share the empty one

    def fired(self, tail: bytes) -> list[Trigger]:
        """The triggers that hold after the text `tail`."""
        if not tail.endswith(self.written):
            return []
        holding = {
            written
            for written in filter(tail.endswith, self.written)
            if self._allows(tail if self.kind == "on" else tail.removesuffix(written))
        }
        return [each for each in self.triggers if each.written in holding] if holding else []

    def _allows(self, text: bytes) -> bool:
        wanted = not self.after or text.endswith(self.after)
        return wanted and not text.endswith(self.unless_after)


@lru_cache(maxsize=1024)
def read_pattern(wording: Wording, vocabulary: Vocabulary) -> Pattern:
    to = vocabulary.tokens(wording.to) if wording.to else ()
    if wording.kind == "on":
        triggers = [Trigger(phrase.lower()) for phrase in wording.phrases]
    elif wording.kind == "from":
        sources = filter(None, map(vocabulary.tokens, wording.phrases))
        triggers = [_move(source, to[: len(source) + _AHEAD], vocabulary) for source in sources]
    else:
        triggers = [Trigger(b"", place=0)] if to else []
    return Pattern(
        wording.kind,
        tuple(dict.fromkeys(triggers)),
        to,
        tuple(map(bytes.lower, wording.after)),
        tuple(map(bytes.lower, wording.unless_after)),
        tuple({trigger.written for trigger in triggers}),
    )


@lru_cache(maxsize=8192)
def _move(source: tuple[int, ...], to: tuple[int, ...], vocabulary: Vocabulary) -> Trigger:
    shared = 0
    while shared < min(len(source) - 1, len(to)) and source[shared] == to[shared]:
        shared += 1
    if shared < len(to) and _tells(source, shared, vocabulary) and _tells(to, shared, vocabulary):
        # Where `to` only lengthens the phrase there is nothing to move, only the rest to force.
        token = NOTHING if source[shared] == to[shared] else source[shared]
        return Trigger(vocabulary.spell(source[:shared]).lower(), token, shared)
    return Trigger(vocabulary.spell(source[:-1]).lower(), source[-1])


def _tells(tokens: tuple[int, ...], place: int, vocabulary: Vocabulary) -> bool:
    """Whether this token spells enough of its word to be taken for it."""
    if place == len(tokens) - 1:
        return True
    own = vocabulary.spelt[tokens[place]]
    if sum(map(str.isalnum, own.decode(errors="ignore"))) >= _TELLING_LETTERS:
        return True
    rest = vocabulary.spell(tokens[place + 1 :][:_AHEAD]).decode(errors="replace")
    return not own.isspace() and not _WORD_GOES_ON.match(rest)


STAY = limits.STATES  # stands for a `next` that was left out


class Clause(NamedTuple):
    """A rule other than `say`."""

    pattern: Pattern
    states: int
    next: int
    to: int  # where its `to` starts in the script


class Alternative(NamedTuple):
    states: int
    start: int  # in the script


@dataclass(frozen=True, eq=False)
class Program:
    vocabulary: Vocabulary
    clauses: list[Clause]
    alternatives: list[Alternative]
    # Every `say` and `to` in tokens, each closed by ~next, which is negative.
    script: list[int]

    @cached_property
    def _by_state(self) -> dict[int, list[Clause]]:
        return {}

    def clauses_in(self, state: int) -> list[Clause]:
        if state not in self._by_state:
            self._by_state[state] = [each for each in self.clauses if each.states >> state & 1]
        return self._by_state[state]

    def openings(self, state: int) -> tuple[int, ...]:
        return tuple(start for states, start in self.alternatives if states >> state & 1)


@lru_cache(maxsize=256)
def compile_rules(rules: Rules, vocabulary: Vocabulary) -> Program:
    clauses, alternatives = [], []
    script: list[int] = []
    for wording, states, following in rules.rules:
        following = STAY if following is None else following
        if wording.kind == "say":
            for tokens in filter(None, map(vocabulary.tokens, wording.phrases)):
                alternatives.append(Alternative(states, len(script)))
                script += (*tokens, ~following)
        else:
            pattern = read_pattern(wording, vocabulary)
            clauses.append(Clause(pattern, states, following, len(script)))
            script += (*pattern.to, ~following)
    return Program(vocabulary, clauses, alternatives, script)

"""Compile a guard's rules to the model's tokens.

`compile_rules` gives a `Program`. Its *script* is one list of all the tokens that the guard may
force, so a phrase that is being forced is just an index into the script. Every rule other than
`say` becomes a `Pattern`, whose triggers say after which text it acts, and on which token.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from rcd_io.errors import InputError
from vllm_rcd.guarding.rules import EMPHASIS, STATES, Rules, Wording
from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.spelling import is_byte_level, token_bytes

NOTHING = -1  # no token, or no index
STAY = STATES  # the next state of a rule that has no `next`
_IDENTIFYING_LETTERS = 4  # a token with this many letters identifies its word
_LOOKAHEAD = 8  # this many tokens always cover the next two characters
_WORD_CONTINUES = re.compile(r"['’]?[\w\ufffd]")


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
    if (file := getattr(tokenizer, "_tokenizer_path", None)) and "tekken" in file.name:
        from transformers.integrations.mistral import convert_tekken_tokenizer

        tokenizer = convert_tekken_tokenizer(str(file))  # from Mistral's own; the ids are the same
    wanted = "a guard needs a byte-level or SentencePiece tokenizer of the `tokenizers` library"
    if (backend := getattr(tokenizer, "backend_tokenizer", None)) is None:
        raise InputError(f"{wanted}, not {type(tokenizer).__name__}")
    try:
        is_byte_level(backend)
    except NeedsHost as reason:
        raise InputError(f"{wanted}, but {reason}") from None
    return tokenizer


class Trigger(NamedTuple):
    """When the text ends with `written`, move the probability of token `source` to `to[place]`.

    `to` is that of the pattern. With no `place`, the source is only barred.
    """

    written: bytes  # lower case
    source: int = NOTHING
    place: int = NOTHING


@dataclass(frozen=True, eq=False)
class Pattern:
    """A rule's `Wording` in the model's tokens."""

    kind: str
    triggers: tuple[Trigger, ...]
    to: tuple[int, ...]  # ends with NOTHING; the same without its leading space may follow
    after: tuple[bytes, ...]  # lower case
    unless_after: tuple[bytes, ...]
    written: tuple[bytes, ...]  # the distinct `written` of the triggers; most have b""

    def fired(self, tail: bytes) -> list[Trigger]:
        """Return the triggers that match the end of the text `tail`, in an allowed context."""
        if not tail.endswith(self.written):
            return []
        matched = {
            written
            for written in filter(tail.endswith, self.written)
            if self._allows(tail if self.kind == "on" else tail.removesuffix(written))
        }
        return [each for each in self.triggers if each.written in matched] if matched else []

    def _allows(self, text: bytes) -> bool:
        wanted = not self.after or text.endswith(self.after)
        return wanted and not text.endswith(self.unless_after)


class Clause(NamedTuple):
    """A rule other than `say`, with its states."""

    pattern: Pattern
    states: int
    next: int
    to: int  # the index in the script at which its `to` starts


class Alternative(NamedTuple):
    """One phrase of a `say` rule."""

    states: int
    start: int  # the index in the script


@dataclass(frozen=True, eq=False)
class Program:
    """A compiled guard. Requests with the same JSON share one."""

    vocabulary: Vocabulary
    clauses: list[Clause]
    alternatives: list[Alternative]
    # The tokens of every `say` and `to` phrase. Each phrase ends with ~next, which is negative.
    # "No." that leads to state 2 and "Yes" that leads to state 3: [No, ., ~2, Yes, ~3].
    script: list[int]
    in_answer: bool
    _by_state: dict[int, list[Clause]] = field(default_factory=dict)

    @property
    def folded(self) -> list[bytes]:
        """Each token's bytes as the rules see them."""
        return self.vocabulary.unemphasised if self.in_answer else self.vocabulary.folded

    def clauses_in(self, state: int) -> list[Clause]:
        """Return the clauses that apply in `state`, in the order of the rules."""
        if state not in self._by_state:
            self._by_state[state] = [each for each in self.clauses if each.states >> state & 1]
        return self._by_state[state]

    def openings(self, state: int) -> tuple[int, ...]:
        """Return the index in the script at which each of the state's alternatives starts."""
        return tuple(start for states, start in self.alternatives if states >> state & 1)


@lru_cache(maxsize=256)
def compile_rules(rules: Rules, vocabulary: Vocabulary) -> Program:
    """Return `rules` in the tokens of `vocabulary`."""
    clauses, alternatives = [], []
    script: list[int] = []
    for wording, states, next_state in rules.rules:
        next_state = STAY if next_state is None else next_state
        if wording.kind == "say":
            for tokens in filter(None, map(vocabulary.tokens, wording.phrases)):
                alternatives.append(Alternative(states, len(script)))
                script += (*tokens, ~next_state)
        else:
            pattern = _compile_pattern(wording, vocabulary, rules.in_answer)
            clauses.append(Clause(pattern, states, next_state, len(script)))
            script += [~next_state if token == NOTHING else token for token in pattern.to]
    return Program(vocabulary, clauses, alternatives, script, rules.in_answer)


@lru_cache(maxsize=1024)
def _compile_pattern(wording: Wording, vocabulary: Vocabulary, in_answer: bool) -> Pattern:
    def fold(text: bytes) -> bytes:
        return text.lower().translate(None, EMPHASIS if in_answer else b"")

    to = (*vocabulary.tokens(wording.to), NOTHING)
    if wording.kind == "on":
        triggers = list(map(Trigger, wording.phrases))
    elif wording.kind == "from":
        triggers = _from_triggers(wording.phrases, to, vocabulary)
        if in_answer:
            # In " **must", the space belongs to the token " **", so the word has other tokens.
            bare = (*vocabulary.tokens(wording.to.removeprefix(b" ")), NOTHING)
            words = [each[1:] for each in wording.phrases if each.startswith(b" ")]
            triggers += [
                Trigger(b" " + written, source, place if place == NOTHING else len(to) + place)
                for written, source, place in _from_triggers(words, bare, vocabulary)
            ]
            to += bare if wording.to else ()
    else:
        triggers = [Trigger(b"", place=0)] if len(to) > 1 else []
    triggers = [Trigger(fold(written), source, place) for written, source, place in triggers]
    return Pattern(
        wording.kind,
        tuple(dict.fromkeys(triggers)),
        to,
        tuple(map(fold, wording.after)),
        tuple(map(fold, wording.unless_after)),
        tuple({trigger.written for trigger in triggers}),
    )


def _from_triggers(
    phrases: Iterable[bytes], to: tuple[int, ...], vocabulary: Vocabulary
) -> list[Trigger]:
    sources = filter(None, map(vocabulary.tokens, phrases))
    return [_from_trigger(each, to[:-1][: len(each) + _LOOKAHEAD], vocabulary) for each in sources]


@lru_cache(maxsize=8192)
def _from_trigger(source: tuple[int, ...], to: tuple[int, ...], vocabulary: Vocabulary) -> Trigger:
    """Return the trigger that replaces the phrase `source` with `to`.

    It acts at the first token where the two differ, if both tokens identify their words. Otherwise
    it only bars the last token of `source`.
    """
    shared = 0
    while shared < min(len(source) - 1, len(to)) and source[shared] == to[shared]:
        shared += 1
    both = source, to
    if shared < len(to) and all(_identifies_word(each, shared, vocabulary) for each in both):
        # If `to` only extends the phrase, nothing is moved, and the rest is forced.
        token = NOTHING if source[shared] == to[shared] else source[shared]
        return Trigger(vocabulary.spell(source[:shared]), token, shared)
    return Trigger(vocabulary.spell(source[:-1]), source[-1])


def _identifies_word(tokens: tuple[int, ...], place: int, vocabulary: Vocabulary) -> bool:
    """Return whether `tokens[place]` completes its word, or has enough letters to identify it."""
    if place == len(tokens) - 1:
        return True
    own = vocabulary.spellings[tokens[place]]
    if sum(map(str.isalnum, own.decode(errors="ignore"))) >= _IDENTIFYING_LETTERS:
        return True
    rest = vocabulary.spell(tokens[place + 1 :][:_LOOKAHEAD]).decode(errors="replace")
    return not own.isspace() and not _WORD_CONTINUES.match(rest)

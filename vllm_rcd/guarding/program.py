"""Compile a guard's rules to the model's tokens.

`compile_rules` gives a `Program`. Its *script* is one list of all the tokens that the guard may
force, so a phrase that is being forced is just an index into the script. Every rule other than
`say` becomes a `Pattern`, whose triggers say after which text it acts, and on which token.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from vllm_rcd.guarding.rules import EMPHASIS, START, STATES, Rules, Wording
from vllm_rcd.guarding.vocabulary import Vocabulary

NOTHING = -1  # no token, or no index
STAY = STATES  # the next state of a rule that has no `next`
_IDENTIFYING_LETTERS = 4  # a token with this many letters identifies its word
_LOOKAHEAD = 8  # this many tokens always cover the next two characters
_WORD_CONTINUES = re.compile(r"['’]?[\w\ufffd]")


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


@dataclass(frozen=True, eq=False)
class Program:
    """A compiled guard. Requests with the same JSON share one."""

    vocabulary: Vocabulary
    clauses: list[Clause]
    say_states: list[int]  # for each phrase of a `say` rule, a mask of its states
    say_starts: list[int]  # and the index in the script at which it starts
    # The tokens of every `say` and `to` phrase. Each phrase ends with ~next, which is negative.
    # "No." that leads to state 2 and "Yes" that leads to state 3: [No, ., ~2, Yes, ~3].
    script: list[int]
    in_answer: bool
    _by_state: dict[int, list[Clause]] = field(default_factory=dict)
    _openings: dict[int, tuple[int, ...]] = field(default_factory=dict)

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
        """Return the index in the script at which each of the state's `say` phrases starts."""
        if state not in self._openings:
            phrases = zip(self.say_states, self.say_starts, strict=True)
            self._openings[state] = tuple(at for states, at in phrases if states >> state & 1)
        return self._openings[state]


class Frame(NamedTuple):
    """Compiled rules that go around those of many requests."""

    before: Program  # has only clauses, since the first clause wins
    after: Program  # has only `say` phrases, since the first wins if a token fits none of them
    own_states: int  # a mask of the states that a request's rules can be in
    like_start: int  # a mask of the frame's states that also get the rules of "start"


@lru_cache(maxsize=256)
def compile_rules(rules: Rules, vocabulary: Vocabulary, frame: Frame | None = None) -> Program:
    """Return `rules` in the tokens of `vocabulary`."""
    clauses, script = ([*frame.before.clauses], [*frame.before.script]) if frame else ([], [])
    say_states, say_starts = [], []
    for wording, states, next_state in rules.rules:
        end = ~(STAY if next_state is None else next_state)
        if frame:
            states = states & frame.own_states | frame.like_start * (states >> START & 1)
        if wording.kind == "say":
            for tokens in filter(None, map(vocabulary.tokens, wording.phrases)):
                say_states.append(states)
                say_starts.append(len(script))
                script += (*tokens, end)
        else:
            pattern = _compile_pattern(wording, vocabulary, rules.in_answer)
            clauses.append(Clause(pattern, states, ~end, len(script)))
            script += [end if token == NOTHING else token for token in pattern.to]
    if frame:
        say_states += frame.after.say_states
        say_starts += map(len(script).__add__, frame.after.say_starts)
        script += frame.after.script
    return Program(vocabulary, clauses, say_states, say_starts, script, rules.in_answer)


@lru_cache(maxsize=4096)
def _compile_pattern(wording: Wording, vocabulary: Vocabulary, in_answer: bool) -> Pattern:
    kind, phrases, to, *contexts = wording
    triggers, tokens, written = _compile_triggers(kind, phrases, to, vocabulary, in_answer)
    after, unless_after = (tuple([_fold(text, in_answer) for text in each]) for each in contexts)
    return Pattern(kind, triggers, tokens, after, unless_after, written)


@lru_cache(maxsize=4096)  # requests often give one move different contexts
def _compile_triggers(
    kind: str, phrases: tuple[bytes, ...], to_text: bytes, vocabulary: Vocabulary, in_answer: bool
) -> tuple[tuple[Trigger, ...], tuple[int, ...], tuple[bytes, ...]]:
    """Return a pattern's `triggers`, `to` and `written`."""
    to = (*vocabulary.tokens(to_text), NOTHING)
    if kind == "on":
        found = [(phrase, NOTHING, NOTHING) for phrase in phrases]
    elif kind == "from":
        found = [*_from_triggers(phrases, to, vocabulary)]
        if in_answer:
            # In " **must", the space belongs to the token " **", so the word has other tokens.
            bare = (*vocabulary.tokens(to_text.removeprefix(b" ")), NOTHING)
            words = [each[1:] for each in phrases if each.startswith(b" ")]
            found += [
                (b" " + written, source, place if place == NOTHING else len(to) + place)
                for written, source, place in _from_triggers(words, bare, vocabulary)
            ]
            to += bare if to_text else ()
    else:
        found = [(b"", NOTHING, 0)] if len(to) > 1 else []
    triggers = [Trigger(_fold(text, in_answer), source, place) for text, source, place in found]
    return tuple(dict.fromkeys(triggers)), to, tuple({each.written for each in triggers})


def _fold(text: bytes, in_answer: bool) -> bytes:
    return text.lower().translate(None, EMPHASIS) if in_answer else text.lower()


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

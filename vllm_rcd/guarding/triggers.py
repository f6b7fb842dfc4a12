"""One rule's wording in the model's tokens: where it acts, and on which."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from vllm_rcd.guarding.rules import Wording
from vllm_rcd.guarding.vocabulary import Vocabulary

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

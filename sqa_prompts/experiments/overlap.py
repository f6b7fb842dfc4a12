"""The paper's metrics, which compare an answer's words with a reference: keywords, BLEU, ROUGE-L.

The keyword metric has its own word list, so that it is independent of the check and the guard.
"""

import math
import re
from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from rcd_io.errors import InputError
from rcd_io.text import read_packaged, read_settings

BINDING = ("obligation", "prohibition")
ADVISORY = ("recommendation", "discouragement")
FORCES = (*BINDING, *ADVISORY, "permission", "exemption", "possibility")  # the strictest first

_NONE = "none"  # the list of phrases that look like a force and are not one
_WORD = re.compile(r"[^\W_]+")
_SPACE = r"[\s*_]+"  # models put Markdown emphasis inside phrases
_GAP = r"(?:(?!(?:and|but|so|because|as|if|when)\b)\w[\w'-]{0,40}\s+){0,4}?"
_BLEU_WEIGHTS = (0.1, 0.9)  # of unigrams and bigrams, as in the paper


class Phrase(NamedTuple):
    start: int
    end: int
    force: str


class Keywords:
    """A compiled word list in the form of keywords.yaml."""

    def __init__(self, lists: dict[str, list[str]]) -> None:
        self.lists = lists
        listed = [(force, phrase.split()) for force in lists for phrase in lists[force]]
        listed.sort(key=lambda entry: (entry[0] != _NONE, -_priority(entry[1])))
        self._forces = [force for force, _ in listed]
        choices = "|".join(f"({_pattern(words)})" for _, words in listed)
        self._any = re.compile(rf"(?:{choices})(?![^\W_])", re.IGNORECASE)
        self._first_words = {w for _, words in listed for w in _WORD.findall(words[0].lower())}
        # Each answer is matched against several references, and each reference many times.
        self.find = lru_cache(maxsize=1024)(self._find)

    def force(self, text: str) -> str | None:
        """Return the strictest force that `text` states."""
        return min((phrase.force for phrase in self.find(text)), key=FORCES.index, default=None)

    def match(self, answer: str, reference: str, among: tuple[str, ...] = FORCES) -> float | None:
        """Return 1 if the answer states the reference's force, or None if that is not `among`."""
        force = self.force(reference)
        if force not in among:
            return None
        return float(any(phrase.force == force for phrase in self.find(answer)))

    def _find(self, text: str) -> list[Phrase]:
        """Return the phrases of force in `text`, in reading order."""
        text, found, end = text.replace("’", "'"), [], 0
        for word in _WORD.finditer(text):
            if word[0].lower() not in self._first_words or word.start() < end:
                continue
            if match := self._any.match(text, word.start()):
                end = match.end()
                found.append(Phrase(*match.span(), self._forces[(match.lastindex or 1) - 1]))
        return [phrase for phrase in found if phrase.force != _NONE]


@cache
def english() -> Keywords:
    """Return the built-in word list."""
    return Keywords(read_packaged(__file__, "keywords.yaml"))


def load_keywords(path: Path) -> Keywords:
    """Read and check the user's word list."""
    lists = read_settings(path)
    if not isinstance(lists, dict) or not lists:
        raise InputError(f"{path}: expected a list of phrases under each of {', '.join(FORCES)}")
    for force, phrases in lists.items():
        if force not in (*FORCES, _NONE):
            raise InputError(f"{path}: {force!r} is not one of {', '.join(FORCES)}, {_NONE}")
        if not (phrases and isinstance(phrases, list) and all(map(_is_phrase, phrases))):
            raise InputError(f"{path}: {force} must be a list of phrases")
    return Keywords(lists)


def _is_phrase(phrase: object) -> bool:
    words = phrase.split() if isinstance(phrase, str) else []
    if not words or "*" in words[0]:  # phrases are looked up by their first word
        return False
    return "..." not in (words[0], words[-1]) and words.count("...") < 2


def _priority(words: list[str]) -> float:
    """Longer phrases are tried first, and one with a gap after one with the same words and none."""
    return len(words) - 1.5 * words.count("...")


def _pattern(words: list[str]) -> str:
    def choice(word: str) -> str:
        return r"\w{2,30}" + re.escape(word[1:]) if word.startswith("*") else re.escape(word)

    parts = [
        _GAP if word == "..." else f"(?:{'|'.join(map(choice, word.split('|')))}){_SPACE}"
        for word in words
    ]
    return "".join(parts).removesuffix(_SPACE)


def bleu(answer: str, reference: str) -> float:
    """Return unsmoothed sentence BLEU over words and punctuation. sacrebleu takes no weights."""
    said, wanted = _ngrams(answer), _ngrams(reference)
    score = 1.0
    for weight, ours, theirs in zip(_BLEU_WEIGHTS, said, wanted, strict=True):
        hits = sum(min(ours[gram], theirs[gram]) for gram in ours.keys() & theirs.keys())
        if not hits:
            return 0.0
        score *= (hits / ours.total()) ** weight
    return score * math.exp(min(0.0, 1 - wanted[0].total() / said[0].total()))


def rouge_l(answer: str, reference: str) -> float:
    """Return the F1 of the longest common subsequence of words, without stemming."""
    said, wanted = words(answer), words(reference)
    common = LCSseq.similarity(said, wanted)
    return 2 * common / (len(said) + len(wanted)) if common else 0.0


def has_phrase(text: str, phrase: str) -> bool:
    """Return whether the text has the phrase. A word may go on, as in "permit(s)"."""
    return " ".join(["", *words(phrase)]) in " ".join(["", *words(text)])


@lru_cache(maxsize=256)
def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))


@lru_cache(maxsize=256)
def _ngrams(text: str) -> tuple[Counter, Counter]:
    tokens = re.findall(r"\w+|[^\w\s]+", text.lower())
    return Counter(tokens), Counter(pairwise(tokens))

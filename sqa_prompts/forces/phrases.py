"""Split text into tokens, and find the phrases of a word list in them.

Phrases are written in a small notation, such as `(context) is|are ~ <class> word? ... *ing`, which
docs/words.md describes. `Notation` parses a phrase, and `Phrases` finds its matches.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

_LETTERS = r"[^\W_]++(?:[\u0300-\u036f]++[^\W_]*+)*+"
WORD = re.compile(rf"{_LETTERS}(?:(?:[-'’._\xad\u2011]|(?<=\d)[,:](?=\d)){_LETTERS})*+")
_TOKEN = re.compile(rf"{WORD.pattern}|[,;:()\[\]?!.\"“”„«»‘’‚'`|/—–§]|(?<=\s)--?(?=\s)")
POWER = re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹])")  # normalising would make 10⁵ into 105
_QUOTES = dict.fromkeys("“”„«»‘’‚'`", '"')
_MARKS = _QUOTES | {"[": "(", "]": ")", "–": "—", "-": "—", "--": "—"}
_SPELLING = str.maketrans({"’": "'", "\xad": None, "\u2011": "-"})

GAP, SHORT_GAP, ADVERBS = "...", "..", "~"
_GAPS = (GAP, SHORT_GAP)
_EDGE = "<edge>"
MOST_PARTS, MOST_GAPS = 16, 2

LONGEST_GAP = 90  # words
MOST_ADVERBS = 4
MOST_REPEATS = 40  # of one word in a sentence; no real rule has more, and it bounds the time

Span = tuple[int, int]  # the first and the last token


def fold(word: str) -> str:
    """Return the normalised, lower-case spelling under which a word is looked up."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", POWER.sub("e", word)).lower().translate(_SPELLING)


@dataclass
class Tokens:
    """The folded words and punctuation marks of a text, each with its character span."""

    text: str
    words: list[str] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)

    def written(self, first: int, last: int | None = None) -> str:
        """Return the original text from token `first` through token `last`."""
        return self.text[self.spans[first][0] : self.spans[first if last is None else last][1]]

    def at(self, index: int) -> str:
        """Return the token at `index`, or "" outside the text."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def is_word(self, index: int) -> bool:
        return self.at(index)[:1].isalnum()


@lru_cache(maxsize=100_000)
def _spelling(token: str) -> str:
    return _MARKS.get(token) or fold(token)


def tokenise(text: str, contractions: Mapping[str, str]) -> Tokens:
    """Return the tokens of `text`. A contraction gives several tokens with the same span."""
    tokens = Tokens(text)
    for match in _TOKEN.finditer(text):
        word = _spelling(match[0])
        if word in contractions:
            for part in contractions[word].split():
                tokens.words.append(part)
                tokens.spans.append(match.span())
        elif word != "—" or not text[match.end() : match.end() + 1].isdigit():
            tokens.words.append(word)
            tokens.spans.append(match.span())
    return tokens


Shape = Callable[[Tokens, int], bool]
SHAPES: dict[str, Shape] = {
    "word": Tokens.is_word,
    "number": lambda tokens, at: tokens.at(at)[:1].isdigit(),
    "capital": lambda tokens, at: tokens.is_word(at) and tokens.written(at).istitle(),
    "capitals": lambda tokens, at: tokens.is_word(at) and tokens.written(at).isupper(),
    "lower": lambda tokens, at: tokens.is_word(at) and tokens.written(at).islower(),
    "edge": lambda tokens, at: not tokens.at(at),
    "end": lambda tokens, at: tokens.at(at) in ("", ".", "!"),
    "stop": lambda tokens, at: not tokens.is_word(at) and tokens.at(at) not in ('"', "/", "§"),
    "colon": lambda tokens, at: tokens.at(at) == ":",
    "question": lambda tokens, at: tokens.at(at) == "?",
    "quote": lambda tokens, at: tokens.at(at) == '"',
    "bracket": lambda tokens, at: tokens.at(at) in ("(", ")"),
}


# The notation.


class Words:
    """A set of words. `*` matches two or more letters, and `-word` excludes a word from that."""

    def __init__(self, words: Iterable[str]) -> None:
        self.listed = frozenset("" if word == _EDGE else word for word in words)
        self.whole = frozenset(w for w in self.listed if "*" not in w and not w.startswith("-"))
        self._partial = self.listed - self.whole

    def __contains__(self, word: str) -> bool:
        return word in self.whole or (bool(self._partial) and self._fits(word) is not None)

    @cached_property
    def _fits(self) -> Callable[[str], object]:
        barred = _pattern(word[1:] for word in self._partial if word.startswith("-"))
        wanted = _pattern(word for word in self._partial if not word.startswith("-"))
        return lru_cache(4096)(re.compile(f"(?!(?:{barred})$)(?:{wanted})").fullmatch)


@dataclass(frozen=True)
class Part:
    """One element of a phrase: it matches a single token, or is a gap."""

    text: str
    sets: tuple[Words, ...] = ()
    shapes: tuple[Shape, ...] = ()
    barred: "Part | None" = None  # the words after "!", which must not match
    optional: bool = False
    context: bool = False

    @cached_property
    def whole(self) -> frozenset[str]:
        return frozenset().union(*(words.whole for words in self.sets))

    @cached_property
    def is_closed(self) -> bool:
        """Whether only the words in `whole` match."""
        return bool(self.sets) and not self.shapes and all(s.whole == s.listed for s in self.sets)

    def fits(self, tokens: Tokens, at: int) -> bool:
        word = tokens.at(at)
        if word not in self.whole and (self.is_closed or not self._fits_shape(tokens, at, word)):
            return False
        return not (self.barred and self.barred.fits(tokens, at))

    def _fits_shape(self, tokens: Tokens, at: int, word: str) -> bool:
        for shape in self.shapes:
            if shape(tokens, at):
                return True
        return any(word in words for words in self.sets) if self.sets else not self.shapes


@dataclass(frozen=True)
class Phrase:
    """A parsed phrase. Matching starts at its rarest part, the key, and works outward."""

    text: str
    parts: tuple[Part, ...]
    key: int
    sense: str  # the name of the list that it comes from
    also_needs: frozenset[str] | None = None  # one of these words must occur, for a quick test


class Notation:
    """Parses phrases with the word classes of one language."""

    def __init__(self, classes: Mapping[str, Words], contractions: Mapping[str, str]) -> None:
        self._classes = classes
        self._contractions = contractions
        self._common = classes["stop"].whole | {",", "."}
        self._parts: dict[tuple[str, bool], Part] = {}

    def phrase(self, text: str, sense: str = "") -> Phrase:
        """Return the parsed phrase, or raise ValueError if it is malformed."""
        parts, context = [], False
        for written in fold(text.replace("…", " ... ")).split():
            context = context or written.startswith("(")
            bare = written.strip("()")
            for piece in self._contractions.get(bare, bare).split():
                if (piece, context) not in self._parts:
                    self._parts[piece, context] = self._part(piece, context)
                parts.append(self._parts[piece, context])
            context = context and not written.endswith(")")
        if context:
            raise ValueError("a bracket is not closed")
        if len(parts) > MOST_PARTS or sum(part.text in _GAPS for part in parts) > MOST_GAPS:
            raise ValueError(f"more than {MOST_PARTS} parts or {MOST_GAPS} gaps")
        keys = [at for at, part in enumerate(parts) if _can_be_key(part)]
        if not keys or all(part.context or part.optional for part in parts):
            raise ValueError("it needs a whole word, and one outside brackets")
        if parts[0].text in _GAPS or parts[-1].text in _GAPS:
            raise ValueError("a gap must stand between words")
        keys.sort(key=lambda at: len(parts[at].whole & self._common))
        return Phrase(
            text, tuple(parts), keys[0], sense, parts[keys[1]].whole if keys[1:] else None
        )

    def _part(self, text: str, context: bool) -> Part:
        if text in (*_GAPS, ADVERBS):
            return Part(text, context=context)
        wanted, _, barred = text.removesuffix("?").partition("!")
        names = [name for name in wanted.split("|") if name]
        sets, shapes = [], []
        for name in (name[1:-1] for name in names if name.startswith("<")):
            if name in SHAPES:
                shapes.append(SHAPES[name])
            elif name in self._classes:
                sets.append(self._classes[name])
            else:
                raise ValueError(f"no class of words is named <{name}>")
        if words := [name for name in names if not name.startswith("<")]:
            if any(word.count("*") > 2 for word in words):
                raise ValueError("more than two * in a word")
            sets.append(Words(words))
        part = Part(text, tuple(sets), tuple(shapes), None, text.endswith("?"), context)
        return replace(part, barred=self._part(barred, context)) if barred else part


def _pattern(words: Iterable[str]) -> str:
    return "|".join(r"[^\W\d][\w-]{1,40}".join(map(re.escape, w.split("*"))) for w in words)


def _can_be_key(part: Part) -> bool:
    return part.is_closed and not part.optional and "" not in part.whole


_Taken = tuple[tuple[int, Part], ...]


# Matching.


@dataclass(frozen=True)
class Match:
    """One occurrence of a phrase."""

    phrase: Phrase
    places: tuple[int, ...]  # the matched tokens, without context and gaps
    weight: int  # the number of matched tokens, with context

    @property
    def first(self) -> int:
        return self.places[0]

    @property
    def last(self) -> int:
        return self.places[-1]


class Phrases:
    """A set of phrases, indexed by the words of their key parts."""

    def __init__(
        self, phrases: Iterable[Phrase], adverbs: Words, verbs: Container[str] = ()
    ) -> None:
        self._adverbs, self._verbs = adverbs, verbs
        self._by_word: dict[str, list[Phrase]] = {}
        for phrase in phrases:
            for word in phrase.parts[phrase.key].whole:
                self._by_word.setdefault(word, []).append(phrase)

    def find(self, tokens: Tokens, clauses: Sequence[object] = ()) -> Iterator[Match]:
        """Yield every match. `clauses` has each token's clause; a gap must end in its own."""
        present, seen = set(tokens.words), dict[str, int]()
        for at, word in enumerate(tokens.words):
            if word not in self._by_word:
                continue
            seen[word] = seen.get(word, 0) + 1
            for phrase in self._by_word[word] if seen[word] <= MOST_REPEATS else ():
                if phrase.also_needs and phrase.also_needs.isdisjoint(present):
                    continue
                key = phrase.parts[phrase.key]
                if key.barred and key.barred.fits(tokens, at):
                    continue
                left = self._walk(phrase.parts, phrase.key - 1, -1, tokens, at - 1, clauses)
                if left is None:
                    continue
                right = self._walk(phrase.parts, phrase.key + 1, 1, tokens, at + 1, clauses)
                if right is None:
                    continue
                taken = (*reversed(left), (at, key), *right)
                places = tuple(at for at, part in taken if not part.context and tokens.at(at))
                if places:
                    yield Match(phrase, places, sum(part.text != ADVERBS for _, part in taken))

    def may_occur(self, tokens: Tokens) -> bool:
        return not self._by_word.keys().isdisjoint(tokens.words)

    def places(self, tokens: Tokens, clauses: Sequence[object] = ()) -> set[int]:
        """Return the indexes of all tokens that belong to a match."""
        return {at for match in self.find(tokens, clauses) for at in match.places}

    def _walk(
        self,
        parts: Sequence[Part],
        index: int,
        step: int,
        tokens: Tokens,
        at: int,
        clauses: Sequence[object],
    ) -> _Taken | None:
        """Match the parts from `index` on, in direction `step`. Return None if that fails."""
        if not 0 <= index < len(parts):
            return ()
        part = parts[index]

        if part.text == GAP:
            home = clauses[at - step] if 0 <= at - step < len(clauses) else None
            for to in range(at, at + step * LONGEST_GAP, step):
                if not tokens.at(to):
                    break
                if not clauses or clauses[to] is home:
                    rest = self._walk(parts, index + step, step, tokens, to, clauses)
                    if rest is not None:
                        return rest
            return None
        if part.text == SHORT_GAP:
            for to in range(at, at + step * LONGEST_GAP, step):
                rest = self._walk(parts, index + step, step, tokens, to, clauses)
                if rest is not None or not tokens.is_word(to) or tokens.words[to] in self._verbs:
                    return rest
            return None
        if part.text == ADVERBS:
            count = 0
            while count < MOST_ADVERBS and tokens.at(at + count * step) in self._adverbs:
                count += 1
            for skipped in range(count, -1, -1):
                rest = self._walk(parts, index + step, step, tokens, at + skipped * step, clauses)
                if rest is not None:
                    return (*((at + n * step, part) for n in range(skipped)), *rest)
            return None
        if part.fits(tokens, at):
            rest = self._walk(parts, index + step, step, tokens, at + step, clauses)
            if rest is not None:
                return ((at, part), *rest)
        return self._walk(parts, index + step, step, tokens, at, clauses) if part.optional else None


class Scan:
    """The tokens of a text, and the spans at which each named word list matches."""

    def __init__(self, tokens: Tokens, found: Mapping[str, list[Span]]) -> None:
        self.tokens = tokens
        self.found = {name: sorted(spans) for name, spans in found.items()}
        self._places: dict[str, frozenset[int]] = {}

    def __getitem__(self, name: str) -> list[Span]:
        return self.found.get(name, [])

    def within(self, name: str, places: range) -> list[Span]:
        """Return the spans of list `name` that begin in `places`."""
        spans = self[name]
        return spans[bisect_left(spans, (places.start,)) : bisect_left(spans, (places.stop,))]

    def has(self, name: str, places: range | None = None) -> bool:
        return name in self.found and (places is None or bool(self.within(name, places)))

    def places(self, name: str) -> frozenset[int]:
        if name not in self._places:
            spans = self[name]
            self._places[name] = frozenset(at for a, b in spans for at in range(a, b + 1))
        return self._places[name]

    def text(self, places: range) -> str:
        return self.tokens.written(places[0], places[-1]) if places else ""

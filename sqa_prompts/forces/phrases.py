"""The notation of phrases in the word lists: `(context) is|are ~ <class> word? ... *ing`."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

# A sentence as lower-case words and marks, each with its place in the text.

_LETTERS = r"[^\W_]++(?:[\u0300-\u036f]++[^\W_]*+)*+"
WORD = re.compile(rf"{_LETTERS}(?:(?:[-'’._\xad\u2011]|(?<=\d)[,:](?=\d)){_LETTERS})*+")
_TOKEN = re.compile(rf"{WORD.pattern}|[,;:()\[\]?!.\"“”„«»‘’‚'`|/—–§]|(?<=\s)--?(?=\s)")
POWER = re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹])")  # normalising would make 10⁵ into 105
_QUOTES = dict.fromkeys("“”„«»‘’‚'`", '"')
_MARKS = _QUOTES | {"[": "(", "]": ")", "–": "—", "-": "—", "--": "—"}
_SPELLING = str.maketrans({"’": "'", "\xad": None, "\u2011": "-"})


def fold(word: str) -> str:
    """The one spelling under which a word is looked up."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", POWER.sub("e", word)).lower().translate(_SPELLING)


@dataclass
class Tokens:
    text: str
    words: list[str] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)

    def written(self, first: int, last: int | None = None) -> str:
        return self.text[self.spans[first][0] : self.spans[first if last is None else last][1]]

    def at(self, index: int) -> str:
        """The word at `index`, or "" outside the sentence."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def is_word(self, index: int) -> bool:
        return self.at(index)[:1].isalnum()


@lru_cache(maxsize=100_000)
def _spelling(token: str) -> str:
    return _MARKS.get(token) or fold(token)


def tokenise(text: str, contractions: Mapping[str, str]) -> Tokens:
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


GAP, SHORT_GAP, ADVERBS = "...", "..", "~"
_GAPS = (GAP, SHORT_GAP)
_EDGE = "<edge>"
MOST_PARTS, MOST_GAPS = 16, 2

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


class Words:
    """A set of words. `*` stands for two letters or more, and `-word` is kept out of its reach."""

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
    text: str
    sets: tuple[Words, ...] = ()
    shapes: tuple[Shape, ...] = ()
    barred: "Part | None" = None  # what follows "!"
    optional: bool = False
    context: bool = False

    @cached_property
    def whole(self) -> frozenset[str]:
        return frozenset().union(*(words.whole for words in self.sets))

    @cached_property
    def is_closed(self) -> bool:
        """Whether only the words in `whole` fit."""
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
    """Parts that are matched outward from the rarest of them, the key."""

    text: str
    parts: tuple[Part, ...]
    key: int
    sense: str
    witness: frozenset[str] | None = None  # the next rarest part: one of its words must occur too


class Notation:
    """Reads phrases with the word classes of one language. A bad phrase is a ValueError."""

    def __init__(self, classes: Mapping[str, Words], contractions: Mapping[str, str]) -> None:
        self._classes = classes
        self._contractions = contractions
        self._common = classes["stop"].whole | {",", "."}
        self._parts: dict[tuple[str, bool], Part] = {}

    def phrase(self, text: str, sense: str = "") -> Phrase:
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


# Finding the phrases of a word list in a sentence.

LONGEST_GAP = 90  # words
MOST_ADVERBS = 4
MOST_REPEATS = 40  # of one word in a sentence; no rule has more, and junk stays cheap

_Taken = tuple[tuple[int, Part], ...]


@dataclass(frozen=True)
class Match:
    phrase: Phrase
    places: tuple[int, ...]  # of its own words, without context and gaps
    weight: int  # how many words it accounts for, context included

    @property
    def first(self) -> int:
        return self.places[0]

    @property
    def last(self) -> int:
        return self.places[-1]


class Phrases:
    def __init__(
        self, phrases: Iterable[Phrase], adverbs: Words, verbs: Container[str] = ()
    ) -> None:
        self._adverbs, self._verbs = adverbs, verbs
        self._by_word: dict[str, list[Phrase]] = {}
        for phrase in phrases:
            for word in phrase.parts[phrase.key].whole:
                self._by_word.setdefault(word, []).append(phrase)

    def find(self, tokens: Tokens, clauses: Sequence[object] = ()) -> Iterator[Match]:
        """Every match. A gap ends in the clause in which it began."""
        present, seen = set(tokens.words), dict[str, int]()
        for at, word in enumerate(tokens.words):
            if word not in self._by_word:
                continue
            seen[word] = seen.get(word, 0) + 1
            for phrase in self._by_word[word] if seen[word] <= MOST_REPEATS else ():
                if phrase.witness and phrase.witness.isdisjoint(present):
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


# A text's tokens, with the places at which each word list's phrases stand.

Span = tuple[int, int]  # the first and the last token


class Scan:
    def __init__(self, tokens: Tokens, found: Mapping[str, list[Span]]) -> None:
        self.tokens = tokens
        self.found = {name: sorted(spans) for name, spans in found.items()}
        self._places: dict[str, frozenset[int]] = {}

    def __getitem__(self, name: str) -> list[Span]:
        return self.found.get(name, [])

    def within(self, name: str, places: range) -> list[Span]:
        """Those that begin at `places`."""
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

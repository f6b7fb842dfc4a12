"""Split a sentence into clauses, using its punctuation, conjunctions and finite verbs.

`Parse` is the entry point. This is not a full parser: it finds only what is needed to tell which
negation, subject and condition belong to a modal. A "place" is the index of a token.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from sqa_prompts.forces.language import Language
from sqa_prompts.forces.phrases import Tokens

# The lists of words that open a dependent clause. The earlier list wins a tie in length.
OPENERS = (
    "question",
    "exception",
    "condition",
    "time",
    "purpose",
    "subordinate",
    "relative",
    "complement",
)

DEEPEST = 12  # levels of nested clauses
LOOKAHEAD = 60  # words


class ClauseMarkers:
    """The places of the words at which a sentence can be split."""

    def __init__(self, tokens: Tokens, language: Language) -> None:
        self.tokens, self.language = tokens, language
        self.openers: dict[int, str] = {}
        opening_words = self._find_openers()
        self.conjunctions = self._places(language["coordinator"].whole | language["contrast"].whole)
        self.conjunctions -= opening_words  # "so that", "whether or not"
        self.separators = self.conjunctions | self._places(frozenset(","))
        self.modals = self._places(language["modal"].whole)
        self.verbs = set(filter(self._is_finite, self._places(language.finite)))

    @cached_property
    def verbless(self) -> set[int]:
        """The openers whose clause may have no verb: "vehicles other than forklifts | may"."""
        return self.language.cue("takes_noun").places(self.tokens)

    def has(self, at: int, *classes: str) -> bool:
        return not self.language.classes_of(self.tokens.at(at)).isdisjoint(classes)

    def before_adverbs(self, at: int) -> int:
        """Return the place of the last word before `at` that is not an adverb."""
        before = at - 1
        while at - before < 5 and self.has(before, "adverb", "negation"):
            before -= 1
        return before

    def _places(self, words: frozenset[str]) -> set[int]:
        return {at for at, word in enumerate(self.tokens.words) if word in words}

    def _is_finite(self, at: int) -> bool:
        if self.language.word_order == "verb_last":
            return not self.has(at - 1, "infinitive_marker")
        if self.has(at, "verb_or_noun") and self.has(at - 1, "determiner", "preposition"):
            return False
        if at in self.modals:
            return not (at and at in self.openers)  # "... should the pump trip"
        return not self.has(self.before_adverbs(at), "modal", "auxiliary", "infinitive_marker")

    def _find_openers(self) -> set[int]:
        matches = list(self.language.cue(*OPENERS).find(self.tokens))
        barred = self.language.cue("not_subordinate").places(self.tokens) if matches else set()
        taken: set[int] = set()
        for match in sorted(matches, key=lambda m: (-len(m.places), OPENERS.index(m.phrase.sense))):
            is_barred = barred.issuperset(match.places) and match.phrase.sense != "complement"
            if taken.isdisjoint(match.places) and not is_barred:
                self.openers[match.first] = match.phrase.sense
                taken.update(match.places)
        return taken


@dataclass(eq=False)
class Clause:
    """A node in the tree of a sentence's clauses."""

    kind: str  # main, aside (in brackets), or one of OPENERS
    parent: "Clause | None" = None
    places: list[int] = field(default_factory=list)  # its tokens, without those of its children
    verb: int | None = None  # its modal or auxiliary; other verbs are not known
    sibling: "Clause | None" = None  # the clause that it is joined to by "and" or "but"

    def within(self, *kinds: str) -> bool:
        return self.kind in kinds or (self.parent is not None and self.parent.within(*kinds))

    def ancestry(self) -> list["Clause"]:
        """Return this clause and all the clauses above it."""
        return [self, *self.parent.ancestry()] if self.parent else [self]

    def outer(self) -> list["Clause"]:
        """Return the clauses that can resume when this one ends, the nearest first."""
        return [self.parent, *self.parent.outer()] if self.parent and self.kind != "aside" else []


class ClauseReader(ABC):
    """Assigns tokens to clauses in one pass. Subclasses decide where a dependent clause ends."""

    def __init__(self, markers: ClauseMarkers) -> None:
        self.markers, self.words = markers, markers.tokens.words
        self.clauses: list[Clause] = []
        self.current = Clause("main")

    def read(self) -> list[Clause]:
        """Return the clause of each token."""
        dashes = [at for at, word in enumerate(self.words) if word == "—"]
        opening, closing = dashes if len(dashes) == 2 else (-1, -1)
        for at, word in enumerate(self.words):
            if word == "(" or at == opening:
                self._open("aside")
            elif word in (";", ":", "|", "—") and not self.current.within("aside"):
                self.current = Clause("main")
            elif word == "," and self.current.outer():
                self.comma(at)
            elif at in self.markers.openers:
                self._open(self.markers.openers[at])
            elif self.current.verb is not None and word in self.markers.language["contrast"]:
                self.join(at)
            if at in self.markers.verbs:
                self.verb(at)
            self.current.places.append(at)
            self.clauses.append(self.current)
            if word == ")" or at == closing:
                aside = next((c for c in self.current.ancestry() if c.kind == "aside"), None)
                self.current = aside.parent if aside and aside.parent else self.current
        return self.clauses

    @abstractmethod
    def comma(self, at: int) -> None:
        """End the current dependent clause if the comma at `at` closes it."""

    @abstractmethod
    def verb(self, at: int) -> None:
        """Assign the finite verb at `at` to its clause."""

    def take_verb(self, at: int) -> None:
        """Set the clause's verb. A second verb after "and" or a comma starts a new clause."""
        clause = self.current
        if clause.verb is not None:
            separators = self.separators_after_verb(LOOKAHEAD)
            if not separators:
                return
            marked = [p for p in separators if self.words[p] == "," and p + 1 in separators]
            self.join(marked[-1] if marked and at - separators[-1] > 1 else separators[-1])
        self.current.verb = at

    def separators_after_verb(self, words: int) -> list[int]:
        verb = -1 if self.current.verb is None else self.current.verb
        return [
            p for p in self.current.places[-words:] if p > verb and p in self.markers.separators
        ]

    def join(self, at: int) -> None:
        """Start a clause of the same rank at `at`."""
        self.move(at, Clause(self.current.kind, self.current.parent, sibling=self.current))

    def move(self, at: int, clause: Clause) -> None:
        """Make `clause` the current one, and move the tokens from `at` on into it."""
        old, self.current = self.current, clause
        for place in range(at, len(self.clauses)):
            if self.clauses[place] is old:
                old.places.pop()
                clause.places.append(place)
                self.clauses[place] = clause
            elif self.clauses[place].parent is old:
                self.clauses[place].parent = clause

    def _open(self, kind: str) -> None:
        if len(self.current.ancestry()) < DEEPEST:
            self.current = Clause(kind, self.current)


class EarlyVerbReader(ClauseReader):
    """For English and Norwegian, where a dependent clause often ends without a comma."""

    def comma(self, at: int) -> None:
        opener, clause = self.markers.openers.get(at + 1), self.current
        # "so that, if it leaks, ..." and "if the pump, which is old, ..." resume afterwards.
        is_bare = len(clause.places) <= 2 and clause.kind in ("subordinate", "purpose", "relative")
        interrupts = clause.verb is None and (opener == "relative" or (opener and is_bare))
        if not interrupts and not self._continues_series(at):
            outer = clause.outer()
            is_inset = (
                self.markers.tokens.at(clause.places[0] - 1) == "," if clause.places else False
            )
            resumes = (
                is_inset and outer[0].verb is None and outer[0].kind in ("subordinate", "purpose")
            )
            self.current = outer[0] if resumes else outer[-1]

    def verb(self, at: int) -> None:
        clause = self.current
        if clause.outer() and clause.places and self.markers.before_adverbs(at) > clause.places[0]:
            self._leave_dependent(at)
        self.take_verb(at)

    def _continues_series(self, at: int) -> bool:
        """Return whether a comma is inside a series: "if oil, gas or water leaks"."""
        markers = self.markers
        if markers.has(at + 1, "negation"):
            return False
        for conjunction in range(at + 1, at + 9):
            if conjunction in markers.verbs or conjunction in markers.openers:
                return False
            if conjunction in markers.conjunctions:
                break
        else:
            return False
        rest = range(conjunction, min(at + LOOKAHEAD, len(self.words)))
        if self.current.outer()[-1].verb is not None:
            return conjunction > at + 1 and markers.modals.isdisjoint(rest)
        comma = next((place for place in rest if self.words[place] == ","), None)
        return comma is not None and markers.modals.isdisjoint(range(conjunction, comma))

    def _leave_dependent(self, at: int) -> None:
        """End a dependent clause at a verb of an outer clause: "staff who weld | shall"."""
        markers, clause, outer = self.markers, self.current, self.current.outer()
        before = markers.before_adverbs(at)
        separators = self.separators_after_verb(8)
        if outer[-1].verb is not None and separators:
            is_bare = clause.verb is None and separators[-1] == before  # "before eating | and are"
            is_new_rule = at in markers.modals and clause.verb not in markers.modals
            if markers.has(at, "weak_modal") and (
                separators[-1] != before or before - 1 == clause.verb
            ):
                is_new_rule = False  # "that staff and guests can", "who are or may be"
            if is_bare or (is_new_rule and clause.kind != "subordinate"):
                self.move(separators[-1], outer[-1])
                return
        waiting = next((c for c in outer if c.verb is None), None)
        if waiting is None or before in markers.separators:
            return
        if self._belongs_to(at, waiting, bool(separators)):
            if (
                not self._verb_follows(at)
                and outer[-1].verb is None
                and not self._introduces(outer[-1])
            ):
                waiting = outer[-1]
            self.move(self._subject_start(at, waiting), waiting)

    def _belongs_to(self, at: int, waiting: Clause, joined: bool) -> bool:
        """Return whether the verb at `at` belongs to `waiting`, which has no verb yet."""
        clause = self.current
        if clause.verb is not None:
            return not joined or not self._verb_follows(at)
        if self._verb_follows(at) or self._introduces(waiting):
            return False
        if clause.kind in ("relative", "time"):
            return True
        if self._is_empty(waiting) and clause.kind != "question":
            return "," not in self.words[at : at + LOOKAHEAD]
        return self.markers.has(at, "binding") or clause.places[0] in self.markers.verbless

    def _is_empty(self, clause: Clause) -> bool:
        words = filter(self.markers.tokens.is_word, clause.places[:8])
        return all(self.markers.has(at, "coordinator", "contrast", "adverb") for at in words)

    def _subject_start(self, at: int, waiting: Clause) -> int:
        """Return where the main clause begins in "if it rains the driver shall"."""
        markers = self.markers
        if markers.language.word_order == "subject_first" and self._is_empty(waiting):
            for place in reversed(self.current.places[2:][-12:]):
                opens = markers.has(place, "determiner", "negative_subject", "pronoun", "person")
                if opens and not markers.has(place - 1, "stop", "preposition"):
                    return place
        return at

    def _introduces(self, clause: Clause) -> bool:
        """Return whether a clause has its own verb that takes "that": "the rule says that"."""
        line = self.current.ancestry()
        below = line[line.index(clause) - 1]
        return below.kind in ("subordinate", "purpose", "question") and not self._is_empty(clause)

    def _verb_follows(self, at: int) -> bool:
        """Return whether a later verb could belong to the outer clause."""
        markers = self.markers
        for later in range(at + 1, min(at + LOOKAHEAD, len(self.words))):
            if later in markers.openers or self.words[later] in (";", ":"):
                return False
            if later in markers.conjunctions and self.words[later - 1] == ",":
                return False
            if later in markers.verbs:
                return markers.conjunctions.isdisjoint(range(max(at, later - 4), later))
        return False


class LateVerbReader(ClauseReader):
    """For German, where commas are reliable and a dependent clause ends with its verb."""

    def comma(self, at: int) -> None:
        markers, clause = self.markers, self.current
        if not clause.places or (
            clause.places[0] in markers.openers and markers.has(at - 1, "before_clause")
        ):
            return  # "es sei denn, ..."
        is_complete = markers.tokens.written(at - 1)[:1].islower() and len(clause.places) > 1
        if is_complete and clause.verb is None:
            clause.verb = at - 1
        opener = markers.openers.get(at + 1)
        if opener == "complement":
            # This comma closes a clause, so the infinitive belongs to the clause that resumes.
            del markers.openers[at + 1]
        elif opener:
            return
        resumes = at + 1 in markers.verbs or markers.has(at + 1, "resumption")
        has_verb = clause.verb not in (None, clause.places[0])
        outer = clause.outer()
        if resumes and markers.tokens.is_word(at + 2) and at + 2 not in markers.openers:
            self.current = outer[-1]
        elif is_complete or has_verb or clause.kind == "exception":
            self.current = next((c for c in outer if c.verb is None), outer[-1])

    def verb(self, at: int) -> None:
        markers = self.markers
        if self.current.outer():
            self.current.verb = at
            return
        # "... geprüft werden müssen": verbs at the end of a main clause are infinitives.
        is_last = (
            not markers.tokens.is_word(at + 1)
            or at + 1 in markers.conjunctions
            or at + 1 in markers.verbs
        )
        if self.current.verb is None or not is_last or at - 1 in markers.separators:
            self.take_verb(at)


class Parse:
    """The tokens and clauses of one sentence, with helpers to query them."""

    def __init__(self, text: str, language: Language) -> None:
        self.language = language
        self.tokens = language.tokens(text)
        self.words = self.tokens.words
        self._cues: dict[str, set[int]] = {}

    @cached_property
    def clauses(self) -> list[Clause]:
        """The clause of each token."""
        reader = LateVerbReader if self.language.word_order == "verb_last" else EarlyVerbReader
        return reader(ClauseMarkers(self.tokens, self.language)).read()

    @cached_property
    def negations(self) -> list[int]:
        """The places of the words that could negate a force."""
        words = self.language["negation"].whole | self.language["negative_subject"].whole
        found = [at for at, word in enumerate(self.words) if word in words]
        return [at for at in found if at not in self.cue("not_negation")]

    @cached_property
    def _extents(self) -> dict[Clause, tuple[int, int]]:
        extents: dict[Clause, tuple[int, int]] = {}
        for at, own in enumerate(self.clauses):
            for clause in own.ancestry():
                extents[clause] = (extents.get(clause, (at,))[0], at)
        return extents

    def is_in_capitals(self, at: int) -> bool:
        """Return whether a word is marked as a key word by capitals: "Clients MAY"."""
        return self.tokens.written(at).isupper() and not self.tokens.text.isupper()

    def text_of(self, places: list[int]) -> str:
        return self.tokens.text[slice(*self.trimmed(places[0], places[-1]))] if places else ""

    def is_separator(self, at: int) -> bool:
        return self.words[at] == "," or self.has(at, "coordinator", "contrast")

    def cue(self, name: str) -> set[int]:
        """Return the places of the words that the phrase list `name` matches."""
        if name not in self._cues:
            self._cues[name] = self.language.cue(name).places(self.tokens, self.clauses)
        return self._cues[name]

    def has(self, at: int, *classes: str) -> bool:
        return not self.language.classes_of(self.tokens.at(at)).isdisjoint(classes)

    def any_of(self, places: Iterable[int], *classes: str) -> bool:
        return any(self.has(at, *classes) for at in places)

    def all_of(self, places: Iterable[int], *classes: str) -> bool:
        return all(self.has(at, *classes) for at in places)

    def words_before(self, at: int) -> list[int]:
        """Return the places of the words before `at` in the same clause."""
        return [p for p in self.clauses[at].places if p < at and self.tokens.is_word(p)]

    def between(self, first: int, last: int) -> list[int]:
        """Return the places between `first` and `last` that are in the clause of `last`."""
        return [place for place in self.clauses[last].places if first < place < last]

    def extent(self, clause: Clause) -> tuple[int, int]:
        """Return the first and last place of a clause, including its dependent clauses."""
        return self._extents[clause]

    def trimmed(self, first: int, last: int) -> tuple[int, int]:
        """Return the character span of some tokens, without outer punctuation and conjunctions."""
        while first <= last and self._is_trimmed(first, '("§'):
            first += 1
        while first <= last and self._is_trimmed(last, ')"'):
            last -= 1
        if first > last:
            return 0, 0
        start, end = self.tokens.spans[first][0], self.tokens.spans[last][1]
        # Signs such as % are not tokens, but belong to the word before them.
        following = self.tokens.spans[last + 1][0] if self.tokens.at(last + 1) else None
        return start, end + len(self.tokens.text[end:following].rstrip("*_ \t\r\n"))

    def _is_trimmed(self, at: int, kept: str) -> bool:
        if self.tokens.is_word(at):
            return self.has(at, "coordinator", "contrast")
        return self.words[at] not in kept

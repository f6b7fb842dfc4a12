"""A sentence's clauses, found from its marks, conjunctions and finite verbs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from sqa_prompts.forces.language import Language
from sqa_prompts.forces.phrases import Tokens

# The words by which a sentence is cut into clauses.

# The lists of words that open a clause. Of two matches of one length the earlier list's wins.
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


class Landmarks:
    def __init__(self, tokens: Tokens, language: Language) -> None:
        self.tokens, self.language = tokens, language
        self.openers: dict[int, str] = {}
        opening_words = self._find_openers()
        self.conjunctions = self._places(language["coordinator"].whole | language["contrast"].whole)
        self.conjunctions -= opening_words  # "so that", "whether or not"
        self.joints = self.conjunctions | self._places(frozenset(","))
        self.modals = self._places(language["modal"].whole)
        self.verbs = set(filter(self._is_finite, self._places(language.finite)))

    @cached_property
    def verbless(self) -> set[int]:
        """The openers whose clause can have no verb: "vehicles other than forklifts | may"."""
        return self.language.cue("takes_noun").places(self.tokens)

    def has(self, at: int, *classes: str) -> bool:
        return not self.language.classes_of(self.tokens.at(at)).isdisjoint(classes)

    def before_adverbs(self, at: int) -> int:
        """The place of the last word before `at` that is no adverb."""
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


DEEPEST = 12
LOOKAHEAD = 60  # words


@dataclass(eq=False)
class Clause:
    kind: str  # main, aside (in brackets), or one of landmarks.OPENERS
    parent: "Clause | None" = None
    places: list[int] = field(default_factory=list)  # its own words, without its children's
    verb: int | None = None  # its modal or auxiliary; other verbs are not known
    sibling: "Clause | None" = None  # the clause that it is joined to by "and" or "but"

    def within(self, *kinds: str) -> bool:
        return self.kind in kinds or (self.parent is not None and self.parent.within(*kinds))

    def line(self) -> list["Clause"]:
        """Itself and the clauses above it."""
        return [self, *self.parent.line()] if self.parent else [self]

    def outer(self) -> list["Clause"]:
        """The clauses that can go on when this one ends, the nearest first."""
        return [self.parent, *self.parent.outer()] if self.parent and self.kind != "aside" else []


class ClauseReader(ABC):
    """One pass from left to right. Where a dependent clause ends is a matter of word order."""

    def __init__(self, marks: Landmarks) -> None:
        self.marks, self.words = marks, marks.tokens.words
        self.clauses: list[Clause] = []
        self.current = Clause("main")

    def read(self) -> list[Clause]:
        """The clause of each token."""
        dashes = [at for at, word in enumerate(self.words) if word == "—"]
        opening, closing = dashes if len(dashes) == 2 else (-1, -1)
        for at, word in enumerate(self.words):
            if word == "(" or at == opening:
                self._open("aside")
            elif word in (";", ":", "|", "—") and not self.current.within("aside"):
                self.current = Clause("main")
            elif word == "," and self.current.outer():
                self.comma(at)
            elif at in self.marks.openers:
                self._open(self.marks.openers[at])
            elif self.current.verb is not None and word in self.marks.language["contrast"]:
                self.join(at)
            if at in self.marks.verbs:
                self.verb(at)
            self.current.places.append(at)
            self.clauses.append(self.current)
            if word == ")" or at == closing:
                aside = next((c for c in self.current.line() if c.kind == "aside"), None)
                self.current = aside.parent if aside and aside.parent else self.current
        return self.clauses

    @abstractmethod
    def comma(self, at: int) -> None:
        """End the dependent clause, if this comma does."""

    @abstractmethod
    def verb(self, at: int) -> None:
        """Give a finite verb to its clause."""

    def take_verb(self, at: int) -> None:
        """A second verb after "and" or a comma begins a second clause."""
        clause = self.current
        if clause.verb is not None:
            joints = self.joints_after_verb(LOOKAHEAD)
            if not joints:
                return
            marked = [p for p in joints if self.words[p] == "," and p + 1 in joints]
            self.join(marked[-1] if marked and at - joints[-1] > 1 else joints[-1])
        self.current.verb = at

    def joints_after_verb(self, words: int) -> list[int]:
        verb = -1 if self.current.verb is None else self.current.verb
        return [p for p in self.current.places[-words:] if p > verb and p in self.marks.joints]

    def join(self, at: int) -> None:
        """Start a clause of the same rank at `at`."""
        self.move(at, Clause(self.current.kind, self.current.parent, sibling=self.current))

    def move(self, at: int, clause: Clause) -> None:
        """Go on in `clause`, and hand it the words from `at` on."""
        old, self.current = self.current, clause
        for place in range(at, len(self.clauses)):
            if self.clauses[place] is old:
                old.places.pop()
                clause.places.append(place)
                self.clauses[place] = clause
            elif self.clauses[place].parent is old:
                self.clauses[place].parent = clause

    def _open(self, kind: str) -> None:
        if len(self.current.line()) < DEEPEST:
            self.current = Clause(kind, self.current)


# Clauses in English and Norwegian, where a dependent clause often ends without a comma.


class EarlyVerbs(ClauseReader):
    def comma(self, at: int) -> None:
        opener, clause = self.marks.openers.get(at + 1), self.current
        # "so that, if it leaks, ..." and "if the pump, which is old, ..." go on afterwards.
        is_bare = len(clause.places) <= 2 and clause.kind in ("subordinate", "purpose", "relative")
        interrupts = clause.verb is None and (opener == "relative" or (opener and is_bare))
        if not interrupts and not self._lists_on(at):
            outer = clause.outer()
            is_inset = self.marks.tokens.at(clause.places[0] - 1) == "," if clause.places else False
            resumes = (
                is_inset and outer[0].verb is None and outer[0].kind in ("subordinate", "purpose")
            )
            self.current = outer[0] if resumes else outer[-1]

    def verb(self, at: int) -> None:
        clause = self.current
        if clause.outer() and clause.places and self.marks.before_adverbs(at) > clause.places[0]:
            self._leave_dependent(at)
        self.take_verb(at)

    def _lists_on(self, at: int) -> bool:
        """Whether a comma parts the members of a series, as in "if oil, gas or water leaks"."""
        marks = self.marks
        if marks.has(at + 1, "negation"):
            return False
        for joint in range(at + 1, at + 9):
            if joint in marks.verbs or joint in marks.openers:
                return False
            if joint in marks.conjunctions:
                break
        else:
            return False
        rest = range(joint, min(at + LOOKAHEAD, len(self.words)))
        if self.current.outer()[-1].verb is not None:
            return joint > at + 1 and marks.modals.isdisjoint(rest)
        comma = next((place for place in rest if self.words[place] == ","), None)
        return comma is not None and marks.modals.isdisjoint(range(joint, comma))

    def _leave_dependent(self, at: int) -> None:
        """End a dependent clause at a verb that is not its own: "staff who weld | shall"."""
        marks, clause, outer = self.marks, self.current, self.current.outer()
        before = marks.before_adverbs(at)
        joints = self.joints_after_verb(8)
        if outer[-1].verb is not None and joints:
            is_bare = clause.verb is None and joints[-1] == before  # "before eating | and are"
            is_new_rule = at in marks.modals and clause.verb not in marks.modals
            if marks.has(at, "weak_modal") and (joints[-1] != before or before - 1 == clause.verb):
                is_new_rule = False  # "that staff and guests can", "who are or may be"
            if is_bare or (is_new_rule and clause.kind != "subordinate"):
                self.move(joints[-1], outer[-1])
                return
        waiting = next((c for c in outer if c.verb is None), None)
        if waiting is None or before in marks.joints:
            return
        if self._is_waited_for(at, waiting, bool(joints)):
            if (
                not self._verb_follows(at)
                and outer[-1].verb is None
                and not self._introduces(outer[-1])
            ):
                waiting = outer[-1]
            self.move(self._subject_start(at, waiting), waiting)

    def _is_waited_for(self, at: int, waiting: Clause, joined: bool) -> bool:
        clause = self.current
        if clause.verb is not None:
            return not joined or not self._verb_follows(at)
        if self._verb_follows(at) or self._introduces(waiting):
            return False
        if clause.kind in ("relative", "time"):
            return True
        if self._is_empty(waiting) and clause.kind != "question":
            return "," not in self.words[at : at + LOOKAHEAD]
        return self.marks.has(at, "binding") or clause.places[0] in self.marks.verbless

    def _is_empty(self, clause: Clause) -> bool:
        words = filter(self.marks.tokens.is_word, clause.places[:8])
        return all(self.marks.has(at, "coordinator", "contrast", "adverb") for at in words)

    def _subject_start(self, at: int, waiting: Clause) -> int:
        """Where the main clause begins in "if it rains the driver shall"."""
        marks = self.marks
        if marks.language.word_order == "subject_first" and self._is_empty(waiting):
            for place in reversed(self.current.places[2:][-12:]):
                opens = marks.has(place, "determiner", "negative_subject", "pronoun", "person")
                if opens and not marks.has(place - 1, "stop", "preposition"):
                    return place
        return at

    def _introduces(self, clause: Clause) -> bool:
        """Whether a clause has a verb of its own that takes "that": "the rule says that"."""
        line = self.current.line()
        below = line[line.index(clause) - 1]
        return below.kind in ("subordinate", "purpose", "question") and not self._is_empty(clause)

    def _verb_follows(self, at: int) -> bool:
        """Whether a later verb could be that of the clause above."""
        marks = self.marks
        for later in range(at + 1, min(at + LOOKAHEAD, len(self.words))):
            if later in marks.openers or self.words[later] in (";", ":"):
                return False
            if later in marks.conjunctions and self.words[later - 1] == ",":
                return False
            if later in marks.verbs:
                return marks.conjunctions.isdisjoint(range(max(at, later - 4), later))
        return False


# Clauses in German, where commas are reliable and a dependent clause ends in its verb.


class LateVerbs(ClauseReader):
    def comma(self, at: int) -> None:
        marks, clause = self.marks, self.current
        if not clause.places or (
            clause.places[0] in marks.openers and marks.has(at - 1, "before_clause")
        ):
            return  # "es sei denn, ..."
        is_complete = marks.tokens.written(at - 1)[:1].islower() and len(clause.places) > 1
        if is_complete and clause.verb is None:
            clause.verb = at - 1
        opener = marks.openers.get(at + 1)
        if opener == "complement":
            # This comma closes a clause, so the infinitive is that of the clause that goes on.
            del marks.openers[at + 1]
        elif opener:
            return
        resumes = at + 1 in marks.verbs or marks.has(at + 1, "resumption")
        has_verb = clause.verb not in (None, clause.places[0])
        outer = clause.outer()
        if resumes and marks.tokens.is_word(at + 2) and at + 2 not in marks.openers:
            self.current = outer[-1]
        elif is_complete or has_verb or clause.kind == "exception":
            self.current = next((c for c in outer if c.verb is None), outer[-1])

    def verb(self, at: int) -> None:
        marks = self.marks
        if self.current.outer():
            self.current.verb = at
            return
        # "... geprüft werden müssen": verbs at the end of a main clause are infinitives.
        is_last = (
            not marks.tokens.is_word(at + 1)
            or at + 1 in marks.conjunctions
            or at + 1 in marks.verbs
        )
        if self.current.verb is None or not is_last or at - 1 in marks.joints:
            self.take_verb(at)


# A sentence taken apart, as the rules of negation and permission need it.


class Parse:
    def __init__(self, text: str, language: Language) -> None:
        self.language = language
        self.tokens = language.tokens(text)
        self.words = self.tokens.words
        self._cues: dict[str, set[int]] = {}

    @cached_property
    def clauses(self) -> list[Clause]:
        """The clause of each token."""
        reader = LateVerbs if self.language.word_order == "verb_last" else EarlyVerbs
        return reader(Landmarks(self.tokens, self.language)).read()

    @cached_property
    def negations(self) -> list[int]:
        """The places of the words that could deny a force."""
        words = self.language["negation"].whole | self.language["negative_subject"].whole
        found = [at for at, word in enumerate(self.words) if word in words]
        return [at for at in found if at not in self.cue("not_negation")]

    @cached_property
    def _extents(self) -> dict[Clause, tuple[int, int]]:
        extents: dict[Clause, tuple[int, int]] = {}
        for at, own in enumerate(self.clauses):
            for clause in own.line():
                extents[clause] = (extents.get(clause, (at,))[0], at)
        return extents

    def is_in_capitals(self, at: int) -> bool:
        """Whether a word is marked as a key word: "Clients MAY"."""
        return self.tokens.written(at).isupper() and not self.tokens.text.isupper()

    def text_of(self, places: list[int]) -> str:
        return self.tokens.text[slice(*self.trimmed(places[0], places[-1]))] if places else ""

    def is_joint(self, at: int) -> bool:
        return self.words[at] == "," or self.has(at, "coordinator", "contrast")

    def cue(self, name: str) -> set[int]:
        """The places of the words that the list `name` finds."""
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
        """The words of its own clause before `at`."""
        return [p for p in self.clauses[at].places if p < at and self.tokens.is_word(p)]

    def between(self, first: int, last: int) -> list[int]:
        """The tokens between two places that are in the clause of the second."""
        return [place for place in self.clauses[last].places if first < place < last]

    def extent(self, clause: Clause) -> tuple[int, int]:
        """The first and last token of a clause with those that depend on it."""
        return self._extents[clause]

    def trimmed(self, first: int, last: int) -> tuple[int, int]:
        """The characters from `first` to `last`, less marks and conjunctions at either end."""
        while first <= last and self._is_loose(first, '("§'):
            first += 1
        while first <= last and self._is_loose(last, ')"'):
            last -= 1
        if first > last:
            return 0, 0
        start, end = self.tokens.spans[first][0], self.tokens.spans[last][1]
        # Signs such as % are no tokens, but belong to the word before them.
        following = self.tokens.spans[last + 1][0] if self.tokens.at(last + 1) else None
        return start, end + len(self.tokens.text[end:following].rstrip("*_ \t\r\n"))

    def _is_loose(self, at: int, kept: str) -> bool:
        if self.tokens.is_word(at):
            return self.has(at, "coordinator", "contrast")
        return self.words[at] not in kept

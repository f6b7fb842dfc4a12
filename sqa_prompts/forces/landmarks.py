"""The words by which a sentence is cut into clauses."""

from functools import cached_property

from sqa_prompts.forces.language import Language
from sqa_prompts.forces.tokens import Tokens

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

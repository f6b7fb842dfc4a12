"""One language's word lists, ready for use."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from sqa_prompts.forces.force import SENSES
from sqa_prompts.forces.matching import Phrases
from sqa_prompts.forces.phrases import Notation, Phrase, Words
from sqa_prompts.forces.tokens import Tokens, fold, tokenise

# Lists of phrases other than words of force; docs/words.md says what each is for.
_NAMING = ("none", "definition")
_DENYING = ("not_negation", "negative_opening", "negative_object", "refraining", "restriction")
_OPENING = ("condition", "time", "exception", "purpose", "question", "subordinate", "relative")
_CLAUSES = ("complement", "not_subordinate", "takes_clause", "takes_noun")
_PHRASES = ("condition_phrase", "exception_phrase")
_LEAVE = ("permits_surely", "happens_surely", "permits", "happens", "acts")
_ACROSS = ("exception_sentence", "points_ahead", "points_back")
CUES = (*_NAMING, *_DENYING, *_OPENING, *_CLAUSES, *_PHRASES, *_LEAVE, *_ACROSS)

# Classes of words that the grammar itself asks for. A language may lack any, and have others.
_TERMS = ("stop", "force", "particle", "infix")
_SPLITTING = ("abbreviation", "final_abbreviation", "month", "lettered")
_VERBS = (
    "modal",
    "binding",
    "weak_modal",
    "auxiliary",
    "filler",
    "passive",
    "says",
    "verb_or_noun",
)
_ADVERBS = ("adverb", "negation", "negative_subject", "infinitive_marker")
_LINKS = ("coordinator", "contrast", "preposition", "that", "resumption", "before_clause")
_SUBJECTS = ("determiner", "pronoun", "person", "empty_subject", "agent", "modifier")
CLASSES = (*_TERMS, *_SPLITTING, *_VERBS, *_ADVERBS, *_LINKS, *_SUBJECTS)

SETTINGS = ("stemmer", "letters", "word_order", "compounds")
ALIASES = {"nb": "no", "nn": "no"}
WORD_ORDERS = ("subject_first", "verb_second", "verb_last")


class Language:
    def __init__(self, code: str, lists: Mapping[str, Any]) -> None:
        self.code = code
        self.lists = lists
        self.word_order: str = lists.get("word_order", "subject_first")
        self.contractions: Mapping[str, str] = lists.get("contractions", {})
        self.added: frozenset[str] = frozenset(lists.get("added", ()))  # a user's own phrases
        self.classes = {name: Words(()) for name in CLASSES}
        for name, words in lists.get("words", {}).items():
            self.classes[name] = Words(fold(words).split())
        self.finite = self["modal"].whole | self["auxiliary"].whole
        self.notation = Notation(self.classes, self.contractions)
        self._adverbs = Words(self["adverb"].listed | self["negation"].listed)
        self.classes_of = lru_cache(maxsize=20_000)(self._classes_of)
        self._cues: dict[tuple[str, ...], Phrases] = {}

    def _classes_of(self, word: str) -> frozenset[str]:
        return frozenset(name for name in CLASSES if word in self.classes[name])

    def __getitem__(self, name: str) -> Words:
        return self.classes[name]

    def tokens(self, text: str) -> Tokens:
        return tokenise(text, self.contractions)

    def sections(self, name: str) -> tuple[tuple[str, Mapping[Any, Any]], ...]:
        """Each overlay's file name and its section for another stage, such as `guard`, unread."""
        return self.lists.get(name, ())

    def cue(self, *names: str) -> Phrases:
        if names not in self._cues:
            self._cues[names] = self._phrases(*names)
        return self._cues[names]

    @cached_property
    def forces(self) -> Phrases:
        return self._phrases(*SENSES)

    @cached_property
    def known(self) -> frozenset[str]:
        """The words by which the language is recognised."""
        own = [words.whole for name, words in self.classes.items() if "abbreviation" not in name]
        plain = (
            word
            for sense in SENSES
            for phrase in self.lists.get(sense, ())
            for word in fold(phrase).replace("|", " ").split()
            if word.isalpha()
        )
        return self.finite.union(*own, plain, self.contractions)

    def _phrases(self, *names: str) -> Phrases:
        phrases = (
            self.notation.phrase(p, name) for name in names for p in self.lists.get(name, ())
        )
        return self.index(phrases)

    def index(self, phrases: Iterable[Phrase]) -> Phrases:
        return Phrases(phrases, self._adverbs, self.classes.get("finite", self["modal"]).whole)

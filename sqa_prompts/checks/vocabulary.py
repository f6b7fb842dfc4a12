"""The words that a response shares with its question and passages."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from rcd_io.text import read_packaged
from sqa_prompts.forces import FORCES, Lexicon, Provision
from sqa_prompts.forces.language import Language, Scanner, TermReader
from sqa_prompts.forces.lexicon import BUILT_IN, language_for
from sqa_prompts.forces.phrases import Scan, fold
from sqa_prompts.forces.quantities import quantity_words
from sqa_prompts.forces.relevance import Matcher, synonyms
from sqa_prompts.forces.wordlists import mapping, merged_section, phrase_list, require_known

# The word lists for answers: the built-in ones, and a company's `answers:` sections.

BY_FORCE = ("adjectives", "nouns", "verbs", "hedges", "hints")
_UNSCANNED = ("asides", "fillers", "labels", "light_verbs", "negative_prefixes")


class Wording(Scanner):
    def __init__(self, language: Language) -> None:
        self.language, code = language, language.code
        packaged = read_packaged(__file__, f"words/{code}.yaml") if code in BUILT_IN else {}
        lists = merged_section(language, "answers", self._read(packaged, code), self._read)
        super().__init__(language, {name: lists[name] for name in lists if name not in _UNSCANNED})
        self.listed: dict[str, list[str]] = defaultdict(list, lists)
        self._numbers = quantity_words(language).numbers
        self._terms: dict[str, frozenset[str]] = {}
        self._stems = TermReader(language)
        self.terms_of = lru_cache(maxsize=50_000)(self._read_terms)

    def _read(self, section: Mapping[str, Any], where: str) -> dict[str, list[str]]:
        """Validate a section, and return each list under its full name: "nouns.obligation"."""
        lists = {}
        for key, value in section.items():
            require_known(key, read_packaged(__file__, "words/en.yaml"), where)
            place = f"{where}.{key}"
            if key in BY_FORCE:
                for force, phrases in mapping(value, place).items():
                    require_known(force, FORCES, place)
                    lists[f"{key}.{force}"] = phrase_list(
                        phrases, self.language, f"{place}.{force}"
                    )
            else:
                lists[key] = phrase_list(value, self.language, place)
        return lists

    def terms(self, name: str) -> frozenset[str]:
        """The terms of one list."""
        if name not in self._terms:
            self._terms[name] = frozenset(self._stems.of(" , ".join(self.listed[name])))
        return self._terms[name]

    def _read_terms(self, word: str) -> tuple[str, ...]:
        if number := self._numbers.get(fold(word)):
            return (f"{number:g}",)
        return tuple(
            f"{self._numbers[t]:g}" if t in self._numbers else t for t in self._stems.of(word)
        )


def wording_of(lexicon: Lexicon, code: str) -> Wording:
    return _wording(language_for(lexicon, code))


def require_valid(lexicon: Lexicon) -> None:
    """So that a slip in one language's lists does not wait for a response in that language."""
    for language in (language_for(lexicon, code) for code in lexicon.languages):
        if language.sections("answers") or language.sections("quantities"):
            _wording(language)


_wording = lru_cache(maxsize=32)(Wording)


VocabularyTerms = frozenset[str]


class Vocabulary:
    """The terms of one question and its passages, and a response's words in those terms."""

    def __init__(
        self, question: str, passages: Sequence[str], lexicon: Lexicon, wording: Wording
    ) -> None:
        self.wording = wording
        self.lexicon = lexicon
        self._matcher = Matcher(lexicon, wording.language.code)
        self._synonyms = synonyms(lexicon, wording.language.code)
        self.known = self.own(*passages)
        self._asides = wording.terms("asides")
        self._fillers = wording.terms("fillers") | {"1"}  # as in "wear one"
        self._kin: dict[str, VocabularyTerms] = {}
        self._by_piece: dict[str, list[str]] = {}
        for term in self.known | self.own(question):
            for piece in _pieces(term):
                self._by_piece.setdefault(piece, []).append(term)
        self.asked = self.content(question)

    def own(self, *texts: str) -> VocabularyTerms:
        return frozenset(self.in_order(" ".join(texts)))

    def in_order(self, text: str) -> list[str]:
        return [term for word in text.split() for term in self.wording.terms_of(word)]

    def content(self, *texts: str) -> VocabularyTerms:
        """Without the words by which an answer speaks of the rules themselves."""
        terms = self.own(*texts) - self._fillers
        asides = terms & self._asides
        return terms - (asides - self.among(asides, self.known))

    def unknown(self, *texts: str) -> VocabularyTerms:
        """The content that is in neither the question nor the passages."""
        terms = self.content(*texts)
        return terms - self.among(terms, self.known | self.asked)

    def kin(self, term: str) -> VocabularyTerms:
        """`term`, and its other forms in the question and the passages."""
        if term not in self._kin:
            near = {other for piece in _pieces(term) for other in self._by_piece.get(piece, ())}
            alike = (other for other in near if self._is_alike(term, other))
            self._kin[term] = frozenset((term, *alike, *self._synonyms.get(term, ())))
        return self._kin[term]

    def _is_alike(self, term: str, other: str) -> bool:
        short, long = sorted((term, other), key=len)
        is_close = len(short) > 5 and long.startswith(short[:-1])  # "explain" and "explan"
        return is_close or self._matcher.likeness(term, {other}) > 0

    def among(self, terms: Iterable[str], others: VocabularyTerms) -> VocabularyTerms:
        """Those of `terms` that are a form of one of `others`."""
        return frozenset(term for term in terms if not self.kin(term).isdisjoint(others))

    def covered(self, wanted: VocabularyTerms, terms: Iterable[str]) -> VocabularyTerms:
        """Those of `wanted` that one of `terms` is a form of."""
        return wanted & frozenset().union(*map(self.kin, terms))


def _pieces(term: str) -> set[str]:
    """Any two forms of a word have four letters in a row in common."""
    return {term[at : at + 4] for at in range(min(len(term), 40) - 3)} if term.isalpha() else set()


# Provisions, with the words by which a claim is known to restate one of them.


class Rule:
    def __init__(self, provision: Provision, fit: float, vocabulary: Vocabulary) -> None:
        self.provision = provision
        self.force = provision.force
        self.fit = fit  # to the question, where the governing provision has 1
        self.vocabulary = vocabulary
        self.clause = provision.sentence.text[slice(*provision.modal.clause)]
        self.subject = vocabulary.own(provision.subject, provision.antecedent)
        self.approvals = _approvals(provision, vocabulary.wording)
        terms = self.approvals if self.force == "permission" else ()
        self.conditions = vocabulary.own(*provision.conditions, *terms)
        self.exceptions = vocabulary.own(*provision.exceptions)
        self.terms = vocabulary.own(self.clause, *provision.items).union(
            self.subject, self.conditions, self.exceptions
        )
        # In "Gloves are recommended" the subject is all that there is.
        action = vocabulary.own(provision.action, *provision.items)
        self.action = (action - self.conditions - self.exceptions) or self.subject or self.terms

    def covered(self, terms: Iterable[str]) -> VocabularyTerms:
        """Its own terms that one of `terms` is a form of."""
        return self.vocabulary.covered(self.terms, terms)

    def has_verb(self, terms: Iterable[str]) -> bool:
        return bool(self.vocabulary.covered(self.verb, terms))

    @cached_property
    def text(self) -> str:
        parts = (*self.provision.conditions, *self.provision.items, *self.provision.exceptions)
        return "; ".join([self.clause, *(part for part in parts if part not in self.clause)])

    @cached_property
    def scan(self) -> Scan:
        return self.vocabulary.wording.scan(self.text)

    @cached_property
    def is_restricted(self) -> bool:
        """Whether it is a "may only", which binds."""
        return self.provision.modal.restricted or (
            self.force == "permission" and self.scan.has("only")
        )

    @cached_property
    def is_matter_of_fact(self) -> bool:
        """Whether it reads as a fact, as "Tolls are reimbursed" does."""
        return self.vocabulary.wording.scan(self.provision.modal.words).has("matter_of_fact")

    @cached_property
    def restriction(self) -> str:
        """The "only a nurse" or "only with a permit" of a "may only"."""
        if not self.is_restricted or not self.scan.has("only"):
            return ""
        start = self.scan.tokens.spans[self.scan["only"][0][0]][0]
        modal = self.provision.modal.start - self.provision.modal.clause[0]
        return self.clause[start : modal if start < modal else None].strip(" .")

    @cached_property
    def verb(self) -> VocabularyTerms:
        """The term of what is to be done, as far as word order tells."""
        terms = [t for t in self.vocabulary.in_order(self.provision.action) if t in self.action]
        is_last = self.vocabulary.wording.language.word_order == "verb_last"
        return frozenset(terms[-1:] if is_last else terms[:1]) or self.action


def _approvals(provision: Provision, wording: Wording) -> list[str]:
    """The terms of a permission or a ban that are no clause: "with the owner's consent"."""
    has_clause = provision.conditions or provision.exceptions
    if has_clause or provision.force not in ("permission", "prohibition"):
        return []
    scan = wording.scan(provision.action)
    return [scan.text(range(first, last + 1)) for first, last in scan["approvals"][-1:]]

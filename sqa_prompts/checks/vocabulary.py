"""The word lists of the check, and the terms by which texts are compared.

A term is a stemmed content word or a number. Two terms match if one is a variant of the other:
another form of the word, a synonym, or a part of a compound.
"""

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

Terms = frozenset[str]

# The keys that hold one list for each force.
BY_FORCE = ("adjectives", "nouns", "verbs", "hedges", "hints")
# The lists that are used as sets of words, and are not searched for in a text.
_UNSCANNED = ("asides", "fillers", "labels", "light_verbs", "negative_prefixes")


class AnswerWords(Scanner):
    """The word lists for responses: the built-in ones and the user's `answers:` sections."""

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
        """Return the terms of the list `name`."""
        if name not in self._terms:
            self._terms[name] = frozenset(self._stems.of(" , ".join(self.listed[name])))
        return self._terms[name]

    def _read_terms(self, word: str) -> tuple[str, ...]:
        if number := self._numbers.get(fold(word)):
            return (f"{number:g}",)
        return tuple(
            f"{self._numbers[t]:g}" if t in self._numbers else t for t in self._stems.of(word)
        )


def answer_words(lexicon: Lexicon, code: str) -> AnswerWords:
    return _answer_words(language_for(lexicon, code))


def require_valid(lexicon: Lexicon) -> None:
    """Raise InputError for a mistake in the user's lists, in any language."""
    for language in (language_for(lexicon, code) for code in lexicon.languages):
        if language.sections("answers") or language.sections("quantities"):
            _answer_words(language)


_answer_words = lru_cache(maxsize=32)(AnswerWords)


class Vocabulary:
    """Compares terms for one question and its passages.

    `known` has the terms of the passages, and `asked` the content terms of the question.
    """

    def __init__(
        self, question: str, passages: Sequence[str], lexicon: Lexicon, lists: AnswerWords
    ) -> None:
        self.lists, self.language = lists, lists.language
        self.lexicon = lexicon
        self._matcher = Matcher(lexicon, lists.language.code)
        self._synonyms = synonyms(lexicon, lists.language.code)
        self.known = self.terms(*passages)
        self._asides = lists.terms("asides")
        self._fillers = lists.terms("fillers") | {"1"}  # as in "wear one"
        self._variants: dict[str, Terms] = {}
        self._by_piece: dict[str, list[str]] = {}
        for term in self.known | self.terms(question):
            for piece in _pieces(term):
                self._by_piece.setdefault(piece, []).append(term)
        self.asked = self.content(question)

    def terms(self, *texts: str) -> Terms:
        return frozenset(self.in_order(" ".join(texts)))

    def in_order(self, text: str) -> list[str]:
        return [term for word in text.split() for term in self.lists.terms_of(word)]

    def content(self, *texts: str) -> Terms:
        """Return the terms, without fillers and words about the rules such as "policy"."""
        terms = self.terms(*texts) - self._fillers
        asides = terms & self._asides
        return terms - self.without(asides, self.known)

    def unknown(self, *texts: str) -> Terms:
        """Return the content terms that are in neither the question nor the passages."""
        terms = self.content(*texts)
        return self.without(terms, self.known | self.asked)

    def variants(self, term: str) -> Terms:
        """Return `term`, its synonyms, and its other forms in the question and passages."""
        if term not in self._variants:
            near = {other for piece in _pieces(term) for other in self._by_piece.get(piece, ())}
            alike = (other for other in near if self._is_alike(term, other))
            self._variants[term] = frozenset((term, *alike, *self._synonyms.get(term, ())))
        return self._variants[term]

    def _is_alike(self, term: str, other: str) -> bool:
        short, long = sorted((term, other), key=len)
        is_close = len(short) > 5 and long.startswith(short[:-1])  # "explain" and "explan"
        return is_close or self._matcher.likeness(term, {other}) > 0

    def among(self, terms: Iterable[str], others: Terms) -> Terms:
        """Return those of `terms` that are a variant of one of `others`."""
        return frozenset(term for term in terms if not self.variants(term).isdisjoint(others))

    def without(self, terms: Terms, others: Terms) -> Terms:
        """Return those of `terms` that are not a variant of any of `others`."""
        return terms - self.among(terms, others)

    def covered(self, wanted: Terms, terms: Iterable[str]) -> Terms:
        """Return those of `wanted` that are a variant of one of `terms`."""
        return wanted & frozenset().union(*map(self.variants, terms))


def _pieces(term: str) -> set[str]:
    """Return the runs of four letters in a term. Two forms of a word always share one."""
    return {term[at : at + 4] for at in range(min(len(term), 40) - 3)} if term.isalpha() else set()


class Rule:
    """A provision with the terms of its parts, for comparison with a response."""

    def __init__(self, provision: Provision, fit: float, vocabulary: Vocabulary) -> None:
        self.provision = provision
        self.force = provision.force
        self.fit = fit  # how well it fits the question; the governing provision has 1
        self.vocabulary = vocabulary
        self.clause = provision.sentence.text[slice(*provision.modal.clause)]
        self.subject = vocabulary.terms(provision.subject, provision.antecedent)
        self.approvals = _approvals(provision, vocabulary.lists)
        terms = self.approvals if self.force == "permission" else ()
        self.conditions = vocabulary.terms(*provision.conditions, *terms)
        self.exceptions = vocabulary.terms(*provision.exceptions)
        self.terms = vocabulary.terms(self.clause, *provision.items).union(
            self.subject, self.conditions, self.exceptions
        )
        # "Gloves are recommended" has no action, so its subject is used.
        action = vocabulary.terms(provision.action, *provision.items)
        self.action = (action - self.conditions - self.exceptions) or self.subject or self.terms

    def covered(self, terms: Iterable[str]) -> Terms:
        """Return the rule's terms that are a variant of one of `terms`."""
        return self.vocabulary.covered(self.terms, terms)

    def has_verb(self, terms: Iterable[str]) -> bool:
        return bool(self.vocabulary.covered(self.verb, terms))

    @cached_property
    def text(self) -> str:
        parts = (*self.provision.conditions, *self.provision.items, *self.provision.exceptions)
        return "; ".join([self.clause, *(part for part in parts if part not in self.clause)])

    @cached_property
    def scan(self) -> Scan:
        return self.vocabulary.lists.scan(self.text)

    @cached_property
    def is_restricted(self) -> bool:
        """Whether it is a "may only", which is binding."""
        return self.provision.modal.restricted or (
            self.force == "permission" and self.scan.has("only")
        )

    @cached_property
    def is_matter_of_fact(self) -> bool:
        """Whether it is worded like a fact, as in "Tolls are reimbursed"."""
        return self.vocabulary.lists.scan(self.provision.modal.words).has("matter_of_fact")

    @cached_property
    def restriction(self) -> str:
        """The restricting words of a "may only", such as "only with a permit"."""
        if not self.is_restricted or not self.scan.has("only"):
            return ""
        start = self.scan.tokens.spans[self.scan["only"][0][0]][0]
        modal = self.provision.modal.start - self.provision.modal.clause[0]
        return self.clause[start : modal if start < modal else None].strip(" .")

    @cached_property
    def verb(self) -> Terms:
        """The term of the action's verb, guessed from the word order."""
        terms = [t for t in self.vocabulary.in_order(self.provision.action) if t in self.action]
        is_last = self.vocabulary.language.word_order == "verb_last"
        return frozenset(terms[-1:] if is_last else terms[:1]) or self.action


def _approvals(provision: Provision, lists: AnswerWords) -> list[str]:
    """Return a condition of a permission or ban that is not a clause: "with consent"."""
    has_clause = provision.conditions or provision.exceptions
    if has_clause or provision.force not in ("permission", "prohibition"):
        return []
    scan = lists.scan(provision.action)
    return [scan.text(range(first, last + 1)) for first, last in scan["approvals"][-1:]]

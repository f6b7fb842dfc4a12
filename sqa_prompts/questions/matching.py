"""Which words a question and a provision share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from sqa_prompts.forces import Lexicon, Provision
from sqa_prompts.forces.lexicon import terms_for
from sqa_prompts.questions.cues import cues_for

_LIKE = 0.6  # what a related word counts for


@dataclass(frozen=True)
class Matcher:
    lexicon: Lexicon
    language: str

    def terms(self, *texts: str) -> set[str]:
        return set(self.lexicon.terms(" , ".join(texts), self.language))

    def likeness(self, term: str, others: set[str]) -> float:
        if term in others:
            return 1
        if not others.isdisjoint(synonyms(self.lexicon, self.language).get(term, ())):
            return _LIKE
        if len(term) < 4:
            return 0
        head = term[:4]  # like words share one's first four letters, which is quick to rule out
        return _LIKE * any(self._like(term, o) for o in others if head in o or o[:4] in term)

    def share(self, terms: set[str], others: set[str]) -> float:
        """The part of `terms` that is among `others`."""
        return sum(self.likeness(term, others) > 0 for term in terms) / max(len(terms), 1)

    def _like(self, term: str, other: str) -> bool:
        """Stemming leaves "evacu" and "evacuat", "heat" and "preheat" apart."""
        short, long = sorted((term, other), key=len)
        if len(short) < 4 or not short.isalpha():
            return False
        if long.startswith(short[:6]) or long.endswith(short):
            return True
        return terms_for(self.lexicon, self.language).akin(term, other)


@lru_cache(maxsize=64)
def synonyms(lexicon: Lexicon, language: str) -> Mapping[str, set[str]]:
    found: dict[str, set[str]] = {}
    for group in cues_for(lexicon, language).synonyms:
        terms = lexicon.terms(group, language)
        for term in terms:
            found.setdefault(term, set()).update(terms)
    return found


def own_words(provision: Provision) -> list[str]:
    clause = provision.sentence.text[slice(*provision.modal.clause)]
    return [clause, provision.subject, *provision.items, *provision.conditions]

"""Other wordings of a question to search with: its typos corrected, and each of its parts."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from sqa_prompts.forces import Lexicon
from sqa_prompts.search.collection import Collection
from sqa_prompts.search.words import any_of

_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]{3,40}(?![\w'’])")
_LONG_WORD = 8  # letters; from here on a word may have two mistakes
_MOST_PARTS, _LEAST_PART_WORDS = 3, 3


class Speller:
    """Corrects words against the documents' own vocabulary."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def corrected(self, question: str, language: str, is_word: Callable[[str], bool]) -> str:
        """`is_word` protects ordinary words that the documents happen not to use."""
        counts = self._vocabulary.get(language, Counter())

        def correct(found: re.Match[str]) -> str:
            word = found[0].lower()
            known = self._collection.terms.keys() >= set(Lexicon.load().terms(word, language))
            if word in counts or known or (found[0].isupper() and not question.isupper()):
                return found[0]
            most = 1 + (len(word) >= _LONG_WORD)
            near = process.extract(
                word, counts.keys(), scorer=OSA.distance, score_cutoff=most, limit=None
            )
            # People seldom mistype the first letter. A short word is one edit from many others,
            # so it may only have lost a letter or swapped two.
            fitting = [
                (distance, len(other) < len(word), -counts[other], other)
                for other, distance, _ in near
                if other[0] == word[0] and (len(word) > 4 or not Counter(word) - Counter(other))
            ]
            return min(fitting)[-1] if fitting and not is_word(word) else found[0]

        return _WORD.sub(correct, question)

    @cached_property
    def _vocabulary(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = {}
        for document in self._collection.documents:
            headings = {heading for passage in document.passages for heading in passage.headings}
            text = " ".join([*sorted(headings), *(passage.text for passage in document.passages)])
            counts.setdefault(document.language, Counter()).update(_WORD.findall(text.lower()))
        return counts


def parts_of_question(question: str) -> list[str]:
    """Return the separate questions in one message, or nothing if it asks only one."""
    cut = rf"(?<=\?)\s+|[,;]?\s+{any_of('and')},?\s+(?={any_of('question_openings')}\b)"
    parts = re.split(cut, question, flags=re.IGNORECASE)
    opening = re.compile(rf"(?:^|[.,:;!]\s+)(?:\w+\s+)?{any_of('question_openings')}\b", re.I)
    asking = [
        part
        for part in parts
        if len(part.split()) >= _LEAST_PART_WORDS and (part.endswith("?") or opening.search(part))
    ]
    return asking[:_MOST_PARTS] if len(asking) > 1 else []

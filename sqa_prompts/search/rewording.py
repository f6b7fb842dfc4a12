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
_SHORT_WORD, _LONG_WORD = 4, 8  # letters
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
            is_name = not (found[0][1:].islower() or question.isupper())
            if word in counts or known or is_name:
                return found[0]
            near = process.extract(
                word, counts.keys(), scorer=OSA.distance, score_cutoff=2, limit=None
            )
            fitting = [
                (edits, len(other) < len(word), -counts[other], other)
                for other, edits, _ in near
                if _is_typo(word, other, edits)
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


def _is_typo(word: str, meant: str, edits: float) -> bool:
    """Many real words are an edit or two from another, so only the usual slips count."""
    if word[0] != meant[0]:
        return False
    lost_or_swapped = edits == 1 and not Counter(word) - Counter(meant)
    if len(word) <= _SHORT_WORD:
        return lost_or_swapped
    if len(word) >= _LONG_WORD and edits == 1:
        return True
    # A wrong vowel or a doubled letter.
    bare = {re.sub(r"(.)\1", r"\1", re.sub("[aeiouy]", "a", each)) for each in (word, meant)}
    return lost_or_swapped or (len(bare) == 1 and (edits == 1 or len(word) >= _LONG_WORD))


def parts_of_question(question: str) -> list[str]:
    """Return the separate questions in one message, or nothing if it asks only one."""
    cut = rf"(?<=\?)\s+|[,;]?\s+{any_of('and')},?\s+(?={any_of('question_openings')}\b)"
    first, *rest = re.split(cut, question, flags=re.IGNORECASE)
    opening = re.compile(rf"(?:\w+\s+)?{any_of('question_openings')}\b", re.IGNORECASE)
    parts = [first, *(part for part in rest if part.endswith("?") or opening.match(part))]
    asking = [part for part in parts if len(part.split()) >= _LEAST_PART_WORDS]
    return asking[:_MOST_PARTS] if len(asking) > 1 else []

"""Initials that people use and the documents do not: "DPO" for their "data protection officer"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sqa_prompts.forces import Lexicon
from sqa_prompts.search.collection import Collection

_INITIALS = re.compile(r"\b([A-Z]{3,5})s?\b")
_LEAST_USES = 3  # some phrase fits any three letters, so it has to be a term of its document
_MOST = 3  # in one question


class Initials:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._headings = [
            "\n".join(sorted({each for passage in document.passages for each in passage.headings}))
            for document in collection.documents
        ]

    def spelt_out(self, question: str, language: str, owners: Sequence[int]) -> str:
        """`question`, with the long form after each set of initials that no document holds."""
        terms, known = Lexicon.load().terms, self._collection.terms
        unknown = [
            found
            for found in _INITIALS.finditer("" if question.isupper() else question)
            if not known.keys() >= set(terms(found[1], language))
        ]
        for found in reversed(unknown[:_MOST]):
            uses = Counter(long for owner in owners for long in self._uses(found[1], owner))
            for long, count in uses.most_common(1):
                if count >= _LEAST_USES:
                    question = f"{question[: found.end()]} ({long}){question[found.end() :]}"
        return question

    def _uses(self, initials: str, owner: int) -> Iterator[str]:
        """Each phrase of a heading that fits, once for every statement that holds it."""
        collection, language = self._collection, self._collection.documents[owner].language
        fitting = "[ -]".join(rf"{letter}[^\W\d_]{{2,40}}" for letter in initials.lower())
        for long in dict.fromkeys(re.findall(rf"\b{fitting}\b", self._headings[owner].lower())):
            if len(Lexicon.load().terms(long, language)) >= len(initials):
                texts = (collection.statements[row].text for row in collection.rows_of(owner))
                yield from (long for text in texts if long in text.lower())

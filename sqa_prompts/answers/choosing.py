"""The candidates for a question, and the provisions that are chosen among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqa_prompts.answers.answer import Answer, Place, Procedure, Question
from sqa_prompts.answers.openings import words_for
from sqa_prompts.answers.reading import Notes
from sqa_prompts.documents.citations import Candidate, Citation, candidates_of
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.relevance import Matcher
from sqa_prompts.prompts import Library

INFORMATIVE = "the source is informative and binds nobody"
MARGIN = 7.0  # in the search's log-odds; a place that is further behind the best is not read
_MOST_CHOSEN = 4
_MISNUMBERED = 0.2  # more of the notes' terms in another provision than in any that they name
_RETOLD = 0.5  # of the terms of notes that give no number, for them to point to a provision


@dataclass(frozen=True)
class Sources:
    """What an answer rests on."""

    chosen: tuple[Citation, ...]  # the governing provision first
    passages: tuple[str, ...]  # their text, in document order
    context: tuple[Citation, ...]  # exceptions and definitions that the model did not name
    others: tuple[Citation, ...]  # what other editions or documents say in their place
    lexicon: Lexicon  # with the meanings that the document defines
    library: Library  # with those meanings as its Vocab
    language: str  # of the question
    guessed: bool  # the model named no provision, and its notes do not point to one

    @property
    def governing(self) -> Citation:
        return self.chosen[0]

    @property
    def quoted(self) -> str:
        return " ".join(f"“{passage}”" for passage in self.passages)

    @property
    def disputed(self) -> bool:
        """Whether an edition that may be the current one says something else."""
        return any(each.role == "conflict" for each in self.others)

    def cited_in(self, answer: Answer) -> Answer:
        citations = (*self.chosen, *self.context, *self.others)
        cited = set(map(_place, citations))
        return replace(
            answer,
            force=None if self.governing.informative else self.governing.force,
            citations=citations,
            related=tuple(each for each in answer.related if each not in cited),
            notes=(*answer.notes, *[INFORMATIVE] * self.governing.informative),
        )

    def with_other_editions(self, answer: Answer) -> Answer:
        words = words_for(self.lexicon, self.language)
        remarks = [
            f"{words.superseded if each.role == 'superseded' else words.conflict} "
            f"({each.document}): “{each.quote}”".lstrip()
            for each in self.others
            if each.quote not in self.passages
        ]
        return replace(answer, answer=" ".join([answer.answer or "", *remarks]))


def find_candidates(
    question: Question, answer: Answer, procedure: Procedure
) -> tuple[list[Candidate], Answer]:
    """Return the candidates, and `answer` with what the search tells."""
    index, lexicon = procedure.index, procedure.lexicon
    if question.passages or index is None:
        given = candidates_of(question.texts, lexicon)
        return [each for each in given if each.provisions], answer
    near = index.candidates(
        question.question, within=procedure.within, lexicon=lexicon, margin=MARGIN
    )
    places = dict.fromkeys(_place(each.provisions[_best(each)]) for each in near)
    return near, replace(answer, related=tuple(places), unread=index.unread)


def not_found(answer: Answer, question: Question, procedure: Procedure) -> Answer:
    if question.passages or (index := procedure.index) is None:
        return replace(answer, answer="Not found in the passages.", abstained=True)
    names = {index.document(name).name for name in procedure.within} or index.documents
    text = f"Not found in {len(names)} document{'s' * (len(names) != 1)}."
    return replace(answer, answer=text, abstained=True)


def choose(
    notes: Notes, candidates: Sequence[Candidate], question: Question, procedure: Procedure
) -> Sources:
    """Return the provisions that the notes name, or the nearest one if they name none."""
    lexicon, library = procedure.lexicon, procedure.method.library
    shown = [each for place in candidates for each in (*place.provisions, *place.context)]
    language = lexicon.language_of(question.question, lexicon.language_of(shown[0].quote))
    named, guessed = notes.cited[:_MOST_CHOSEN], False
    # Small models give the right rule in words more often than by its number.
    retold = _shares(notes, candidates, Matcher(lexicon, language))
    nearest = max(retold, key=retold.__getitem__)
    if not named:
        named, guessed = (nearest,), retold[nearest] < _RETOLD and len(shown) > 1
    elif retold[nearest] >= _MISNUMBERED + max(retold.get(each, 1) for each in named):
        named = (nearest, *named)
    first, *rest = sorted(named, key=lambda each: each.informative)
    chosen = [replace(first, role="governing")]
    chosen += [
        replace(each, role="restated") if each.role == "governing" else each for each in rest
    ]
    home = next(place for place in candidates if first in (*place.provisions, *place.context))
    context = [each for each in home.context if each not in named]
    others: list[Citation] = []
    if procedure.index and first.document:
        others = [o for each in chosen for o in procedure.index.other_editions(each, lexicon)]
        source = procedure.index.document(first.document)
        lexicon = lexicon.with_meanings(source.meanings, capitals_only=source.capitals_only)
        library = replace(library, vocabulary=source.vocabulary) if source.vocabulary else library
    return Sources(
        chosen=tuple(chosen),
        passages=tuple(dict.fromkeys(each.quote for each in shown if each in named)),
        context=tuple(context),
        others=tuple(dict.fromkeys(others)),
        lexicon=lexicon,
        library=library,
        language=language,
        guessed=guessed,
    )


def _shares(
    notes: Notes, candidates: Sequence[Candidate], matcher: Matcher
) -> dict[Citation, float]:
    """Return the share of the notes' terms in each provision, in the search's order."""
    terms = matcher.terms(notes.text)
    scored = [
        pair for each in candidates for pair in zip(each.provisions, each.scores, strict=True)
    ]
    ranked = (provision for provision, _ in sorted(scored, key=lambda pair: -pair[1]))
    return {each: matcher.share(terms, matcher.terms(each.quote)) for each in ranked}


def _best(candidate: Candidate) -> int:
    return candidate.scores.index(max(candidate.scores))


def _place(citation: Citation) -> Place:
    return Place(citation.document or "", citation.section, citation.page)

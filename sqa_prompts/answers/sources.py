"""The candidates for a question, and the provisions that are chosen among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqa_prompts.answers.answer import Answer, Place
from sqa_prompts.answers.procedure import Procedure
from sqa_prompts.answers.question import Question
from sqa_prompts.answers.reading import Notes
from sqa_prompts.forces import Lexicon
from sqa_prompts.guard.words import words_for
from sqa_prompts.prompts import Library
from sqa_prompts.questions import Citation
from sqa_prompts.questions.candidate import Candidate, candidates_of
from sqa_prompts.questions.matching import Matcher

INFORMATIVE = "the source is informative and binds nobody"
_FARTHEST = -7.0  # in the search's log-odds against its best; a place below this is not read
_MOST_CHOSEN = 4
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
    found = index.candidates(question.question, within=procedure.within, lexicon=lexicon)
    near = near_enough(found)
    places = dict.fromkeys(_place(each.provisions[_best(each)]) for each in near)
    return near, replace(answer, related=tuple(places), unread=index.unread)


def near_enough(found: Sequence[Candidate]) -> list[Candidate]:
    return [*found[:1], *(each for each in found[1:] if max(each.scores) >= _FARTHEST)]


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
    if not named:
        nearest, share = _nearest(notes, candidates, Matcher(lexicon, language))
        named, guessed = (nearest,), share < _RETOLD and len(shown) > 1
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


def _nearest(
    notes: Notes, candidates: Sequence[Candidate], matcher: Matcher
) -> tuple[Citation, float]:
    """Return the provision that holds the most of the notes' terms, and their share."""
    terms = matcher.terms(notes.text)
    scored = [
        (provision, matcher.share(terms, matcher.terms(provision.quote)), score)
        for each in candidates
        for provision, score in zip(each.provisions, each.scores, strict=True)
    ]
    return max(scored, key=lambda each: each[1:])[:2]


def _best(candidate: Candidate) -> int:
    return candidate.scores.index(max(candidate.scores))


def _place(citation: Citation) -> Place:
    return Place(citation.document or "", citation.section, citation.page)

"""The first two steps: find the candidates, and collect the provisions that the model names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from sqa_prompts.answers.answer import Answer, Place, Procedure, Question
from sqa_prompts.answers.openings import words_for
from sqa_prompts.answers.reading import Notes, without_numbers
from sqa_prompts.documents.citations import Candidate, Citation, by_score, candidates_of
from sqa_prompts.documents.cues import makes_exception
from sqa_prompts.forces import Force, Lexicon
from sqa_prompts.forces.relevance import Matcher
from sqa_prompts.prompts import Library

INFORMATIVE = "the source is informative and binds nobody"
OTHER_ROLES = ("superseded", "conflict")  # of citations that an answer is not based on
OCR = "read by OCR, which can mistake words and numbers; check the original: {}"
MARGIN = 7.0  # a candidate whose search score (log-odds) is this far below the best is not read
_MOST_CHOSEN = 4
_STRAY = 0.1  # a cited provision with less than this share of the notes' terms is left out
# A provision that has this much more of the notes' terms than any that they cite is chosen too.
_MISNUMBERED = 0.2
# Notes that cite no number point to a provision if it has this share of their terms.
_LEAST_SHARE = 0.5


@dataclass(frozen=True)
class Sources:
    """The provisions that an answer is based on."""

    chosen: tuple[Citation, ...]  # the governing provision first
    passages: tuple[str, ...]  # their text, in document order
    context: tuple[Citation, ...]  # exceptions and definitions that the model did not name
    others: tuple[Citation, ...]  # what other editions or documents say in their place
    lexicon: Lexicon  # with the meanings that the document defines
    library: Library  # with those meanings as its Vocab
    language: str  # of the question
    none_named: bool  # the model named no provision, and its notes do not point to one
    match: float  # the share of the question's terms that the governing provision has
    has_rival_force: bool  # a provision of another force, not chosen, matches the question as well

    @property
    def governing(self) -> Citation:
        return self.chosen[0]

    @property
    def quoted(self) -> str:
        return " ".join(f"“{passage}”" for passage in self.passages)

    @property
    def editions_conflict(self) -> bool:
        """Whether an edition that may be the current one says something else."""
        return any(each.role == "conflict" for each in self.others)

    def cited_in(self, answer: Answer) -> Answer:
        """Return `answer` with these citations and the governing provision's force."""
        citations = (*self.chosen, *self.context, *self.others)
        cited = set(map(_place, citations))
        notes = [INFORMATIVE] * self.governing.informative
        if scans := dict.fromkeys(_page(each) for each in citations if each.ocr):
            notes.append(OCR.format("; ".join(scans)))
        return replace(
            answer,
            force=None if self.governing.informative else self.governing.force,
            citations=citations,
            related=tuple(each for each in answer.related if each not in cited),
            notes=(*answer.notes, *notes),
        )

    def with_other_editions(self, answer: Answer) -> Answer:
        """Append to the answer's text what other editions say differently."""
        words = words_for(self.lexicon, self.language)
        remarks = [
            f"{words.superseded if each.role == 'superseded' else words.conflict} "
            f"({each.document}): “{each.quote}”".lstrip()
            for each in self.others
            if each.quote not in self.passages
        ]
        return replace(answer, answer=" ".join([answer.answer or "", *remarks]))


def without_other_editions(answer: Answer) -> str:
    """Return the answer's text without what `Sources.with_other_editions` has appended."""
    text = answer.answer or ""
    for each in reversed(answer.citations):
        if each.role in OTHER_ROLES and text.endswith(
            remark := f"({each.document}): “{each.quote}”"
        ):
            text = text.removesuffix(remark)
            text = text[: max(map(text.rfind, ".!?”")) + 1] or text
    return text


def find_candidates(
    question: Question, answer: Answer, procedure: Procedure
) -> tuple[list[Candidate], Answer]:
    """Return the candidates, and `answer` with the places found and the pages not read."""
    index, lexicon = procedure.index, procedure.lexicon
    if question.passages or index is None:
        given = candidates_of(question.texts, lexicon, question.question)
        return [each for each in given if each.provisions], answer
    near = index.candidates(
        question.question, within=procedure.within, lexicon=lexicon, margin=MARGIN
    )
    places = dict.fromkeys(_place(each.provisions[_best(each)]) for each in near)
    from sqa_prompts.search.index import OUTDATED  # here, since the search is slow to import

    unread, notes = index.unread_in(procedure.within), [OUTDATED] * index.outdated
    return near, replace(answer, related=(*places,), unread=unread, notes=(*answer.notes, *notes))


def not_found(answer: Answer, question: Question, procedure: Procedure) -> Answer:
    if question.passages or (index := procedure.index) is None:
        return replace(answer, answer="Not found in the passages.", abstained=True)
    names = {index.document(name).name for name in procedure.within} or index.documents
    text = f"Not found in {len(names)} document{'s' * (len(names) != 1)}."
    return replace(answer, answer=text, abstained=True)


def choose(
    notes: Notes, candidates: Sequence[Candidate], question: Question, procedure: Procedure
) -> Sources:
    """Return the provisions that the notes point to, with their exceptions and other editions."""
    lexicon, library = procedure.lexicon, procedure.method.library
    shown = [each for place in candidates for each in (*place.provisions, *place.context)]
    language = lexicon.language_of(question.question, lexicon.language_of(shown[0].quote))
    matcher = Matcher(lexicon, language)
    in_notes = _shares(without_numbers(notes.text), candidates, matcher)
    named = _named(notes.cited[:_MOST_CHOSEN], in_notes, candidates[0])
    none_named = not notes.cited and max(in_notes.values()) < _LEAST_SHARE and len(shown) > 1
    first, *rest = sorted(named, key=lambda each: each.informative)
    chosen = [replace(first, role="governing")]
    chosen += [
        replace(each, role="restated") if each.role == "governing" else each for each in rest
    ]
    home = next(place for place in candidates if first in (*place.provisions, *place.context))
    following = (
        home.provisions[home.provisions.index(first) + 1 :] if first in home.provisions else ()
    )
    exceptions = takewhile(lambda each: makes_exception(each.quote), following)
    context = [replace(each, role="exception") for each in exceptions if each not in named]
    context += [each for each in home.context if each not in named]
    asked = _shares(question.question, candidates, matcher)
    rivals = (each for each in asked if each not in named and each.force and not each.informative)
    has_rival_force = any(
        each.force != effective_force(first) and asked[each] >= asked.get(first, 1)
        for each in rivals
    )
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
        none_named=none_named,
        match=asked.get(first, 0),
        has_rival_force=has_rival_force,
    )


def choose_by_search(question: Question, procedure: Procedure) -> Sources | None:
    """Choose without a model. Return None if the search finds no answer."""
    assert procedure.index is not None
    found = procedure.index.evidence(
        question.question, within=procedure.within, lexicon=procedure.lexicon
    )
    if (rule := found.governing) is None:
        return None
    place = Candidate(
        heading="", provisions=(rule,), scores=(0,), relevance=0, context=found.exceptions
    )
    return choose(Notes(question.question, rule.quote, (rule,), ()), [place], question, procedure)


def _named(
    cited: Sequence[Citation], in_notes: dict[Citation, float], best_place: Candidate
) -> list[Citation]:
    """Correct the cited numbers by the notes' words, which small models get right more often."""
    nearest = max(in_notes, key=in_notes.__getitem__)
    most = max((in_notes.get(each, 1) for each in cited), default=-1)
    named = [nearest, *cited] if in_notes[nearest] >= most + _MISNUMBERED else [*cited]
    if not nearest.document:  # the passages were given, so they are few and not ranked
        return named
    named = [each for each in named if in_notes.get(each, 1) >= _STRAY] or named
    if nearest in named and in_notes[nearest] >= in_notes.get(named[0], 1) + _MISNUMBERED:
        named.insert(0, nearest)
    # Notes that restate nothing may be about the wrong place, so the search's choice is added.
    is_restated = any(in_notes.get(each, 1) >= _LEAST_SHARE for each in named)
    if not is_restated and not set(named) & set(best_place.provisions):
        named.append(best_place.provisions[_best(best_place)])
    return [*dict.fromkeys(named)]


def effective_force(citation: Citation) -> Force | None:
    """Return the provision's force. Informative text is only advice, whatever its words."""
    if not citation.informative:
        return citation.force
    is_negative = citation.force in ("prohibition", "discouragement")
    return "discouragement" if is_negative else "recommendation"


def _shares(text: str, candidates: Sequence[Candidate], matcher: Matcher) -> dict[Citation, float]:
    """Return the share of the text's terms in each provision, in the search's order."""
    terms = matcher.terms(text)
    return {
        each: matcher.share(terms, matcher.terms(each.quote)) for each, _ in by_score(candidates)
    }


def _best(candidate: Candidate) -> int:
    return candidate.scores.index(max(candidate.scores))


def _page(citation: Citation) -> str:
    return f"{citation.document}, page {citation.page}" if citation.page else str(citation.document)


def _place(citation: Citation) -> Place:
    return Place(citation.document or "", citation.section, citation.page)

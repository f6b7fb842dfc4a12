"""The steps for one question: candidates, choose, decide, word, check."""

from dataclasses import replace

from sqa_prompts.answers.answer import Answer, Procedure, Question, Rejected
from sqa_prompts.answers.choosing import (
    Sources,
    choose,
    choose_by_search,
    find_candidates,
    not_found,
)
from sqa_prompts.answers.deciding import Ruling, as_warning, can_read, decide, objection
from sqa_prompts.answers.precedents import as_given, matching, with_rules_of
from sqa_prompts.answers.reading import CallFailed, Reader, without_numbers
from sqa_prompts.answers.wording import Writer, write_without_rules

UNSURE = "the model is not sure of its reading, so go by the rule"
UNCHOSEN = "the model named no provision, so this is only the nearest one"
DISPUTED = "the documents disagree, and it cannot be told which one is current"
RETRACTED = "the model first wrote “{}”, but then did not find the rule harmful"
UNREAD = "this model cannot read the question's language, so this is the search's best match"
_TRIES = 2
# Findings which show that the model reads the rule in two ways, so that its decision is dropped.
_DOUBTS = ("contradicted", "reversed", "wrong_actor", "undecided")


def answer_question(question: Question, procedure: Procedure) -> Answer:
    """Answer one question. A call that fails gives an Answer with its `status`, and no text."""
    method = procedure.method
    answer = Answer(
        id=question.id, question=question.question, method=str(method), model=procedure.model
    )
    if "Pssg" not in method:
        return write_without_rules(answer, procedure)
    reader = Reader(procedure.complete, procedure.settings.max_tokens)
    try:
        precedent = matching(question.question, procedure)
        if precedent and not precedent.citations:
            return as_given(answer, precedent)

        # Candidates: the best few places in the documents, or the passages that were given.
        candidates, answer = find_candidates(question, answer, procedure)
        if precedent:
            candidates = with_rules_of(precedent, candidates)
        if procedure.on_candidates:
            procedure.on_candidates(candidates)
        if not candidates:
            return not_found(answer, question, procedure)

        language = procedure.lexicon.language_of(question.question)
        if not (question.passages or can_read(procedure.model, language)):
            if found := choose_by_search(question, procedure):
                return _quote(found.cited_in(answer), found, UNREAD)
            return not_found(answer, question, procedure)

        # Choose: the model names the provisions that govern, or says that none does.
        notes = reader.read(question, candidates, procedure.lexicon, precedent)
        sources = choose(notes, candidates, question, procedure)
        warning = objection(notes.text, question.question, sources, reader)
        covered = bool(warning) or reader.finds_an_answer(notes, sources.none_named)
        # A rule that the user gave is shown if it is on the subject, even if it may be no answer.
        if not (covered or (question.passages and (notes.cited or sources.match == 1))):
            return not_found(answer, question, procedure)
        answer = sources.cited_in(answer)
        if warning == "confirmed":
            return as_warning(answer, notes.text, sources)
        if warning:  # it is not hidden, even though the model took it back
            retracted = RETRACTED.format(without_numbers(notes.text))
            answer = replace(answer, notes=(*answer.notes, retracted))
        if procedure.on_rule:
            procedure.on_rule(answer)

        # Decide: yes, no or depends, unless the question is open or the model is unsure.
        ruling = decide(reader, notes, sources, procedure.model) if covered else Ruling(unsure=True)
        writer = Writer(answer, sources, ruling, procedure)
        if not procedure.enforce:
            return writer.checked(writer.write())
        if sources.none_named:
            return _quote(answer, sources, UNCHOSEN)
        if sources.editions_conflict:
            return _quote(answer, sources, DISPUTED)
        if ruling.unsure or warning:
            return _quote(answer, sources, UNSURE)

        rejected: list[Rejected] = []
        for _ in range(_TRIES):
            # Word: the decision, then the rule in its own force.
            worded = writer.write(rejected[-1] if rejected else None)
            answer = replace(answer, calls=worded.calls, response=worded.response)
            if worded.status == "filtered":
                return worded
            if worded.answer is None or worded.abstained:
                why = f"the model did not word an answer: {worded.error or worded.answer}"
                return _quote(answer, sources, why)
            if objection(writer.written, question.question, sources, reader) == "confirmed":
                return as_warning(worded, writer.written, sources)

            # Check: it sees the question, the provisions and the answer, and no earlier step.
            worded = writer.checked(worded)
            if not worded.findings:
                return sources.with_other_editions(replace(worded, rejected=tuple(rejected)))
            assert worded.answer is not None and worded.verdict is not None
            rejected.append(Rejected(worded.answer, worded.verdict, worded.findings))
            answer = replace(answer, rejected=tuple(rejected))
            if worded.route in ("quoted", "guarded"):  # a second try would give the same text
                break
            if ruling.decision and any(each.kind in _DOUBTS for each in worded.findings):
                break
        return _quote(answer, sources)
    except CallFailed as failure:
        return replace(answer, status=failure.reply.status, error=failure.reply.error)


def _quote(answer: Answer, sources: Sources, *notes: str) -> Answer:
    """Give the rule itself, with no Yes or No."""
    quoted = replace(answer, answer=sources.quoted, verdict="kept", route="quoted")
    return sources.with_other_editions(replace(quoted, notes=(*answer.notes, *notes)))
